package catalog

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Harmless is the want of an example that is allowed, and that the project's tests really run.
const Harmless = "harmless"

// Example is a command with the action or rule that must decide it.
type Example struct {
	File    string
	Line    int
	Want    string
	Command string
}

// Where returns the example's file and line.
func (e Example) Where() string { return fmt.Sprintf("%s:%d", e.File, e.Line) }

// Call returns the example as a call in dir. One of an MCP tool is written as the tool's name and its input.
func (e Example) Call(dir string) effect.Call {
	if tool, input, _ := strings.Cut(e.Command, " "); strings.HasPrefix(tool, "mcp__") {
		return effect.Call{Dir: dir, Tool: tool, Input: []byte(input)}
	}
	return effect.Call{Dir: dir, Tool: "Bash", Op: effect.OpShell, Command: e.Command, Shell: effect.Shell{"bash"}}
}

// Holds reports whether the example wants the decision's action, or a rule that gives that action.
func (e Example) Holds(d effect.Decision) bool {
	if e.Want == Harmless {
		return d.Action == effect.Allow
	}
	return d.Action.String() == e.Want || slices.ContainsFunc(d.Verdicts, func(v effect.Verdict) bool {
		return v.Action == d.Action && string(v.Rule) == e.Want
	})
}

func (e Example) check() error {
	isAction := new(effect.Action).UnmarshalText([]byte(e.Want)) == nil
	if e.Command == "" || !isAction && e.Want != Harmless && !effect.Rule(e.Want).BuiltIn() {
		return fmt.Errorf("%s: want an action or a rule, a colon and a command, not %q", e.Where(), e.Want)
	}
	return nil
}

// Examples returns the examples of the built-in files.
func Examples() []Example { return examplesOf(builtInFiles()) }

// ExamplesIn returns the well-formed examples of the catalog files in dir. [Check] reports what it leaves out.
func ExamplesIn(dir string) []Example {
	files, _ := readFiles(os.DirFS(paths.Native(dir)))
	return slices.DeleteFunc(examplesOf(files), func(e Example) bool { return e.check() != nil })
}

func examplesOf(files []*file) (examples []Example) {
	for _, f := range files {
		examples = f.top().appendExamples(examples)
	}
	return examples
}

func (s section) appendExamples(examples []Example) []Example {
	for child := range s.children() {
		if want, command, _ := strings.Cut(child.args, ": "); child.keyword == "example" {
			examples = append(examples, Example{s.file.name, child.line, want, command})
		}
		examples = child.appendExamples(examples)
	}
	return examples
}
