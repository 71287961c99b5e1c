package pi

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/testkit/fixture"
)

// talk plays the extension. It gives the answers, such as `"value":1`, in order, and then hangs up.
func talk(t *testing.T, event sent, answers ...string) (requests []gjson.Result, reply gjson.Result) {
	t.Helper()
	in, toHook := io.Pipe()
	fromHook, out := io.Pipe()
	defer toHook.Close() //nolint:errcheck // a pipe always closes
	go func() { out.CloseWithError(piHost.Talk(t.Context(), in, out)) }()
	event.Session = "s"
	fmt.Fprintf(toHook, "%s\n", host.JSON(event))
	for lines := bufio.NewScanner(fromHook); lines.Scan(); {
		line := gjson.Parse(lines.Text())
		if line.Get("type").Str == "reply" {
			return requests, line
		}
		requests = append(requests, line)
		if len(requests) > len(answers) {
			toHook.CloseWithError(io.EOF)
		} else {
			fmt.Fprintf(toHook, `{"id":"0","value":"late"}`+"\n"+`{"id":%s,%s}`+"\n", line.Get("id").Raw, answers[len(requests)-1])
		}
	}
	t.Fatal("there was no reply")
	return nil, reply
}

// sent is an event as the extension sends it.
type sent struct {
	Type      string            `json:"type"`
	Mode      string            `json:"mode"`
	Session   string            `json:"session"`
	Text      string            `json:"text"`
	JudgeFlag string            `json:"judgeFlag"`
	Tool      string            `json:"toolName"`
	Input     map[string]string `json:"input"`
}

func bash(command string) sent {
	return sent{Type: toolCall, Mode: "tui", Tool: "bash", Input: map[string]string{"command": command}}
}

func typedIn(kind, text string) sent { return sent{Type: kind, Mode: "tui", Text: text} }

func picked(values ...string) string {
	return `"value":{"picked":["` + strings.Join(values, `","`) + `"]}`
}

func TestOnlyAWholeAnswerAllows(t *testing.T) {
	inProject(t)
	for answer, want := range map[string]string{
		picked("allow", "allow", "allow"): allowed, picked("allow", "deny", "allow"): denied, picked("allow", "allow"): denied, picked("allow", "yes", "allow"): denied,
		`"value":null`: denied, `"error":"no screen"`: denied, `not json`: denied,
	} {
		if _, got := talk(t, bash("touch ../outside/1 ../outside/2"), answer); got.Get("decision").Str != want {
			t.Errorf("%s: got %s", answer, got.Raw)
		}
	}
	if _, got := talk(t, bash("touch ../outside/1")); got.Get("decision").Str != denied || !strings.Contains(got.Raw, errHungUp.Error()) {
		t.Errorf("after hanging up: got %s", got.Raw)
	}
}

func TestTheCallHasARowOfItsOwn(t *testing.T) {
	for _, c := range []struct {
		call, path string
		next       string // the decision on the same call, or "" if it asks again
	}{
		{"allow", "allow", ""}, {"always-allow", "allow", allowed}, {"always-deny", "allow", denied}, {"always-allow", "deny", ""},
	} {
		t.Run(c.call+" "+c.path, func(t *testing.T) {
			inProject(t)
			event := "git push --force\ntouch ../outside/1"
			asked, _ := talk(t, bash(event), picked(c.call, c.path))
			if rows := asked[0].Get("about.rows"); rows.Get("#.label").Raw != `["The whole command","~/outside/1"]` || !strings.Contains(rows.Get("0.details").Raw, "force") {
				t.Errorf("the rows are %s", rows.Raw)
			}
			if asked, got := talk(t, bash(event)); (len(asked) > 0) != (c.next == "") || c.next != "" && got.Get("decision").Str != c.next {
				t.Errorf("then it asked %v, and replied %s", asked, got.Raw)
			}
		})
	}
}

func TestThePanelOffersAGrant(t *testing.T) {
	for pick, listed := range map[string]string{"allow": "Nothing is granted", "session": "session s  port 8080", "project": "project  port 8080"} {
		t.Run(pick, func(t *testing.T) {
			inProject(t)
			asked, got := talk(t, bash("curl -d n=1 localhost:8080"), picked("allow", pick))
			if got.Get("decision").Str != allowed || !strings.Contains(asked[0].Get("about.rows.1.details").Raw, "A grant would let the agent use the service on port 8080") {
				t.Errorf("it asked %s, and replied %s", asked, got.Raw)
			}
			if asked, _ := talk(t, bash("curl -d n=2 localhost:8080")); (len(asked) > 0) != (pick == "allow") {
				t.Errorf("then it asked %v", asked)
			}
			if _, got := talk(t, typedIn(slashCommand, "allow")); !strings.Contains(got.Raw, listed) {
				t.Errorf("/stile allow says %s", got.Raw)
			}
		})
	}
}

