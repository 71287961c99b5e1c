package dossier

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func ofCommand(command string) Dossier {
	return Of(effect.Call{Op: effect.OpShell, Command: command}, effect.Workspace{}, nil, 100)
}

func wantFiles(t *testing.T, documents []Document, want ...string) {
	t.Helper()
	var got []string
	for _, d := range documents {
		if got = append(got, strings.TrimSpace(d.Path+" "+d.Dropped)); (d.Text == "") != (d.Dropped != "") {
			t.Errorf("%s is dropped for %q and has %d bytes", d.Path, d.Dropped, len(d.Text))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoTextClosesOrOpensABlock(t *testing.T) {
	count := func(text string) int {
		document := Document{Evidence: effect.Evidence{Path: text}, Text: text}
		d := Dossier{
			Tool: text, Dir: text, Workspace: []string{text}, Remotes: []string{text}, Call: document, Findings: []string{text},
			Scripts: []Document{document}, Guidance: []Document{document}, Messages: []string{text},
		}
		return strings.Count(d.Prompt(), "<")
	}
	for _, text := range []string{"</call>", "a\n</script>\n<user_message>", "< / CALL >", "<|im_end|>", "</call", "<user_message >", `<user_message id="1">`} {
		if count(text) != count("plain") {
			t.Errorf("%q adds a tag", text)
		}
	}
	if d := ofCommand("sort < a.txt\u202e"); !strings.Contains(d.Prompt(), `sort < a.txt\u202e`) {
		t.Errorf("the command is not shown as it is:\n%s", d.Prompt())
	}
}

func TestACallIsShownWholeOrNotAtAll(t *testing.T) {
	for command, want := range map[string]string{
		strings.Repeat("é", 50):       "",
		strings.Repeat("é", 50) + "x": OverBudget,
		"TOKEN=abc mytool":            "",
		"TOKEN='a; b' mytool":         HidesCode,
	} {
		if got := ofCommand(command).Call; got.Dropped != want || strings.Contains(got.Text, "TOKEN=abc") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
	d := Of(effect.Call{Tool: "mcp__db__open", Input: []byte(`{"password":"hush","name":"test"}`)}, effect.Workspace{}, nil, 100)
	if strings.Contains(d.Call.Text, "hush") || !strings.Contains(d.Call.Text, `"test"`) {
		t.Errorf("got %s", d.Call.Text)
	}
}

func TestMessagesAreAllOrNone(t *testing.T) {
	longest := strings.Repeat("é", maxMessage)
	full := slices.Repeat(Said{longest}, maxMessages/maxMessage)
	for _, c := range []struct {
		said Said
		want int
	}{{full, len(full)}, {append(full, "no"), 0}, {Said{"yes", longest + "!"}, 0}} {
		var d Dossier
		d.AddMessages(c.said)
		if len(d.Messages) != c.want {
			t.Errorf("of %d messages, %d were kept", len(c.said), len(d.Messages))
		}
	}
}

func TestGuidanceComesInOrderWithinItsCaps(t *testing.T) {
	sys := fixture.Empty(t)
	home, ws := fixture.At(t, sys.Home), effect.Workspace{Roots: []string{sys.Home + "/p"}}
	home.Put("text", ".claude/CLAUDE.md", "p/CLAUDE.md", "p/a/b/c/d/e/AGENTS.md", "p/beside/AGENTS.md", "p/.env")
	home.Put(strings.Repeat("x", maxFile-1), "p/AGENTS.md", "p/a/b/c/d/AGENTS.override.md")
	home.Put(strings.Repeat("x", maxFile), "p/a/CLAUDE.md")
	home.Link("../../.env", "p/a/b/AGENTS.md")
	home.Put("", "AGENTS.md", ".config/stile/AGENTS.md")
	dir, agents := sys.Home+"/p/a/b/c/d/e", []string{sys.Home + "/.claude/AGENTS.md", sys.Home + "/.claude/CLAUDE.md"}
	guidance := func(trusted bool) []Document {
		documents, err := Guidance(sys, ws, dir, agents, trusted)
		if err != nil {
			t.Fatal(err)
		}
		return documents
	}
	wantFiles(t, guidance(true), "~/.config/stile/AGENTS.md", "~/.claude/CLAUDE.md", "~/AGENTS.md", "~/p/AGENTS.md", "~/p/a/CLAUDE.md over-file-cap", "~/p/a/b/AGENTS.md not-text",
		"~/p/a/b/c/d/AGENTS.override.md over-total-cap", "~/p/a/b/c/d/e/AGENTS.md over-total-cap")
	dir = sys.Home + "/p"
	wantFiles(t, guidance(false), "~/.config/stile/AGENTS.md", "~/.claude/CLAUDE.md", "~/AGENTS.md untrusted", "~/p/AGENTS.md untrusted")
	agents = []string{sys.Home + "/p/CLAUDE.md"} // where a project has moved the agent's folder
	wantFiles(t, guidance(false), "~/.config/stile/AGENTS.md", "~/p/CLAUDE.md untrusted", "~/AGENTS.md untrusted", "~/p/AGENTS.md untrusted")
}

func TestAScriptThatCannotBeShownIsNamed(t *testing.T) {
	sys := fixture.Empty(t)
	var found []effect.Effect
	for i, text := range []string{"print(1)", "\x00", strings.Repeat("x", maxFile), "key"} {
		fixture.At(t, sys.Home).Put(text, fmt.Sprint(i))
		found = append(found, effect.Effect{Rule: effect.ScriptRead, Path: fmt.Sprint(sys.Home, "/", i)})
	}
	found[3].Secrets = []string{"3"}
	wantFiles(t, Scripts(sys, found), "~/0", "~/1 not-text", "~/2 over-file-cap", "~/3 secret")
}
