package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// recorder is a Backend with a small imaginary disk. It runs nothing.
type recorder struct {
	shell    *Shell
	commands []Command
	writes   []Command // each redirection, as an operator and a file
	// events are the programs, files and findings, each once.
	events []string
	notes  []string
	files  map[string]effect.Value
	// The disk has one symlink.
	link, target string
}

func newRecorder(sys paths.System) *recorder {
	h := &recorder{link: "/work/link", target: "/far/away", files: map[string]effect.Value{
		"/work/a.go": {}, "/work/b.go": {}, "/work/.hidden": {},
		"/work/lib.sh": effect.Literal("lib=$1; greet() { hello $lib; }; return; unreached\n"),
	}}
	h.shell = New(h, sys, &Budget{})
	return h
}

func linux() paths.System {
	return paths.System{OS: "linux", User: "me", Home: "/home/me", Temp: "/tmp"}
}

// follow analyses text as a script of its own, started in /work.
func follow(text string) *recorder { return followIn(effect.Bash, text) }

func followIn(dialect effect.Dialect, text string) *recorder {
	h := newRecorder(linux())
	h.shell.Run(Script{Command: Command{Site: Site{Dir: "/work"}}, Text: effect.Literal(text), Dialect: dialect, OwnProcess: true})
	if h.shell.budget.Spent() {
		h.record("!unknown.limit")
	}
	return h
}

func (h *recorder) record(event string) { h.events = union(h.events, []string{event}) }

// spelled shows a word with # for a hole that holds a name or a number, and … for any other.
func spelled(v effect.Value) string {
	text := v.String()
	if v.OnlyNamesOrNumbers() {
		text = strings.ReplaceAll(v.Text, effect.Hole, "#")
	}
	if text == "" || strings.ContainsAny(text, " \n\t") {
		return "'" + text + "'"
	}
	return text
}

func line(cmd Command) string {
	var words []string
	for _, word := range cmd.Words {
		words = append(words, spelled(word))
	}
	if cmd.Dir != "/work" {
		words = append(words, "@"+cmp.Or(cmd.Dir, "?"))
	}
	return strings.Join(words, " ")
}

func (h *recorder) Run(cmd Command) Result {
	h.commands = append(h.commands, cmd)
	switch name := cmd.Words[0].Text; {
	case name == "sh" && len(cmd.Words) > 2:
		text := cmd.Words[2]
		cmd.Words = cmd.Words[3:]
		return Result{Output: h.shell.Run(Script{Command: cmd, Text: text, OwnProcess: true})}
	case name == "cat" && cmd.Stdin != nil:
		return Result{Output: *cmd.Stdin}
	case name == "stdin" && cmd.Stdin != nil:
		cmd.Words = append(cmd.Words, *cmd.Stdin)
	case name == "maybe":
		return Result{}
	case name == "output":
		return Result{Output: effect.Opaque(effect.FromOutput)}
	case name == "count":
		return Result{Output: anyNumber()}
	case name == "listing":
		return Result{Output: effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: &effect.Listing{Roots: []string{cmd.Dir}}}}
	case name == "prove":
		return Result{Facts: []string{"proved"}}
	}
	h.record(line(cmd))
	return Result{Output: effect.Opaque(effect.FromOutput)}
}

func (h *recorder) NoteBuiltin(cmd Command) { h.notes = append(h.notes, line(cmd)) }

func (h *recorder) Report(_ Site, finding effect.Effect) { h.record("!" + string(finding.Rule)) }

func (h *recorder) Load(_ Command, text effect.Value, run func(effect.Value)) { run(text) }

func (h *recorder) ZshStartup() string { return h.files["/home/me/.zshrc"].Text }

func (h *recorder) List(Site, effect.Value) {}

func (h *recorder) Read(at Site, name effect.Value) effect.Value {
	if content, _ := at.Stream(name.Text); content != nil {
		return *content
	}
	file := h.shell.sys.Abs(at.Dir, name.Text)
	h.record("<" + spelled(name.With(file)))
	return cmp.Or(h.files[file], effect.Opaque(effect.FromOutput))
}

func (h *recorder) Write(at Site, name effect.Value, appends bool) func(effect.Value) {
	file, arrow := h.shell.sys.Abs(at.Dir, name.Text), ">"
	if appends {
		arrow = ">>"
	}
	if file != "/dev/null" {
		h.writes = append(h.writes, Command{Site: at, Words: []effect.Value{effect.Literal(arrow), name}})
		h.record(arrow + spelled(name.With(file)))
	}
	return func(text effect.Value) { h.files[file] = text }
}

func (h *recorder) Glob(at Site, pattern string, options GlobOptions) []effect.Value {
	var names []effect.Value
	for _, name := range []string{".hidden", "a.go", "b.go"} {
		if ok, _ := path.Match(pattern, name); ok && at.Dir == "/work" && (name[0] != '.' || options.Hidden) {
			names = append(names, effect.Literal(name))
		}
	}
	return names
}

func (h *recorder) ResolveDir(dir string) (string, bool) {
	resolved, _ := h.shell.sys.Resolve(dir, func(p string) (string, bool) { return h.target, p == h.link })
	return resolved, slices.Contains([]string{"/work", "/work/src", "/far/away"}, resolved)
}

// table maps a text to its events, in any order and parted by " | ". An event is
// a program with its words and, away from /work, its @directory; a <file or
// >file; or a !rule.
type table map[string]string

func (cases table) check(t *testing.T) {
	t.Helper()
	cases.checkIn(t, effect.Bash)
}

func (cases table) checkIn(t *testing.T, dialect effect.Dialect) {
	t.Helper()
	for text, events := range cases {
		got, want := slices.Sorted(slices.Values(followIn(dialect, text).events)), strings.Split(events, " | ")
		slices.Sort(want)
		if strings.Join(got, " | ") != strings.Join(want, " | ") {
			t.Errorf("%s\n got: %s\nwant: %s", text, strings.Join(got, " | "), events)
		}
	}
}

// numbered repeats a format for the numbers from 1 to n.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}
