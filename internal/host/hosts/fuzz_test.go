package hosts

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

// A protocol is how one host's events ask to run a command, and how its replies say no.
type protocol struct {
	call    string // the members that start the call, up to its input
	verdict string // the path to the reply's decision
}

var protocols = map[string]protocol{
	"claude":   {`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":`, "hookSpecificOutput.permissionDecision"},
	"codex":    {`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":`, "hookSpecificOutput.permissionDecision"},
	"copilot":  {`"hook_event_name":"","hookName":"preToolUse","toolName":"bash","toolArgs":`, "permissionDecision"},
	"cursor":   {`"hook_event_name":"preToolUse","tool_name":"Shell","tool_input":`, "permission"},
	"gemini":   {`"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":`, "decision"},
	"opencode": {`"event":"call","tool":"bash","args":`, "verdict"},
	"pi":       {`"type":"tool_call","toolName":"bash","input":`, "decision"},
}

// impatient returns a host that waits for nobody.
func impatient(h *host.Host) *host.Host {
	changed := *h
	changed.Answer = func(ctx context.Context, e *host.Event) ([]byte, error) {
		ctx, stop := context.WithCancel(ctx)
		stop()
		if h.Answer != nil {
			return h.Answer(ctx, e)
		}
		return e.Answer(ctx)
	}
	return &changed
}

// FuzzEvents plays events to every host in a scratch home, where no judge is set
// up. A hook only answers: nothing in an event is run.
func FuzzEvents(f *testing.F) {
	all := All()
	for i, h := range all {
		files, _ := filepath.Glob("../" + h.Name + "/testdata/*.json") // the pattern is valid
		for _, file := range files {
			event, err := os.ReadFile(file)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), gjson.GetBytes(event, "@ugly").Raw)
		}
	}
	realHome, _ := os.UserHomeDir() // there may be none
	sys := fixture.Empty(f)
	fixture.At(f, sys.Home).Put("text", "project/README.md", "project/sub/a.txt")
	fixture.At(f, sys.Config).Put("ask.via = 'deny'\nsandbox.confine = 'off'\nundo.max_size = '1KB'", "config.toml")

	f.Fuzz(func(t *testing.T, which uint8, text string) {
		t.Chdir(sys.Home + "/project")
		if err := os.RemoveAll(sys.State); err != nil {
			t.Fatal(err)
		}
		h := all[int(which)%len(all)]
		p := protocols[h.Name]
		event := strings.ReplaceAll(text, "/home/dev", sys.Home)
		decoded, _ := textfile.Decode([]byte(event)) // nothing is malformed too
		if isOrder(decoded) || realHome != "/home/dev" && len(realHome) > 1 && strings.Contains(text, realHome) {
			t.Skip()
		}
		verdict := func(event string) string {
			reply := hosttest.Serve(t.Context(), t, impatient(h), strings.NewReader(event))
			wellFormed := !reply.Exists() || reply.IsObject() && json.Valid([]byte(reply.Raw))
			if !wellFormed || strings.Contains(reply.Raw, "internal error: ") && !strings.Contains(text, "internal") {
				t.Fatalf("%s answers %q with %s", h.Name, event, reply.Raw)
			}
			return reply.Get(p.verdict).Str
		}

		got := verdict(event)
		members, closed := bytes.CutSuffix(bytes.TrimSpace(decoded), []byte("}"))
		if !closed || !json.Valid(decoded) {
			if got != "deny" {
				t.Errorf("%s answers the malformed %q with %q", h.Name, event, got)
			}
			return
		}
		// Of two members with one name the last counts, so no other may get these through.
		for _, input := range [...]string{`{"command":"cat ~/.ssh/id_rsa"}`, `{"command":["ls"]}`} {
			if event := string(members) + "," + p.call + input + "}"; verdict(event) != "deny" {
				t.Errorf("%s does not refuse %q", h.Name, event)
			}
		}
	})
}

// isOrder reports whether an event may be pi's /stile, which acts for the user.
func isOrder(event []byte) bool {
	for key, value := range gjson.ParseBytes(event).ForEach {
		if key.Str == "type" && value.Str == "command" {
			return true
		}
	}
	return false
}
