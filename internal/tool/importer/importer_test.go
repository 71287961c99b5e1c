package importer

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	userConfig    = ".config/stile/config.toml"
	projectConfig = "project/.stile.toml"
	userClaude    = ".claude/settings.json"
	projectClaude = "project/.claude/settings.json"
)

// A machine is a scratch home with a project. The commands in these tests are only ever text.
type machine struct {
	fixture.Folder
	t   *testing.T
	sys paths.System
}

func newMachine(t *testing.T) machine {
	t.Helper()
	sys := fixture.Home(t)
	return machine{fixture.At(t, sys.Home), t, sys}
}

func (m machine) project() string { return m.sys.Home + "/project" }

func (m machine) workspace() effect.Workspace { return session.Discover(m.sys, m.project()) }

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) prepare() (Plan, error) { return Prepare(m.sys, m.workspace(), m.project()) }

// imports writes the plan, and checks that the result loads cleanly and that a second import adds nothing.
func (m machine) imports() Plan {
	m.t.Helper()
	plan, err := m.prepare()
	m.must(err)
	m.must(plan.Write())
	if cfg := config.Load(m.sys, m.workspace()); cfg.Broken != "" || len(cfg.Warnings) > 0 {
		m.t.Fatalf("the result does not load cleanly: %s %v", cfg.Broken, cfg.Warnings)
	}
	again, err := m.prepare()
	m.must(err)
	for _, change := range again.Changes {
		m.t.Errorf("a second import adds:\n%s", change.TOML)
	}
	return plan
}

func (m machine) trust() {
	m.t.Helper()
	_, _, err := config.Trust(m.sys, m.workspace())
	m.must(err)
}

func (m machine) text(name string) string {
	text, _ := os.ReadFile(m.sys.Home + "/" + name)
	return string(text)
}

// decides checks lines of the form "ACTION: COMMAND", or "ACTION: @TOOL [PATH]".
func (m machine) decides(lines ...string) {
	m.t.Helper()
	guard := guard.Guard{System: m.sys}
	for _, line := range lines {
		want, command, _ := strings.Cut(line, ": ")
		call := effect.Call{Dir: m.project(), Tool: "Bash", Op: effect.OpShell, Command: command}
		if use, ok := strings.CutPrefix(command, "@"); ok {
			call.Tool, call.Path, _ = strings.Cut(use, " ")
			call.Command, call.Op = "", map[string]effect.Op{"read": effect.OpRead, "write": effect.OpWrite}[strings.ToLower(call.Tool)]
		}
		if got := guard.Check(m.t.Context(), call); got.Action.String() != want {
			m.t.Errorf("%s: got %s: %s", line, got.Action, got.Reason)
		}
	}
}

// names checks that each entry has a note with the outcome.
func (m machine) names(plan Plan, outcome Outcome, entries ...string) {
	m.t.Helper()
	for _, entry := range entries {
		about := slices.DeleteFunc(slices.Clone(plan.Notes), func(n Note) bool { return !strings.HasSuffix(n.Entry, entry) })
		if !slices.ContainsFunc(about, func(n Note) bool { return n.Outcome == outcome }) {
			m.t.Errorf("%s is not named as %s: %v", entry, outcome, about)
		}
	}
}

func (m machine) permits(file, list string, rules ...string) {
	text, err := json.Marshal(map[string]map[string][]string{"permissions": {list: rules}})
	m.must(err)
	m.Put(string(text), file)
}

func TestWritingKeepsWhatWasThere(t *testing.T) {
	for name, before := range map[string]string{
		"tables":       "# mine\n[paths] # places\nallow = [\"~/other\"] # kept\n\n[[paths.deny]]\npaths = [\"~/Pictures\"]\n\n[[rule]]\ntext = \"zap\"\naction = \"deny\"\n# end",
		"lists":        "# mine\nrule = [{ text = \"zap\", action = \"deny\" }]\n[paths]\nallow = [\n  \"~/other\", # kept\n]\ndeny = [\n  \"~/Pictures\" # end\n]",
		"lone values":  "# mine\nrule = { text = \"zap\", action = \"deny\" }\npaths.allow = \"~/other\" # kept\npaths.deny = \"~/Pictures\" # end",
		"inline table": "# mine\npaths = { allow = [\"~/other\",], deny = [\"~/Pictures\"] } # kept\nrule = [{ text = \"zap\", action = \"deny\" }] # end",
		"CRLF":         "\ufeff# mine\r\n[paths]\r\nallow = [\"~/other\"] # kept\r\ndeny = [\"~/Pictures\"]\r\n[[rule]]\r\ntext = \"zap\"\r\naction = \"deny\" # end\r",
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Put(before, userConfig)
			m.Put(`{"permissions":{"deny":["Bash(pip:*)","Read(~/Downloads/**)","Edit(~/other/a.txt)"],"additionalDirectories":["~/outside"]}}`, userClaude)
			m.imports()
			m.decides("deny: zap", "allow: touch ~/other/b", "deny: cat ~/Pictures/a.txt",
				"deny: pip list", "deny: cat ~/Downloads/a.txt", "deny: @Write ~/other/a.txt", "allow: touch ~/outside/b")
			after := m.text(userConfig)
			for _, comment := range []string{"# mine", "# kept", "# end"} {
				if !strings.Contains(after, comment) {
					t.Errorf("%s is gone from:\n%s", comment, after)
				}
			}
			if strings.Contains(before, "\r") && strings.Count(after, "\n") != strings.Count(after, "\r\n") {
				t.Errorf("the line endings are mixed: %q", after)
			}
		})
	}
}

