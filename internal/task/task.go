// Package task finds the body of a project's task, as shell text.
package task

// Request names a task as a command line does.
type Request struct {
	Runner string // npm, pnpm, yarn, bun, make, just, mise, task, composer or deno
	Dir    string // absolute, with forward slashes
	File   string // the absolute task file given by a flag, or ""
	Name   string // "" for the default task
	// Args are passed on to the task. They may hold effect.Hole.
	Args []string
	// Vars are the NAME=value words of the command line.
	Vars map[string]string
}

// Step is one invocation of a shell.
type Step struct {
	Task string // the task it belongs to
	Dir  string
	// Script has the runner's own variables expanded, its environment set by
	// leading export lines, and the arguments where the runner would put them.
	Script string
}

// Body is everything that a task may run.
type Body struct {
	File    string
	Found   bool // the task exists
	Partial bool // something could not be understood or followed
	Steps   []Step
}

// Read finds the task that req names.
func Read(req Request, readFile func(path string) (text string, ok bool)) Body {
	return Body{Partial: true}
}
