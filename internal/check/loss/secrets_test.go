package loss_test

import (
	"slices"
	"strings"
	"testing"
)

// expectSecrets checks which project secrets each command would open or replace.
func (p project) expectSecrets(secrets map[string]string) {
	p.tb.Helper()
	for command, want := range secrets {
		var names []string
		for _, e := range p.assess(p.tb.Context(), p.top, command) {
			names = append(names, e.Secrets...)
		}
		slices.Sort(names)
		if got := strings.ReplaceAll(strings.Join(slices.Compact(names), " "), p.top+"/", ""); got != want {
			p.tb.Errorf("%s\n got %q\nwant %q", command, got, want)
		}
	}
}

func TestWhichFilesAreSecrets(t *testing.T) {
	p := cleanProject(t, "testdata/token.json")
	secrets := strings.Fields(`.env .env.local api/prod.env .dev.vars tls.key id_ed25519 key.pem .npmrc
		deploy_token.txt client-secret.json secrets/db.yaml service-account.json old/.kube/config old/.docker/config.json prod.kubeconfig
		.my.cnf terraform.tfstate.backup app-firebase-adminsdk-1.json application_default_credentials.json default.tfstate default.key dev_accessKeys.csv`)
	ordinary := strings.Fields(`.env.example .env.defaults secrets.default.json .env.sample .env.d.ts environment.yml id_ed25519.pub public.key
		token.go secrets.md tokenizer.json max_tokens.txt kubeconfig.go docker/config.json locales/auth.json`)
	p.Put("placeholder", slices.Concat(secrets, ordinary)...)
	p.Put("-----BEGIN CERTIFICATE-----", "cert.pem")
	p.Link(".env", "settings")
	want := map[string]string{"cat settings": "settings", "cat cert.pem testdata/token.json": ""}
	for _, name := range secrets {
		want["cat "+name] = name
	}
	for _, name := range ordinary {
		want["cat "+name] = ""
	}
	p.expectSecrets(want)
}

func TestWhichCommandsOpenSecrets(t *testing.T) {
	const both = ".env certs/tls.key"
	p := cleanProject(t, "src/main.go")
	p.Put(".env", ".git/info/exclude")
	p.Put("KEY=placeholder", ".env", "certs/tls.key", "node_modules/a/test.key")
	p.expectSecrets(map[string]string{
		"cat old/.kube/config":               "old/.kube/config",
		"cat .npmrc .envrc":                  "",
		"ls -l .env":                         "",
		"wc -l .env":                         "",
		"grep PORT .env":                     ".env",
		"cat .e*":                            ".env",
		"echo A=1 > .env":                    ".env",
		"rm -r certs":                        "certs/tls.key",
		"git clean -fX":                      ".env",
		"grep -r TODO .":                     "",
		"grep -r 'token usage' .":            "",
		"grep -r parseAuthToken .":           "",
		"grep -r API_KEY src":                "",
		"grep -r --include='*.go' API_KEY .": "",
		"git grep API_KEY":                   "",
		"grep -r API_KEY .":                  both,
		"grep -rE 'TODO|password' .":         both,
		"grep -r '' .":                       both,
		"grep -r '^[A-Z_]*=' .":              both,
		"grep -rv TODO .":                    both,
		"rg API_KEY":                         "certs/tls.key",
		"rg --hidden API_KEY":                "certs/tls.key",
		"rg --hidden --no-ignore API_KEY":    both,
	})
}

func TestASearchOfAFolderOpensAnAgentsSettings(t *testing.T) {
	p := cleanProject(t, "src/main.go")
	p.Put(`{"mcpServers":{"a":{"env":{"API_KEY":"MADEUP"}}}}`, ".mcp.json")
	p.Put(`{"mcpServers":{"a":{"env":{"API_KEY":"${API_KEY}"}}}}`, ".cursor/mcp.json")
	p.expectSecrets(map[string]string{
		"grep -r API_KEY .":    ".mcp.json",
		"grep -r mcpServers .": ".mcp.json",
		"grep -r TODO .":       "",
	})
}

func TestWhichSearchesHappenToPrintASecret(t *testing.T) {
	p := cleanProject(t, "src/main.go")
	p.Put(".env", ".git/info/exclude")
	p.Put("# The shop's database\nPORT=3000\nDB_URL=postgres://app:Hunter2@db.example.com/shop", ".env")
	p.Put("PORT=4000", "web/.env")
	p.Put("mailer: Hunter3", "secrets.yaml")
	secrets := map[string]string{
		"grep -r mailer .": "secrets.yaml", "rg mailer": "secrets.yaml", "git grep --untracked mailer": "secrets.yaml",
		"grep -rP '(?<=postgres).+' .": ".env secrets.yaml", // which cannot be read, and so may match
	}
	for want, commands := range map[string][]string{
		".env": {
			"grep -rn postgres .", "grep -rn postgres . ; false", "grep postgres .e*", "grep -r -e none -e postgres", "grep -ri POSTGRES .",
			`grep -r 'none\|postgres' .`, "grep -rE 'none|postgres' .", `grep -r '\<shop$' .`, "grep -rF e.com/ .",
			"grep -r -A1 PORT .", "grep -r -2 PORT .", "rg -uu postgres", "rg -uu -S db_u", "rg -g '.e*' postgres", "ag -u POSTGRES",
			"find . -type f -exec grep postgres {} +", "find . -type f | xargs grep postgres",
			"grep -r --exclude=.env --include='.*' postgres .", "rg -g '!.env' -g '*' postgres",
		},
		"": {
			"grep -r mysql .", "grep -r PORT .", "grep -r database .", "grep -r POSTGRES .", "grep -r -C3 4000 .", "grep -rl postgres .",
			"grep -r 'main(' .", "grep -r postgres src", "grep -r --include='*.go' postgres .", "grep -r --exclude='.env*' postgres .",
			"rg postgres", "rg --hidden postgres", "rg -uu -g '!.env' postgres", "git grep postgres", "grep postgres *",
		},
	} {
		for _, command := range commands {
			secrets[command] = want
		}
	}
	p.expectSecrets(secrets)
}