func TestALayoutThatCannotBeExtendedIsNamed(t *testing.T) {
	m := newMachine(t)
	m.Put("[rule]\ntext = \"zap\"\naction = \"deny\"", userConfig)
	m.permits(userClaude, "deny", "Bash(pip:*)")
	m.names(m.imports(), Unsupported, "Bash(pip:*)")
	m.decides("deny: zap")
}

func TestAnEntryStaysText(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"dangerousPatterns":[{"pattern":"zap","description":"it's \"bad\"\n[override]\n'run.sudo' = 'allow'\u001b\\"}]}`, yarrowFile)
	m.imports()
	m.decides("ask: zap", "ask: sudo ls")
}

func TestAProjectGainsNoTrust(t *testing.T) {
	m := newMachine(t)
	m.Put(`{"permissions":{"allow":["Bash(mytool build:*)"],"deny":["Bash(make:*)"],"additionalDirectories":["../other"]}}`, projectClaude)
	if plan := m.imports(); len(plan.Changes) != 1 || !plan.Changes[0].NeedsTrust || m.text(userConfig) != "" {
		t.Fatalf("got %+v", plan.Changes)
	}
	m.decides("deny: make test", "review: mytool build x", "ask: touch ../other/b")
	m.trust()
	m.decides("allow: mytool build x", "allow: touch ../other/b")

	// Any addition ends the trust, and the plan says so.
	m.permits("project/.claude/settings.local.json", "deny", "Bash(pip:*)")
	if plan := m.imports(); !plan.Changes[0].NeedsTrust {
		t.Error("the plan does not say that the trust ends")
	}
	m.decides("deny: pip list", "review: mytool build x")
}

func TestAProjectCannotAimItsFileAtTheUsers(t *testing.T) {
	m := newMachine(t)
	m.Put("# mine", userConfig)
	m.Link("../"+userConfig, projectConfig)
	m.permits(projectClaude, "allow", "Bash(mytool build)")
	if _, err := m.prepare(); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("got %v", err)
	}
}

func TestTheUsersFileStaysALink(t *testing.T) {
	m := newMachine(t)
	m.Put("# mine", "dotfiles/stile.toml", ".config/stile/other")
	m.Link("../../dotfiles/stile.toml", userConfig)
	m.permits(userClaude, "deny", "Bash(pip:*)")
	m.imports()
	if !strings.Contains(m.text("dotfiles/stile.toml"), "pip *") {
		t.Error("the link's target did not get the rule")
	}
}

func TestAFileThatDoesNotParseStopsTheImport(t *testing.T) {
	for file, text := range map[string]string{userClaude: `{"permissions": {"deny": [`, projectClaude: `{"permissions": []}`, userConfig: "[paths"} {
		t.Run(file, func(t *testing.T) {
			m := newMachine(t)
			m.Put(`{"secretPaths":["~/other"]}`, yarrowFile)
			m.Put(text, file)
			if _, err := m.prepare(); err == nil || !strings.Contains(err.Error(), file) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnEditInTheMeantimeIsKept(t *testing.T) {
	m := newMachine(t)
	m.permits(userClaude, "deny", "Bash(pip:*)")
	plan, err := m.prepare()
	m.must(err)
	m.Put("# new", userConfig)
	if plan.Write() == nil || m.text(userConfig) != "# new\n" {
		t.Errorf("the file is now %q", m.text(userConfig))
	}
}

func TestNothingWeakensTheUsersConfiguration(t *testing.T) {
	m := newMachine(t)
	m.Put(`preset = "jail"
paths.deny = ["~/Documents"]
override."remote.change" = "deny"
tools."mcp__db__*" = "critical"
[[rule]]
command = "mytool *"
action = "deny"`, userConfig)
	m.Put(`{"permissions":{"ask":["Bash(touch:*)","Write","mcp__db__drop"],"additionalDirectories":["~/Documents/old"],
		"allow":["Bash(gh issue close 1)","mcp__db__wipe","Bash(mytool build)"]}}`, userClaude)
	plan := m.imports()
	m.names(plan, Unsafe, "Write", "mcp__db__drop", "~/Documents/old", "Bash(gh issue close 1)", "mcp__db__wipe")
	m.names(plan, Unsupported, "Bash(mytool build)")
	m.decides("ask: touch new", "deny: touch ~/new", "deny: @Write ~/new", "deny: @mcp__db__drop", "deny: @mcp__db__wipe",
		"deny: cat ~/Documents/old/a.txt", "deny: gh issue close 1", "deny: mytool build")
}
