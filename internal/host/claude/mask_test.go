package claude

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	madeUp    = "Zq7x0Zq7x0Zq7x0"
	settings  = "PORT=3000\nAPI_KEY=" + madeUp + "\n"
	rewritten = "hookSpecificOutput.updatedInput.command"
	replaced  = "hookSpecificOutput.updatedToolOutput"
)

func (a agent) put(text string, names ...string) {
	fixture.At(a.t, a.sys.Home+"/project").Put(text, names...)
}

func quoted(text string) string { return string(host.JSON(text)) }

func (a agent) use(event, tool, input string, changes ...string) reply {
	a.t.Helper()
	return a.send("pre-tool-shell", append(changes, "hook_event_name="+quoted(event), "tool_name="+quoted(tool), "tool_input="+input)...)
}

func (a agent) printed(text string) reply {
	a.t.Helper()
	return a.use("PostToolUse", "Bash", `{"command":"ls"}`, `tool_response={"stdout":`+quoted(text)+`}`)
}

func (r reply) masked(want bool) {
	r.t.Helper()
	if r.Get(replaced).Exists() != want || strings.Contains(r.Raw, madeUp) {
		r.t.Errorf("want masked %v, got %s", want, r.Raw)
	}
}

func TestOutputKeepsItsFormAndLosesItsSecrets(t *testing.T) {
	a := newAgent(t)
	a.put(settings, "api/.env")
	image := strings.Repeat("A", 2000) + "/AKIA" + strings.Repeat("Z7", 8) + "/"
	for tool, form := range map[string]string{
		"Bash":       `{"stdout": "<a>\n§\"", "stderr":"§ §", "interrupted":false}`,
		"Read":       `{"type":"text","file":{"content":"§","numLines":1e0,"base64":"` + image + `"}}`,
		"mcp__db__q": `[{"type":"text","text":"a"}, {"type":"text","text":"§","data":[1,null,["§"]]}]`,
		"TaskOutput": `"§"`,
	} {
		r := a.use("PostToolUse", tool, "{}", "tool_response="+strings.ReplaceAll(form, "§", madeUp))
		if want := strings.ReplaceAll(form, "§", secret.Masked); r.Get(replaced+"|@ugly").Raw != string(host.JSON(json.RawMessage(want))) {
			t.Errorf("%s: got %s", tool, r.Raw)
		}
	}
	a.printed("PORT=3000").masked(false)
	a.use("PostToolUse", "AskUserQuestion", "{}", "tool_response="+quoted(madeUp)).masked(false)
	a.use(postToolUseFailure, "Bash", "{}", "error="+quoted(madeUp)).says("systemMessage", "does not let stile mask").masked(false)
}

func TestNewSecretsAreMaskedAndNeverStored(t *testing.T) {
	a := newAgent(t)
	a.shell("ls")
	a.printed("a" + madeUp).masked(false)

	a.put("A_TOKEN=a"+madeUp, ".env.local")
	a.printed("a" + madeUp).masked(true)

	a.shell("echo B_TOKEN=$RANDOM > src/.env")
	a.put("B_TOKEN=b"+madeUp, "src/.env")
	a.printed("b" + madeUp).masked(true)

	t.Setenv("C_TOKEN", "c"+madeUp)
	a.printed("c" + madeUp).masked(true)

	must(t, fs.WalkDir(os.DirFS(a.sys.State), ".", func(name string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(a.sys.State + "/" + name); strings.Contains(string(text), madeUp) {
			t.Errorf("%s holds a secret", name)
		}
		return err
	}))
}

func TestOutputIsMaskedEvenIfItsResultCannotBeRecorded(t *testing.T) {
	a := newAgent(t)
	a.put(settings, ".env")
	fixture.At(t, a.sys.Home).Put("a file in the folder's place", ".local/state/stile")
	a.printed(madeUp).says("systemMessage", "stile: ").masked(true)
}

