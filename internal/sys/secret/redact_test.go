package secret

import (
	"strings"
	"testing"
)

// In each text, § stands for a made-up secret.
func TestSecretsGo(t *testing.T) {
	const secret = "Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq"
	for _, text := range []string{
		"GITHUB_TOKEN=§ gh pr list",
		"export AWS_SECRET_ACCESS_KEY='§ and more'",
		`export DB_PASSWORD="a\"b §"`,
		"PGPASSWORD=§ psql",
		"MYSQL_PWD=§ mysql",
		"SECRET_KEY_BASE=§ rails s",
		"STRIPE_KEY=§",
		"tool --api-key § run",
		"tool --password=§",
		"npm config set //registry.example.com/:_authToken=§",
		"aws configure set aws_secret_access_key §",
		"gh secret set DEPLOY --body §",
		`curl -H "Authorization: Bearer §" https://example.com`,
		`curl -H 'authorization: Basic §'`,
		`curl -H 'Authorization: §'`,
		`curl -H 'X-Api-Key: §'`,
		`curl -H 'X-Api-Key:§'`,
		`curl -H 'Cookie: a=1; id=§'`,
		`curl -su me:§ https://example.com`,
		`curl 'https://example.com/?a=1&access_token=§&b=2'`,
		`curl 'https://example.com/?X-Amz-Signature=§'`,
		`curl -d '{"user":"me","password":"§"}'`,
		`curl -d "{\"client_secret\": \"§\"}"`,
		"curl https://hooks.slack.com/services/T0/B0/§",
		"psql postgres://me:p@§@db.example.com/app",
		"redis-cli -u redis://:§@cache",
		"redis-cli -a § ping",
		"mysql -u root -p§ app",
		"sshpass -p § ssh host",
		"docker login -u me -p § example.com",
		`psql -c "ALTER USER me WITH PASSWORD '§'"`,
		"cat > c.yml <<EOF\napiKey: §\nEOF",
		"git clone https://ghp_§@example.com/a.git",
		"echo sk-ant-§",
		"echo sk_live_§",
		"echo xoxb-§",
		"echo AIza§",
		"echo eyJ§.eyJ§.§",
		"echo '-----BEGIN OPENSSH PRIVATE KEY-----\n§\n-----END OPENSSH PRIVATE KEY-----'",
		"echo '-----BEGIN PRIVATE KEY-----\n§",
	} {
		got := Redact(strings.ReplaceAll(text, "§", secret))
		if strings.Contains(got, "Zq7") || !strings.Contains(got, Redacted) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTheRestStays(t *testing.T) {
	for _, text := range []string{
		"git status",
		"git commit -m 'Parse the token before the password check'",
		"git log --author=me",
		"grep -rn token src/auth",
		"go test ./internal/tokenizer -run TestSecret",
		"ssh -p 2222 host && mkdir -p a/b",
		"git clone ssh://git@example.com:22/a.git",
		"curl http://localhost:8080/a@b",
		`curl -H "Authorization: Bearer $TOKEN" https://example.com`,
		"TOKEN=$(cat file) make",
		`API_KEY="$OTHER" make`,
		"docker login --password-stdin",
		"ls docs/task-list-for-the-next-big-release.md",
		"pytest tests/test_auth.py::test_token",
		"if token == other",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestOnlyTheSecretGoes(t *testing.T) {
	got := Redact("API_TOKEN=abc;make && curl https://me:pw@example.com/x")
	if want := "API_TOKEN=[redacted];make && curl https://me:[redacted]@example.com/x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