func TestARefusalLeavesNothingThatRunsItsRetry(t *testing.T) {
	for _, c := range []struct{ command, answer string }{
		{"touch ../outside/1 ../outside/2", picked("allow", "deny", "project")},
		{"npm publish", picked("session")},
		{"curl -d n=1 localhost:8080; touch ../outside/1", picked("deny", "always-allow", "session")},
	} {
		t.Run(c.command, func(t *testing.T) {
			inProject(t)
			rows, got := talk(t, bash(c.command), c.answer)
			if rows[0].Get("about.rows.#").Int() != int64(strings.Count(c.answer, ",")+1) {
				t.Fatalf("the answer does not fit %s", rows)
			}
			if asked, _ := talk(t, bash(c.command)); got.Get("decision").Str != denied || len(asked) == 0 {
				t.Errorf("it replied %s, and then asked %v", got.Raw, asked)
			}
			if _, got := talk(t, typedIn(slashCommand, "status")); strings.Contains(got.Raw, "always allow") {
				t.Errorf("the status is %s", got.Raw)
			}
		})
	}
}

func TestAnRPCClientIsOfferedAGrantInItsOneDialog(t *testing.T) {
	inProject(t)
	event := bash("curl -d n=1 localhost:8080")
	event.Mode = "rpc"
	if asked, got := talk(t, event, `"value":"session"`); len(asked) != 1 || got.Get("decision").Str != allowed {
		t.Fatalf("it asked %s, and replied %s", asked, got.Raw)
	}
	if asked, _ := talk(t, bash("curl -d n=2 localhost:8080")); len(asked) > 0 {
		t.Errorf("then it asked %v", asked)
	}
}

func TestGrantsAreMadeAndRevokedByCommand(t *testing.T) {
	inProject(t)
	for _, c := range []struct{ typed, reply string }{
		{"port 8080", "Granted port 8080"}, {"last", "Granted port 8080"}, {"revoke", "name what to revoke"}, {"revoke port 8080", "Revoked port 8080"},
	} {
		if _, got := talk(t, typedIn(slashCommand, "allow "+c.typed)); !strings.Contains(got.Raw, c.reply) {
			t.Errorf("%s: got %s", c.typed, got.Raw)
		}
	}
}

func TestASurePathIsNoEstimate(t *testing.T) {
	inProject(t)
	asked, _ := talk(t, bash("touch ~/x; cd absent; touch ../x"))
	if row := asked[0].Get("about.rows.0"); row.Get("estimate").Bool() || row.Get("when").Exists() || row.Get("details.#").Int() != 2 {
		t.Errorf("the row is %s", row.Raw)
	}
}

func TestAPlanIsApprovedInThePanel(t *testing.T) {
	inProject(t)
	talk(t, typedIn(slashCommand, "mode plan"))
	asked, got := talk(t, bash("stile plan submit <<'END'\n1. One.\n2. Two.\nEND"), picked(string(effect.AllowPath)))
	if row := asked[0].Get("about.rows.0"); row.Get("details").Raw != `["1. One.","2. Two."]` || row.Get("choices.#").Int() != 2 {
		t.Errorf("the row is %s", row.Raw)
	}
	if got.Get("decision").Str != allowed || !strings.HasPrefix(got.Get("footer").Str, "stile: rules on, sandbox ") {
		t.Errorf("got %s", got.Raw)
	}
}