func TestOnlyAYesToShowingASecretLiftsTheMask(t *testing.T) {
	a := newAgent(t)
	a.put(settings, ".env")
	for command, masked := range map[string]bool{
		"cat .env": false, "grep -r API_KEY .": false, "printenv": false,
		"source .env; ls": true, "echo A=1 >> .env": true, "touch ../outside/b.txt": true, "sudo cat .env": true,
	} {
		a.shell(command).is("ask", "")
		if got := a.printed(madeUp).Get(replaced).Exists(); got != masked {
			t.Errorf("%s: masked is %v", command, got)
		}
		a.printed(madeUp).masked(true)
	}
}

func TestASearchToolRunsOnlyIfItsMatchesCanBeMasked(t *testing.T) {
	a := newAgent(t)
	grep := func(pattern string) reply {
		return a.use(preToolUse, "Grep", fmt.Sprintf(`{"pattern":%q,"glob":"*"}`, pattern))
	}
	a.put(settings, ".env")
	grep("zq7").is("allow", "with the secret hidden")
	a.printed(madeUp).masked(true)

	a.put("STRIPE_KEY="+madeUp, ".env")
	grep("STRIPE_KEY").is("allow", "with the secret hidden")
	grep("STRIPE_KEY|password").is("ask", "")
	grep("SECRET_KEY").is("ask", "")

	a.put("mailer: plain words", "secrets.yaml")
	grep("mailer").is("ask", "print a line of a project secret (secrets.yaml)")
	grep("nothing").is("allow", "read in the workspace")
}

