package gemini

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestPathsAreResolvedAsGeminiWill(t *testing.T) {
	a := newAgent(t)
	a.project.Put("text", "@types/a.ts", "@b")
	for written, want := range map[string]string{
		"a": "a", "~/a": "~/a", "a b": "a b", "docs-link/../a": "a", "a\x00b": "ab",
		"@a": "a", "@/a": "a", "@b": "@b", "@types/new.ts": "@types/new.ts", "@": "@",
		"%2eenv": ".env", "src/%2e%2e%2fa": "a", "100%": "100%", "%ff%2e": "%ff%2e",
	} {
		for _, tool := range []string{"read_file", "write_file", "replace"} {
			call, _, err := Host.Call(tool, []byte(`{"file_path":`+string(gjson.AppendJSONString(nil, written))+`}`), a.sys.Home+"/project")
			if err != nil || call.Path != a.sys.Home+"/project/"+want {
				t.Errorf("%s %q: got %q, %v", tool, written, call.Path, err)
			}
		}
	}
	a.use("read_file", `{"file_path":"%252eenv"}`).is("deny", "in two ways")
}

func TestTools(t *testing.T) {
	a := newAgent(t)
	for _, c := range []struct{ tool, input, decision, reason string }{
		{"list_directory", `{"dir_path":"src"}`, "allow", ""},
		{"glob", `{"pattern":"**/*.go"}`, "allow", ""},
		{searchTool, `{"pattern":"main"}`, "allow", ""},
		{searchTool, `{"pattern":"KEY","dir_path":"certs"}`, "allow", ""},
		{searchTool, `{"pattern":"KEY","dir_path":"certs","no_ignore":true}`, "deny", queued},
		{searchTool, `{"pattern":"a","dir_path":"../%2essh"}`, "deny", "[secret.path]"},
		{"read_many_files", `{"include":["README.md","src/**/*.go"]}`, "allow", ""},
		{"read_many_files", `{"include":["README.md","certs/*"]}`, "deny", queued},
		{"read_many_files", `{"include":["README.md","key-link"]}`, "deny", "[secret.path]"},
		{"read_many_files", `{"include":["{src,..}/*.go"]}`, "deny", "[unknown.tool]"},
		{"read_many_files", `{"include":[".env",".dev.vars"]}`, "deny", "a call of its own"},
		{"google_web_search", `{"query":"go"}`, "allow", ""},
		{"web_fetch", `{"prompt":"Compare https://a.example/x with\nhttps://b.example"}`, "allow", ""},
		{"web_fetch", `{"prompt":"Read https://a.example and file:///home/dev/.netrc"}`, "deny", "[secret.path]"},
		{"web_fetch", `{"prompt":"https://a.example","url":"file:///home/dev/.netrc"}`, "deny", "[secret.path]"},
		{"web_fetch", `{"prompt":"No address"}`, "deny", "[unknown.tool]"},
		{"write_file", `{"file_path":"@.gemini/settings.json","content":"{}"}`, "deny", "settings.json"},
		{"discovered_tool_run", `{"command":"cat ~/.netrc"}`, "deny", "[secret.path]"},
	} {
		a.use(c.tool, c.input).is(c.decision, c.reason)
	}
	t.Setenv("GEMINI_CLI_HOME", "/elsewhere")
	if call, _, err := Host.Call("save_memory", []byte(`{"fact":"a"}`), "/"); err != nil || call.Path != "/elsewhere/.gemini/GEMINI.md" {
		t.Errorf("save_memory is %+v, %v", call, err)
	}
}

func TestWhatGeminiWouldReadOtherwiseIsPinned(t *testing.T) {
	const pinned = "hookSpecificOutput.tool_input."
	a := newAgent(t)
	a.use("replace", `{"file_path":"settings.json","old_string":"a","new_string":"b"}`).
		says(pinned+"file_path", "/project/settings.json").says(pinned+"new_string", "b")
	fixture.At(t, a.sys.Home).Put("a", ".gemini/tmp/project/plans/plan.md")
	a.use("replace", `{"file_path":"plan.md","old_string":"a"}`).is("allow", "").says(pinned+"file_path", "/plans/plan.md")
	a.use(shellTool, `{"command":"ls","dir_path":"docs-link"}`).says(pinned+"dir_path", "/Documents")

	for command, inSubshell := range map[string]bool{
		"ls -c": false, "bash scripts/check.sh": false, `A=1; echo "$A"`: false, "printf a": false,
		"bash -c ls ..": true, "/bin/SH -C ls": true, "#/bash -c ls": true, `"my tools/pwsh.exe" -c ls`: true,
		"_bgpids_file=a": true, `export "_bg"pids_file=a`: true, `printf -v "$A" a`: true, ". ./a.sh": true, `: "${!A:=a}"`: true,
	} {
		u := &host.Use{Event: &host.Event{}, Call: effect.Call{Command: command}}
		amendShell(u)
		if strings.HasPrefix(u.Pinned["command"], "(\n") != inSubshell {
			t.Errorf("%s became %s", command, u.Pinned)
		}
	}
}

func TestAConfinedCommandIsShownButRunsOnlyOnce(t *testing.T) {
	got, ok := wrapper{Command: `./tool "a $B" 'c;' | wc`}.Wrap([]string{"/my stile", "run"})
	want := `if false; then ./tool 'a _' 'c;'; wc; :; fi; '/my stile' run -- bash -Bc './tool "a $B" '\''c;'\'' | wc'`
	if !ok || got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
