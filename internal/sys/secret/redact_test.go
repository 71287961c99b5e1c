package secret

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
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
		"sed -i s/apiKey/api_key/ a.go; curl -H 'X-GitHub-Api-Version: 2022-11-28' -H 'X-Request-Id: 7f3a9c2e11' example.com",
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
		`grep "password=" a.txt; rm -r b; echo "c"`,
		"rm -r --password ~/notes",
		"socat OPEN:tls/server.key TCP:host1:4444; scp server.key 'web01:a'; scp api_token backup01:; cp a/password backup2024",
		"cat a | docker login --password-stdin example.com",
		"echo starting && docker login",
		"echo 'rm a' | sh; gh auth login",
		"curl https://git@example.com/a/b -o out.txt",
		"psql -p 5432 -U app; mysql -p app; docker run -p 80:80 app",
		"DATABASE_URL=postgres://app@db.example.com/app make",
		"src/token.go:12: token = read_token(file)",
		"def login(user: str, password: str):\n    if not password:\n        return",
		"apiKey: process.env.API_KEY,\npassword: ${{ secrets.PASSWORD }}",
		`{"usage":{"input_tokens":10,"output_tokens":5},"key":"name"}`,
		`INSTALLED = ['django.contrib.auth', 'shop']`,
		"kind: ConfigMap\ndata:\n  colour: blue",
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

// typed returns commands with the secret MADEUP typed into them. They are only ever text.
func typed(tb testing.TB) (commands []string) {
	tb.Helper()
	text, err := os.ReadFile("testdata/typed.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		commands = append(commands, gjson.Get(line, "command").Str)
	}
	return commands
}

func TestNoTypedSecretIsLeft(t *testing.T) {
	for _, value := range []string{"MADEUP", "s3cr3t-Zq7", "0f9e8d7c6b5a", madeUp} {
		for _, command := range typed(t) {
			command = strings.ReplaceAll(command, "MADEUP", value)
			got := NewRedactor(command).Redact(command)
			if strings.Contains(got, value[len(value)-3:]) || strings.Contains(got, value[:3]) {
				t.Errorf("%q became %q", command, got)
			}
			if again := Redact(got); again != got {
				t.Errorf("%q became %q the second time", got, again)
			}
		}
	}
}

func TestAPartOfACallLosesTheCallsSecrets(t *testing.T) {
	const call = "echo 'open sesame' | chpasswd; TOKEN=build rm -r build"
	for text, want := range map[string]string{
		"`echo 'open sesame'` would run": "`echo '[redacted]'` would run",
		"`echo 'open ses…` would run":    "`echo '[redacted]…` would run",
		"rebuild":                        "rebuild",
		call:                             "echo '[redacted]' | chpasswd; TOKEN=[redacted] rm -r build",
	} {
		if got := NewRedactor(call).Redact(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEveryLineOfTheTableIsFound(t *testing.T) {
	for line := range strings.Lines(programs) {
		if program, _, _ := strings.Cut(line, " "); line[0] != '#' && (!strings.Contains(linesOf(program), line) || !strings.Contains(line, " => ")) {
			t.Errorf("%q is out of order, or has no place", line)
		}
	}
}

func FuzzRedactOnlyTakesOut(f *testing.F) {
	for _, command := range typed(f) {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range find(text) {
			if s.start < 0 || s.start >= s.end || s.end > len(text) {
				t.Errorf("%v is no part of %q", s, text)
			}
		}
		NewRedactor(text).Redact(text + "…")
		NewMasker(nil).Mask(text)
	})
}

func BenchmarkRedactWithNoSecret(b *testing.B) {
	const call = "cd web && git status --short | head -20 && npm test -- --run src/cart"
	for b.Loop() {
		r := NewRedactor(call)
		r.Redact(call)
		r.Redact("`npm test -- --run src/cart` would run the project's code. [run.project]")
	}
}

func TestWhatTakesTooLongToSearchIsRedactedWhole(t *testing.T) {
	for _, part := range []string{"key=", "curl ", "://", "login <<E\n"} {
		if got := Redact(strings.Repeat(part, 50_000) + " the end"); !strings.HasSuffix(got, Redacted) {
			t.Errorf("%q ends in %q", part, got[len(got)-20:])
		}
	}
}
