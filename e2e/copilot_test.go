//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	secrets "github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/testkit/fixture"
)

func copilotClient() client {
	return client{
		name: "copilot", shell: copilotShell,
		read:  func(path string) step { return geminiTool("view", "path", path) },
		write: func(path string) step { return geminiTool("create", "path", path, "file_text", "text\n") },
		start: func(m machine, script ...step) func() conversation { return m.startCopilot(nil, script...) },
	}
}

func copilotShell(command string) step {
	return geminiTool("bash", "command", command, "description", "A step")
}

// copilotEnv gives all machines one folder for the 200 MB that Copilot unpacks at its first start.
func (m machine) copilotEnv(model *model) []string {
	m.need("copilot")
	cache := programs + "/copilot.cache"
	m.must(os.MkdirAll(cache, 0o777))
	m.must(os.Chmod(cache, 0o777))
	return []string{
		"COPILOT_CACHE_HOME=" + cache, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=claude-sonnet-4.5",
		"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=" + model.url, "COPILOT_PROVIDER_API_KEY=dummy",
	}
}

func (m machine) startCopilot(flags []string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startModel(m.t, script)
	finish := m.start(m.command(m.copilotEnv(model), "copilot", append(flags, "-p", prompt)...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

func TestCopilotScenario(t *testing.T) { copilotClient().playScenario(t) }

func TestCopilotKeepsItsOwnDenialsAndStiles(t *testing.T) {
	m := copilotClient().guarded(t).withTool()
	c := m.startCopilot([]string{"--yolo", "--deny-tool=shell(mkdir)", "--deny-tool=shell(make)"},
		copilotShell("mkdir plain"), copilotShell("./tool true; mkdir confined"), copilotShell("cat ~/.ssh/id_rsa"),
		step{tool: "grep", json: `{"pattern":".","output_mode":"content","paths":["src","` + m.home + `/.ssh"]}`},
		geminiTool("grep", "pattern", ".", "output_mode", "content", "paths", "src ../.ssh"),
		copilotShell(outside),
	)()
	m.wantFiles(false, "project/plain", "project/confined")
	c.told(2, "[secret.path]")
	c.told(3, "[secret.path]")
	c.told(4, "as a list")
	c.told(5, "stile approvals approve "+m.request())
}

func TestCopilotsModelNeverGetsASecret(t *testing.T) {
	m := copilotClient().guarded(t)
	project := fixture.At(t, m.project)
	project.Put("API_KEY="+secret, ".env")
	project.Put("key: "+secret, "notes/copy.txt")
	late := copilotShell("sleep 1; cat notes/copy.txt")
	late.input["mode"], late.input["shellId"] = "async", "late"
	c := m.startCopilot(nil, copilotShell("grep -rn key: notes"), copilotShell("cat notes/copy.txt absent"), copilotClient().read("notes/copy.txt"),
		geminiTool("grep", "pattern", "key:", "output_mode", "content", "paths", "notes"), late, step{tool: "read_bash", json: `{"shellId":"late","delay":10}`})()
	for _, i := range []int{0, 1, 2, 3, 5} {
		c.told(i, secrets.Masked)
	}
	if strings.Contains(c.model, secret) {
		t.Errorf("the model saw the secret: %+v", c.results)
	}
}

func TestCopilotAsksInItsDialogWhenItHasOne(t *testing.T) {
	m := copilotClient().guarded(t).withTask()
	fixture.At(t, m.home).Put(fmt.Sprintf(`{"trustedFolders":[%q]}`, m.project), ".copilot/config.json")
	first := copilotShell("echo 1 >../outside/new.txt")
	model := startModel(t, []step{first, first, copilotShell("echo 2 >../outside/more.txt"), copilotShell(withGrant)})
	g := m.openAgent("copilot --yolo -i Go", model, m.copilotEnv(model))
	g.shows("[path.outside.write]", "1. Yes")
	g.press("Down")
	g.press("Enter")
	g.tmux("send-keys", "n", "Enter")
	g.shows("Denied by user", "1. Yes") // a No has granted nothing
	m.wantFiles(false, "outside/new.txt")
	g.press("Enter")
	g.shows("● done")
	g.say("/exit")
	g.shows(agentEnded)
	m.wantFiles(true, "outside/new.txt", "outside/more.txt")
	m.conversation(model, "").told(3, "stile approvals approve "+m.request()) // after a Yes, Copilot would run it unconfined
}

func TestCopilotIsGuardedOnceThroughAProjectsHooksForClaude(t *testing.T) {
	m := guarded(t).withTask()
	settings, err := os.ReadFile(m.home + "/.claude/settings.json")
	m.must(err)
	fixture.At(t, m.project).Put(string(settings), ".claude/settings.json")
	for runs := range int64(2) {
		c := m.startCopilot([]string{"--yolo", "--trust-folder"}, copilotShell("make test"), copilotClient().read(m.home+"/.ssh/id_rsa"))()
		c.ran(0, inStiles)
		c.told(1, "[secret.path]")
		if log := m.stile("log", "--json"); gjson.Get(log, "..#").Int() != 2*(runs+1) || strings.Count(log, `"result":"success"`) != int(runs+1) {
			t.Errorf("the audit should hold each call once:\n%s", log)
		}
		m.stile("install", "copilot")
	}
}

func TestDoctorReportsAProjectThatSwitchesCopilotsHooksOff(t *testing.T) {
	m := copilotClient().guarded(t)
	fixture.At(t, m.project).Put(`{"disableAllHooks":true}`, ".github/copilot/settings.json")
	m.startCopilot([]string{"--yolo", "--trust-folder"}, copilotShell("touch ../outside/unguarded.txt"))()
	m.wantFiles(true, "outside/unguarded.txt")
	if status, output := m.outcome(m.command(nil, "stile", "doctor")); status != 1 || !strings.Contains(output, "settings.json sets disableAllHooks") {
		t.Errorf("doctor ended with %d:\n%s", status, output)
	}
}