func TestAMaskOrAStandInIsNeverWrittenBack(t *testing.T) {
	a := newAgent(t)
	copied, variables := secret.Rewrite(settings, secret.NotGranted)
	a.put(settings, ".env")
	a.put(copied, "copy.txt")
	a.put("It prints "+secret.Masked, "docs/masks.md")
	write := func(file, text string) reply {
		return a.use(preToolUse, "Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, a.sys.Home+"/project/"+file, text))
	}
	for _, refused := range []reply{
		write("README.md", secret.Masked), write("new.txt", secret.Masked), write(".env", copied), write(".env.local", copied),
		a.use(preToolUse, "Edit", fmt.Sprintf(`{"file_path":"README.md","old_string":"a","new_string":%q}`, secret.Masked)),
		a.use(preToolUse, "mcp__files__put", fmt.Sprintf(`{"text":%q}`, secret.Masked)),
		a.shell("cat >README.md <<'END'\n" + secret.Masked + "\nEND"), a.shell(`python3 -c 'open("a", "w").write("` + secret.Masked + `")'`),
		a.shell("gh secret set A --body '" + secret.Masked + "'"), a.shell("echo API_KEY=" + variables[0].StandIn + " >>.env"),
		a.shell("cp copy.txt .env"), a.shell("mv copy.txt .env"), a.shell("sed s/3000/4000/ copy.txt >.env"),
	} {
		refused.is("deny", "[secret.masked]")
	}
	write("docs/masks.md", "It shows "+secret.Masked).is("allow", "")
	write("test.txt", copied).is("allow", "")
	write(".env", "PORT=4000").is("ask", "project secret")
	a.shell("grep -c '"+secret.Masked+"' README.md 2>/dev/null").is("allow", "")
}

func TestACommandThatMayFailDoesNotSimplyPrintACopy(t *testing.T) {
	a := newAgent(t)
	a.put(settings, ".env")
	a.put("started\nlogin with "+madeUp, "logs/app.log")
	a.put("const login = 'ghp_"+madeUp+madeUp+"'", "src/client.js")
	a.hides(map[string]bool{
		"cat logs/app.log; false": true, "cat logs/app.log absent": true, "tail logs/*.log && test -d absent": true, "diff README.md logs/app.log": true,
		"grep -r login logs absent": true, "grep -r login src || exit 3": true, "grep -A1 started logs/app.log; false": true, "grep -v x logs/app.log; false": true,
		"cat logs/app.log": false, "grep -r login . 2>&1 | head": false, "cat README.md; false": false, "wc logs/app.log; false": false,
		"grep -r started . ; false": false, "grep -rl login . ; false": false, "grep -r --exclude='*.log' login logs; false": false,
	})
	a.put(strings.Repeat("started\n", 1<<20)+madeUp, "large.log")
	a.hides(map[string]bool{"tail large.log; false": true, "timeout 5 tail -f logs/app.log": true, "tail -n 5 -F logs/app.log": true})
	a.shell("cat logs/app.log; ssh web1 uptime").is("ask", "print a line of a project secret (logs/app.log)")
	for _, harmless := range []string{"cat logs/app.log", "grep -r Zq7 .", "source .env"} {
		a.shell(harmless+"; git push --force origin main").is("ask", "`git push --force")
	}
	a.put("TOKEN="+madeUp, "setup.sh")
	a.hides(map[string]bool{"sh setup.sh; false": false})
}

func TestAQueryOfGitThatMayFailDoesNotSimplyPrintASecret(t *testing.T) {
	a := newAgent(t)
	project := fixture.At(t, a.sys.Home+"/project")
	a.put(settings, ".env")
	expect := func(diff, history, remote bool) {
		t.Helper()
		a.hides(map[string]bool{
			"git diff HEAD --exit-code": diff, "git log -p; false": history, "git show HEAD~ && false": history, "git remote -v; false": remote,
			"git log -p": false, "git status; git diff --stat; git log -3": false,
		})
	}
	expect(false, false, false)
	project.Git("add", "-f", ".env")
	project.Git("commit", "-m", "Add")
	expect(false, true, false)
	a.put("API_KEY=Edited0123456789", ".env")
	expect(true, true, false)
	project.Git("rm", "--cached", ".env")
	project.Git("commit", "-m", "Remove")
	project.Git("remote", "add", "other", "https://dev:"+madeUp+"@example.com/a.git")
	expect(false, true, true)
}

func TestASecretThatOnlyGitStillHasIsMasked(t *testing.T) {
	a := newAgent(t)
	project := fixture.At(t, a.sys.Home+"/project")
	printed := func(command, text string) reply {
		return a.use("PostToolUse", "Bash", `{"command":`+quoted(command)+`}`, `tool_response={"stdout":`+quoted(text)+`}`)
	}
	a.put(settings, "api/.env")
	a.put("API_KEY=Example0123456789", ".env.example")
	project.Git("add", "-f", "api/.env", ".env.example")
	project.Git("commit", "-m", "Add")
	a.put("API_KEY=Stashed0123456789", "api/.env")
	project.Git("stash")
	project.Git("rm", "api/.env")
	project.Git("commit", "-m", "Remove")

	for _, command := range []string{"git show", "git log -p | grep KEY", "cd api && git diff HEAD~", "git grep KEY HEAD~"} {
		printed(command, "-API_KEY="+madeUp).masked(true)
	}
	printed("git stash show -p", "Stashed0123456789").masked(true)
	printed("git show", "+PORT=3000\n+API_KEY=Example0123456789").masked(false)
	a.hides(map[string]bool{"git log -u; false": true, "git format-patch -1 --stdout; false": true, "git status -u; false": false, "git log; false": false})
}

func TestASecretIsNotCutUpOrEncodedUnasked(t *testing.T) {
	a := newAgent(t)
	project := fixture.At(t, a.sys.Home+"/project")
	asks := func(want bool, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if r := a.shell(command); (r.Get("hookSpecificOutput.permissionDecision").Str != "allow") != want {
				t.Errorf("%s: got %s", command, r.Raw)
			}
		}
	}
	fromGit := []string{
		"git show | base64", "git log -p | cut -c1-20", "git diff HEAD~ | rev", "git grep KEY HEAD~ | xxd", "git log -U0 >/tmp/p; fold -w9 /tmp/p",
		"/usr/bin/git show HEAD~ -- . | tr a-z A-Z",
	}
	a.put(settings, ".env")
	a.put("started\nlogin with "+madeUp, "logs/app.log")
	asks(false, fromGit...)
	asks(true,
		"base64 logs/app.log", "cat logs/app.log | cut -c1-20", "rev <logs/app.log", "grep -r login logs | od -c", "grep -o 'with .....' logs/app.log",
		"grep -r Zq7 . | head -c 30", "sed 's/./& /g' logs/app.log", "awk '{print substr($3, 1, 9)}' logs/app.log", "jq -R @base64 logs/app.log",
		"git stash -a && git stash show -p -u | base64", "echo $API_KEY | rev", "printenv API_KEY | cut -c1-5", "docker logs api | base64", "kubectl logs api | xxd",
	)
	asks(false,
		"sed -n 1,5p logs/app.log", "grep -r started logs | cut -c1-20", "cat logs/app.log | sort | uniq -c | head", "base64 README.md",
		"docker logs api | cut -c1-200", "gh api repos/a/b/readme --jq .content | base64 -d", "curl -s https://example.com | xxd",
	)

	project.Git("add", "-f", ".env")
	project.Git("commit", "-m", "Add")
	asks(true, fromGit...)
	asks(false, "git diff | cut -c1-20", "git show HEAD:README.md | base64", "git log -p -- src | rev", "git show --stat | cut -c1-20", "git grep -n main | cut -c1-20", "git log | rev")
	a.put("API_KEY=Edited0123456789", ".env")
	asks(true, "git diff | cut -c1-20", "git status -vv | rev")
}

