package task

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

const project = "/p"

// example is a project's files, with command lines and the bodies they must give.
// The commands in it are only ever text.
//
// A command line is a runner, a task and its arguments. Among them NAME=value is
// a variable, $NAME=value is in the environment, and @dir is where it is run.
// A body is its steps, with their folders where those are not the project's,
// then "?" if it is partial and "!" if the task is not found. § is a hole.
type example struct {
	name  string
	files map[string]string
	want  map[string]string
}

func request(line string) Request {
	words := strings.Fields(strings.ReplaceAll(line, "§", effect.Hole))
	req := Request{Dir: project, Vars: map[string]string{}, Env: map[string]string{}}
	var plain []string
	for _, word := range words {
		word = strings.ReplaceAll(word, "␣", " ")
		switch name, value, assigns := strings.Cut(word, "="); {
		case word[0] == '@':
			req.Dir += "/" + word[1:]
		case assigns && word[0] == '$':
			req.Env[name[1:]] = value
		case assigns && word[0] != '-':
			req.Vars[name] = value
		default:
			plain = append(plain, word)
		}
	}
	if len(plain) > 0 {
		req.Runner, req.Name, req.Args = plain[0], tokens(plain).at(1), plain[min(2, len(plain)):]
	}
	return req
}

func disk(files map[string]string, change func(string) string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		text, ok := files[strings.TrimPrefix(name, project+"/")]
		return change(text), ok
	}
}

func asIs(text string) string { return text }

func fromWindows(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func summary(body Body) string {
	var parts []string
	for _, step := range body.Steps {
		if step.Dir != project {
			step.Script = "[" + step.Dir + "] " + step.Script
		}
		parts = append(parts, step.Script)
	}
	if body.Partial {
		parts = append(parts, "?")
	}
	if !body.Found {
		parts = append(parts, "!")
	}
	return strings.ReplaceAll(strings.Join(parts, " ¶ "), effect.Hole, "§")
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for line, want := range e.want {
				got := summary(Read(request(line), disk(e.files, asIs)))
				if got != want {
					t.Errorf("%s\n got: %q\nwant: %q", line, got, want)
				}
				if other := summary(Read(request(line), disk(e.files, fromWindows))); other != got {
					t.Errorf("%s\nwith BOM and CRLF: %q\n          without: %q", line, other, got)
				}
			}
		})
	}
}

func TestBounds(t *testing.T) {
	doubling := func(first, next string) string {
		var text strings.Builder
		text.WriteString(first)
		for i := 1; i <= 40; i++ {
			fmt.Fprintf(&text, next, i, i-1)
		}
		return text.String()
	}
	for name, c := range map[string]struct{ line, file, text string }{
		"recursive variables": {"make t", "Makefile", doubling("t:\n\t$(v40)\nv0 = x\n", "v%d = $(v%[2]d) $(v%[2]d)\n")},
		"simple variables":    {"make t", "Makefile", doubling("t:\n\t$(v40)\nv0 := x\n", "v%d := $(v%[2]d)$(v%[2]d)\n")},
		"endless call":        {"make t", "Makefile", "f = $(call f)$(call f)\nt:\n\t$(f)"},
		"endless include":     {"make t", "Makefile", "include Makefile Makefile\nt:\n\tx"},
		"many steps":          {"make t", "Makefile", "t:" + strings.Repeat("\n\tx", maxSteps+1)},
		"many conditions":     {"make t", "Makefile", doubling("t:\n\tx\n", "ifdef A%d_%d\nendif\n")},
		"huge file":           {"npm t", "package.json", `{"scripts":{"t":"x"}}` + strings.Repeat(" ", maxFileSize)},
		"just variables":      {"just t", "justfile", doubling("t:\n {{v40}}\nv0 := 'x'\n", "v%d := v%[2]d + v%[2]d\n")},
		"just arguments":      {"just t a", "justfile", "t a: (t (a + 'x')) (t (a + 'y'))\n x"},
		"Task calls":          {"task t", "Taskfile.yml", "tasks:\n t:\n  - {task: t, vars: {A: '{{.A}}x'}}\n  - {task: t, vars: {A: '{{.A}}y'}}"},
		"YAML brackets":       {"task t", "Taskfile.yml", strings.Repeat("[", 100_000)},
		"JSON brackets":       {"deno t", "deno.json", strings.Repeat("[", 100_000)},
		"TOML brackets":       {"mise t", "mise.toml", "a = " + strings.Repeat("[", 100_000)},
	} {
		t.Run(name, func(t *testing.T) {
			if body := Read(request(c.line), disk(map[string]string{c.file: c.text}, asIs)); !body.Partial || len(body.Steps) > maxSteps {
				t.Errorf("Partial = %t with %d steps", body.Partial, len(body.Steps))
			}
		})
	}
}

func TestStepsNameTheirTaskAndFile(t *testing.T) {
	body := Read(request("make all"), disk(map[string]string{"Makefile": "all: lint\n\tb\nlint:\n\ta"}, asIs))
	if want := []Step{{"lint", project, "a"}, {"all", project, "b"}}; body.File != "/p/Makefile" || !slices.Equal(body.Steps, want) {
		t.Errorf("got %+v", body)
	}
}

func TestFileFromAFlag(t *testing.T) {
	files := map[string]string{"Makefile": "t:\n\twrong", "ci/other.mk": "t:\n\tright"}
	if got := summary(Read(Request{Runner: "make", Dir: project, File: "/p/ci/other.mk", Name: "t"}, disk(files, asIs))); got != "right" {
		t.Errorf("got %q", got)
	}
}

func TestPurpose(t *testing.T) {
	for want, names := range map[Purpose]string{
		Routine: "test test:ci prebuild build:release lint-migrations typeCheck dev build:prod",
		Risky:   "deploy db:reset release build-and-release test:publish:npm migrateUp",
		Other:   "clean setup start:prod contest",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := PurposeOf(name); got != want {
				t.Errorf("PurposeOf(%q) = %d, want %d", name, got, want)
			}
		}
	}
}

func BenchmarkMake(b *testing.B) {
	read := disk(plainMakefiles[0].files, asIs)
	for b.Loop() {
		Read(request("make"), read)
	}
}
