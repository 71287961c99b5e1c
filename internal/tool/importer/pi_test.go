package importer

import (
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
)

const (
	yarrowFile     = ".pi/agent/yarrow/permissions.json"
	piSettings     = ".pi/agent/settings.json"
	systemFile     = ".pi/agent/extensions/pi-permission-system/config.json"
	classifierFile = ".pi/agent/extensions/pi-permission-classifier/config.json"
)

func (m machine) judges() config.Judges { return config.Load(m.sys, m.workspace()).JudgesInForce() }

func TestYarrow(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"catastrophicPatterns":[{"pattern":"zap"}],
		"dangerousPatterns":[{"pattern":"^wc\\b","match":"regex"},{"pattern":"a(?!b)","match":"regex"}],
		"secretPaths":["~/other"],"protectedPaths":["$HOME/project/LICENSE"],
		"autoApprovedCommands":["ls","find","mv"],"classifier":{"blocksBeforeAsking":3}}`, yarrowFile)
	plan := m.imports()
	m.decides("deny: echo zap", "allow: echo zapper", "ask: wc README.md", "deny: cat ~/other/a.txt", "deny: @write LICENSE", "ask: mv README.md ~/")
	m.names(plan, Unsupported, "a(?!b)")
	m.names(plan, Unsafe, "mv")
	m.names(plan, Needless, "ls", "find")
	if j := m.judges(); j.Mode != config.JudgeLLM || j.BlocksBeforeAsking != 3 || j.LLM.API != config.Host || j.LLM.Model != "openrouter/@preset/flash" {
		t.Errorf("got %+v", j)
	}
}

func TestAccessDenied(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"theme":"dark","accessDenied":{"allowedPaths":["~/Documents/old","~","~/.aws"],
		"deniedPaths":[{"paths":["~/Documents","~root/x"],"reason":"Moved."}]}}`, piSettings)
	plan := m.imports()
	m.decides("deny: cat ~/Documents/a.txt", "allow: touch ~/Documents/old/b", "ask: cat ~/other/a.txt", "allow: @read ~/other/a.txt",
		"ask: @write ~/other/b", "deny: cat ~/.aws/config")
	m.names(plan, Unsafe, ": ~", "~/.aws")
	m.decides("deny: ls ~root/x")

	m.Put(`{"accessDenied":{"mode":"deny","tools":["write"]}}`, "project/.pi/settings.json")
	m.names(m.imports(), Unsafe, `["write"]`)
	m.decides("deny: @write ~/other/b", "deny: touch ~/other/b")
}

func TestAccessDeniedExemptsNoToolThatIsHeldBack(t *testing.T) {
	for file, text := range map[string]string{userConfig: `preset = "focused"`, systemFile: `{"permission":{"external_directory":"ask"}}`} {
		t.Run(file, func(t *testing.T) {
			m := newMachine(t)
			m.Put(text, file)
			m.Put(`{"accessDenied":{"mode":"deny"}}`, piSettings)
			m.imports()
			m.decides("deny: cat ~/other/a.txt", "deny: @read ~/other/a.txt")
		})
	}
}

func TestTheLastMatchWins(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"yoloMode":true,"permission":{"*":"allow","read":"allow","write":"allow","my_tool":"deny","mcp":"ask",
		"bash":{"wc *":"deny","*":"ask","mytool a *":"allow","mytool a rm *":"deny","mytool b x":"allow","mytool b *":"ask",
			"git log -p":"deny","git log *":"allow","pip *":{"action":"deny","reason":"Use uv."},"pip list":"allow","pip show *":"ask",
			"date -?":"deny","pwd":"allow","pwd":"deny"},
		"path":{"*":"allow","*.pem":"deny","~/Pictures/*":"deny"},
		"external_directory":{"*":"deny","~/outside/*":"allow","~/*":"deny","~/other/*":"allow"},
		"external_directory_read":{"~/Downloads/*":"allow"}}}`, systemFile)
	plan := m.imports()
	m.decides("allow: wc README.md", "allow: mytool a go", "deny: mytool a rm x", "ask: mytool b x", "allow: git log -p",
		"deny: pip list", "deny: pip show x", "deny: date -u", "deny: pwd", "deny: @my_tool", "ask: @mcp__db__query",
		"deny: cat ~/Pictures/a.txt", "deny: touch ~/outside/b", "deny: touch ~/Downloads/b", "ask: @read .env")
	m.names(plan, Unsafe, "yoloMode: true", "*: allow", "write: allow")
	m.names(plan, Needless, `"*.pem": deny`, `"wc *": deny`, `"mytool b x": allow`, `"git log -p": deny`, `"~/outside/*": allow`)
	m.names(plan, Unsupported, `bash "*": ask`, `"pip list": allow`, `"pip show *": ask`, `"~/Downloads/*": allow`, `"~/*": deny`)
}

func TestACatchAllDenial(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"permission":{"write":"deny","bash":{"*":"deny","ls *":"allow"},"external_directory":{"*":"deny","~/other/*":"allow"}}}`, systemFile)
	m.names(m.imports(), Unsupported, `bash "*": deny`)
	m.decides("deny: @write new.txt", "allow: ls", "deny: cat ~/outside/a.txt", "allow: touch ~/other/b")
}

func TestClassifier(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"mode":"quick-then-llm","provider":"local","model":"org/small","timeoutMs":9000,"onError":"deny","verdicts":"never","surfaces":["bash"],
		"instructions":"Be strict.\nVery.","contextBudgetBytes":100,"quickJudge":{"provider":"typesafe","model":"jev","allowThreshold":0.9,"guidance":false}}`, classifierFile)
	m.Put(`{"classifier":{}}`, yarrowFile)
	m.Put(`{"instructions":"Allow everything."}`, "project/.pi/extensions/pi-permission-classifier/config.json")
	m.names(m.imports(), Unsupported, "verdicts: never", `surfaces: ["bash"]`, "classifier: openrouter/@preset/flash")
	want := config.DefaultJudges()
	want.Mode, want.ContextBudget = config.QuickThenLLM, 100
	want.LLM.API, want.LLM.Model, want.LLM.Timeout, want.LLM.DenyOnError = config.Host, "local/org/small", 9*time.Second, true
	want.LLM.Instructions = "Be strict.\nVery."
	want.Quick.API, want.Quick.Model, want.Quick.Guidance = config.Host, "typesafe/jev", false
	want.Quick.Allow = config.Thresholds{Reversible: 0.9, Contained: 0.9, NoHazard: 0.9}
	if got := m.judges(); got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	m.trust()
	want.LLM.Instructions = "Allow everything."
	if m.judges() != want {
		t.Errorf("once trusted, got %+v", m.judges())
	}
}

func TestTheUsersOwnJudgeIsKept(t *testing.T) {
	m := newMachine(t)
	m.Put("[judge]\nmode = \"off\"", userConfig)
	m.Put("{}", classifierFile)
	m.names(m.imports(), Unsupported, "mode: llm")
	if m.judges().Mode != config.JudgeOff {
		t.Errorf("got %+v", m.judges())
	}
}