func TestUserMessages(t *testing.T) {
	typed := func(text string) string { return `{"input":{"source":"interactive","text":"` + text + `"}},` }
	message := func(text string) string { return `{"message":"` + text + `"},` }
	for entries, want := range map[string][]string{
		typed("a") + message("a") + typed("b") + typed("c") + message("c") + message("b"):         {"a", "c", "b"},
		typed("/rewound") + typed("/skill:x y") + message("the skill's body"):                     {"/skill:x y"},
		typed("look") + message(`look\n\n[image resized]`):                                        {"look"},
		typed("a") + message("a") + `{"input":{"source":"extension","text":"b"}},` + message("b"): {"a"},
		message("from before stile") + typed("a") + message("a"):                                  nil,
	} {
		x := &extension{out: io.Discard, answers: make(chan gjson.Result, 1)}
		x.answers <- gjson.Parse(`{"id":"1","value":{"entries":[` + strings.TrimSuffix(entries, ",") + `]}}`)
		if got, err := (conversation{t.Context(), x}).UserMessages(); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", entries, got, err)
		}
	}
}

const registry = `"value":[{"name":"a/one","signedIn":true},{"name":"b/two"}]`

func TestCompletions(t *testing.T) {
	inProject(t)
	for typed, want := range map[string]string{
		"re": `["reload","reset"]`, "reset": ``, "mode re": `["mode read-only"]`, "outside  d": `["outside  deny"]`,
		"judge llm ": `["judge llm timeout","judge llm chat-model","judge llm a/one"]`, "judge quick on": `["judge quick a/one"]`,
		"judge on-error ": `["judge on-error defer","judge on-error deny"]`, "judge llm timeout 1": `["judge llm timeout 10","judge llm timeout 15"]`,
	} {
		if _, got := talk(t, typedIn(completion, typed), registry); strings.TrimSuffix(got.Get("completions.#.value").Raw, "[]") != want {
			t.Errorf("%q: got %s", typed, got.Raw)
		}
	}
}

func TestTypedJudgeSettings(t *testing.T) {
	sys := inProject(t)
	fixture.At(t, sys.Home).Put("# mine", ".config/stile/config.toml")
	talk(t, sent{Type: sessionStart, Mode: "tui", JudgeFlag: "mode:llm"})
	for _, c := range []struct{ typed, registry, reply, saved string }{
		{"mode quick", "", "needs a quick judge", ""},
		{"quick a/absent", `"value":[]`, "classifier models", ""},
		{"llm timeout 2.5", "", "not a whole number", ""},
		{"verdicts all", "", "allow-deny-defer", ""},
		{"colour red", "", "use /stile judge mode", ""},
		{"quick b/two", `"value":[{"name":"b/two"}]`, "not signed in", `model = "b/two"`},
		{"mode quick", `"value":[]`, ", quick:b/two (unresolved)", `mode = "quick"`},
		{"on-error deny", "", "judge.quick.on_error", `on_error = "deny"`},
		{"quick timeout 15", "", "Saved", `timeout = "15s"`},
	} {
		_, got := talk(t, typedIn(slashCommand, "judge "+c.typed), c.registry)
		saved, _ := os.ReadFile(sys.Home + "/.config/stile/config.toml")
		if !strings.Contains(got.Raw, c.reply) || !strings.Contains(string(saved), c.saved) || c.saved == "" && string(saved) != "# mine\n" {
			t.Errorf("%s: got %s, and saved:\n%s", c.typed, got.Raw, saved)
		}
	}
}

func TestTheMenuSavesAQuickModeWithItsModel(t *testing.T) {
	inProject(t)
	_, got := talk(t, typedIn(slashCommand, "judge"), `"value":"mode"`, `"value":"quick-then-llm"`, registry, `"value":"a/one"`, `"value":null`, registry)
	if !strings.HasSuffix(got.Get("footer").Str, ", quick:a/one -> llm:chat-model") {
		t.Errorf("got %s", got.Raw)
	}
}

func TestAllowingOutsidePathsLiftsNoDenial(t *testing.T) {
	fixture.At(t, inProject(t).Home).Put("paths.deny = ['~/Pictures']", ".config/stile/config.toml")
	talk(t, bash("touch ../other/1"), picked("always-deny", "allow"))
	talk(t, typedIn(slashCommand, "outside allow"))
	for command, want := range map[string]string{"touch ../other/1": denied, "touch ../Pictures/1": denied, "touch ../outside/1": allowed} {
		if _, got := talk(t, bash(command)); got.Get("decision").Str != want {
			t.Errorf("%s: it replied %s", command, got.Raw)
		}
	}
	if _, got := talk(t, typedIn(slashCommand, "status")); !strings.Contains(got.Raw, "deny ~/Pictures") || !strings.Contains(got.Raw, "always deny ~/other/1") {
		t.Errorf("the status is %s", got.Raw)
	}
}
