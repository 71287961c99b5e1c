// Package task finds the body of a project's task, as shell text.
//
// It reads package.json, deno.json, composer.json, makefiles, justfiles,
// Taskfiles and mise's configuration, and runs nothing. Where it cannot tell
// which of two ways a runner would go, a body holds the steps of both.
package task

import "slices"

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
	// Env holds the environment variables that the call itself sets. They
	// replace a task file's defaults, such as make's NAME ?= value.
	Env map[string]string
}

// Step is one invocation of a shell.
type Step struct {
	Task string // the task it belongs to
	Dir  string // may hold effect.Hole
	// Script has the runner's own variables expanded, its environment set by
	// leading export lines, and the arguments where the runner would put them.
	// It has an effect.Hole for whatever could not be expanded.
	Script string
}

// Body is everything that a task may run.
type Body struct {
	File    string
	Found   bool // the task exists
	Partial bool // something could not be understood or followed
	// Steps may be there though the task is not: loading a file can run commands.
	Steps []Step
}

// maxReadings bounds the conditions that are tried both ways.
const maxReadings = 24

// Read finds the task that req names.
//
// A condition that only the moment of running can settle is first taken to be
// false. The files are then read again for each such condition, taking it to
// be true, so that every branch is seen at least once.
func Read(req Request, readFile func(path string) (text string, ok bool)) Body {
	shared := &source{readFile: readFile, files: map[string]*string{}, fuel: maxFuel}
	var body Body
	var seen []string
	varied := 0
	assumptionSets := [][]string{nil}
	for i := 0; i < len(assumptionSets) && i < maxReadings; i++ {
		r := &reader{Request: req, source: shared, assumed: assumptionSets[i]}
		r.read()
		if i == 0 {
			body = r.body
		} else if body.merge(r.body) {
			varied++
		}
		for _, condition := range r.conditions {
			if !slices.Contains(seen, condition) {
				seen = append(seen, condition)
				assumptionSets = append(assumptionSets, append(slices.Clone(r.assumed), condition))
			}
		}
	}
	// Two conditions that each change the steps may do something else together.
	body.Partial = body.Partial || varied > 1 || len(assumptionSets) > maxReadings
	return body
}

// merge adds another reading of the same task, and reports whether it had new steps.
func (b *Body) merge(other Body) bool {
	b.Found, b.Partial = b.Found || other.Found, b.Partial || other.Partial
	had := len(b.Steps)
	for _, step := range other.Steps {
		if !slices.Contains(b.Steps[:had], step) {
			b.Steps = append(b.Steps, step)
		}
	}
	if len(b.Steps) > maxSteps {
		b.Steps, b.Partial = b.Steps[:maxSteps], true
	}
	return len(b.Steps) > had
}

func (r *reader) read() {
	switch r.Runner {
	case "npm", "pnpm", "yarn", "bun":
		r.readPackage()
	case "deno":
		r.readDeno()
	case "composer":
		r.readComposer()
	case "make":
		r.readMake()
	case "just":
		r.readJust()
	case "task":
		r.readTaskfile()
	case "mise":
		r.readMise()
	default:
		r.markPartial()
	}
}
