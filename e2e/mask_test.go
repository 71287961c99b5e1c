//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	secrets "github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/testkit/fixture"
)

// planted is in each made-up secret, and nowhere else.
const planted = "Zq7x0Zq7x0"

const mask = secrets.Masked

func (m machine) withPlantedSecrets() machine {
	project := fixture.At(m.t, m.project)
	project.Put("DB_URL=postgres://app:db"+planted+"@db.example.com/shop\nPOSTGRES_PASSWORD=postgres", ".env")
	project.Put("API_KEY=api"+planted, "api/.env")
	project.Put("image: postgres\nknown: db"+planted+" api"+planted+"\nshaped: ghp_"+strings.Repeat(planted, 4), "copy.txt")
	return m
}

func (a client) masks(t *testing.T) {
	m := a.guarded(t).withTool().withPlantedSecrets()
	script := []step{
		a.shell("cat copy.txt"), a.shell("./tool sh -c 'cat copy.txt >&2; exit 3'"), a.shell("grep -rn postgres . ; false"),
		a.shell("echo 'known: " + mask + "' >copy.txt"), a.shell("cat copy.txt absent"), a.shell("grep -r known . ; false"),
	}
	if a.name != "codex" { // which reads only through its shell
		script = append(script, a.read(m.project+"/copy.txt"))
	}
	if a.search != nil {
		script = append(script, a.search("known"))
	}
	c := a.start(m, script...)()

	c.told(0, "image: postgres")
	c.told(2, "copy.txt:1:image: postgres")
	c.told(3, "[secret.masked]")
	for i := range script {
		if i != 2 && i != 3 {
			c.told(i, "known: "+mask+" "+mask)
		}
	}
	if strings.Contains(c.model, planted) {
		t.Errorf("the model saw a secret: %+v", c.results)
	}
	if text, err := os.ReadFile(m.project + "/copy.txt"); err != nil || !strings.Contains(string(text), planted) {
		t.Errorf("the file holds %q (%v)", text, err)
	}
}

func TestClaudeNeverSeesTheSecretOfAFailingCommand(t *testing.T) {
	m := client{name: "claude"}.guarded(t).withPlantedSecrets()
	m.must(os.WriteFile(m.bin()+"/kubectl", []byte("#!/bin/sh\ncat "+m.project+"/copy.txt >&2; exit 3"), 0o755))
	fixture.At(t, m.project).Put(`{"permissions": {"deny": ["Bash(kubectl get nodes:*)"], "ask": ["Bash(make:*)"]}}`, ".claude/settings.json")
	c := m.claude(manual,
		bash("kubectl logs api"), bash("kubectl logs api 2>&1 | tail -n 3; { cat README.md; exit 4; } >kept.txt"), bash("kubectl logs api || cd api"), bash("pwd; cd .."),
		bash("kubectl get nodes"), bash("git stash -aq -- api && git stash show -p -u; git stash pop -q; false"),
		bash("grep -r db.example . | rev"),
	)
	c.want(0, true, "Exit code 3\nimage: postgres\nknown: "+mask+" "+mask+"\nshaped: "+mask)
	c.want(1, true, "Exit code 4\nimage: postgres\nknown: "+mask)
	c.ran(3, m.project+"/api")
	c.want(4, true, "denied")
	c.ran(6, "moc.elpmaxe.bd@")
	c.want(5, true, "+API_KEY="+mask)
	if backwards := "0x7qZ0x7qZ"; strings.Contains(c.model, planted) || strings.Contains(c.model, backwards) {
		t.Errorf("the model saw a secret: %+v", c.results)
	}
}

// forAgent starts a script in the sandbox as a hook has it started, with its output in a file.
func (m machine) forAgent(script string) (wait func() error, output func() string) {
	m.t.Helper()
	file, err := os.Create(m.temp() + "/output")
	m.must(err)
	cmd := m.confined(script, "--session=masked")
	cmd.Stdout, cmd.Stderr = file, file
	m.must(cmd.Start())
	m.must(file.Close())
	return cmd.Wait, func() string {
		text, err := os.ReadFile(file.Name())
		m.must(err)
		return string(text)
	}
}

func TestMaskingKeepsOutputFlowingAndWhole(t *testing.T) {
	m := newMachine(t).withPlantedSecrets()
	wait, output := m.forAgent(`printf ready; until [ -e go ]; do sleep .02; done
		(until [ -e later ]; do sleep .02; done; cat copy.txt; echo job ended) &
		cat copy.txt >twin.txt; seq 200000; printf 'last ghp_'; exit 3`)
	shows := func(text string) {
		t.Helper()
		eventually(t, text, func() bool { return strings.Contains(output(), text) })
	}
	shows("ready")
	fixture.At(t, m.project).Put("", "go")
	if err := wait(); err == nil || err.Error() != "exit status 3" || !strings.Contains(output(), "\n200000\nlast ghp_") {
		t.Errorf("it ended with %v, after %d bytes", err, len(output()))
	}
	fixture.At(t, m.project).Put("", "later")
	shows("known: " + mask + " " + mask + "\nshaped: " + mask + "\njob ended")
	m.succeeds(m.unconfined("cmp copy.txt twin.txt"))
	m.succeeds(m.unconfined("stile run --grant 'secret .env' -- cat .env >twin.txt && cmp .env twin.txt"))
}