func TestOnlyWhatCouldNotBeForeseenIsMaskedOnFailure(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only there can the output be read back")
	}
	a := newAgent(t)
	a.put(settings, ".env")
	for command, want := range map[string]bool{
		"docker logs api": true, "curl -f https://example.com": true, "fly deploy": true, "git diff --exit-code": true,
		"ls; false": false, "git status": false, "git add README.md": false, "docker inspect api": false, "cat .env": false,
	} {
		if got := a.shell(command).Get(rewritten).Str; strings.HasSuffix(got, "EXIT\n"+command) != want {
			t.Errorf("%s became %q", command, got)
		}
	}
}

func TestAClustersEnvironmentIsMaskedByItsNames(t *testing.T) {
	a := newAgent(t)
	for _, form := range []string{
		"spec:\n  env:\n  - name: DB_PASSWORD\n    value: §\n  - name: PORT\n    value: \"3000\"\n  - name: API_TOKEN\n    valueFrom:\n      secretKeyRef:\n        key: token\n        name: api\n" +
			"  imagePullSecrets:\n  - name: registry\n  automountServiceAccountToken: true\n  volumes:\n  - secret:\n      secretName: db-creds\n  - serviceAccountToken:\n      expirationSeconds: 3607\n      path: token\n",
		"    Environment:\n      STRIPE_KEY:  §\n      API_TOKEN:   <set to the key 'token' in secret 'api'>  Optional: false\n    Mounts:\n      /var/run/secrets/kubernetes.io/serviceaccount from kube-api-access-7xk2p (ro)\n" +
			"    Type:        Secret (a volume populated by a Secret)\n    SecretName:  db-creds\n    TokenExpirationSeconds:  3607\n  Warning  Failed  kubelet  Error: secret \"db-creds\" not found\n",
		`{"env": [{"name": "JWT_SECRET", "value": "§"}, {"name": "MODE", "value": "production"}], "image": "api@sha256:9f86d081884c7d659a2feaa0c55ad015"}`,
	} {
		output := `tool_response={"stdout":` + quoted(strings.ReplaceAll(form, "§", madeUp)) + `}`
		for _, r := range []reply{
			a.use("PostToolUse", "Bash", `{"command":"kubectl get deploy api -o=yaml"}`, output), a.use("PostToolUse", "mcp__k8s__pods_get", "{}", output),
		} {
			if got := r.Get(replaced + ".stdout").Str; got != strings.ReplaceAll(form, "§", secret.Masked) {
				t.Errorf("got %s", got)
			}
		}
		if r := a.use("PostToolUse", "Bash", `{"command":"cat k8s/api.yaml"}`, output); r.Get(replaced).Exists() {
			t.Errorf("a file was masked by guessing: %s", r.Raw)
		}
	}
}

// hides checks which commands are confined or stopped, and that the others simply run.
func (a agent) hides(commands map[string]bool) {
	a.t.Helper()
	for command, want := range commands {
		r := a.shell(command)
		confined := strings.Contains(r.Get(rewritten).Str, "stile_dir")
		if got := confined || r.Get("hookSpecificOutput.permissionDecision").Str != "allow"; got != want {
			a.t.Errorf("%s: got %s", command, r.Raw)
		}
	}
}
