// Package task finds the body of a project's task, as shell text.
//
// It reads package.json, deno.json, composer.json, makefiles, justfiles,
// Taskfiles and mise's configuration, and runs nothing. Where it cannot tell
// which of two ways a runner would go, a body holds the steps of both.
package task

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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

// The bounds on one call of Read. Reaching any of them makes the body partial.
const (
	maxDepth    = 48      // of tasks, includes and expansions, together
	maxSteps    = 300     // in a body
	maxFileSize = 1 << 19 // bytes
	maxFuel     = 8 << 20 // bytes read or produced
	callFuel    = 64      // what any step of the work costs besides its bytes
)

// source is what the readings of one request share.
type source struct {
	readFile func(string) (string, bool)
	files    map[string]*string // nil for a file that cannot be read
	fuel     int
	deferred []string // the shell expansions that marks stand for
}

// reader is one reading of a request.
type reader struct {
	Request
	*source
	body       Body
	assumed    []string // the conditions taken to be true
	conditions []string // all that were met
	visited    []string
	depth      int
}

// markPartial records that something cannot be followed, and returns a hole for it.
func (r *reader) markPartial() string {
	r.body.Partial = true
	return effect.Hole
}

// assume settles, for this reading, a condition that cannot be worked out.
func (r *reader) assume(condition string) bool {
	if len(r.conditions) <= maxReadings && !slices.Contains(r.conditions, condition) {
		r.conditions = append(r.conditions, condition)
	}
	return slices.Contains(r.assumed, condition)
}

// spend reports whether there is fuel for text.
func (r *reader) spend(text string) bool {
	r.fuel -= len(text) + callFuel
	if r.fuel < 0 {
		r.markPartial()
	}
	return r.fuel >= 0
}

// enter goes one level deeper, if the bounds allow. A caller that gets in must leave.
func (r *reader) enter() bool {
	if r.depth == maxDepth || !r.spend("") {
		r.markPartial()
		return false
	}
	r.depth++
	return true
}

func (r *reader) leave() { r.depth-- }

// enterOnce is enter for work that is done once, however often it is asked for.
func (r *reader) enterOnce(work ...string) bool {
	key := strings.Join(work, "\n")
	if slices.Contains(r.visited, key) || !r.spend(key) || !r.enter() {
		return false
	}
	r.fuel -= len(r.visited)
	r.visited = append(r.visited, key)
	return true
}

// file returns a file's text, as if it had no byte order mark and no CRLF.
func (r *reader) file(name string) (string, bool) {
	text, cached := r.files[name]
	if !cached && known(name) {
		if content, ok := r.readFile(name); ok {
			text = new(strings.Map(unmark, strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")))
		}
		r.files[name] = text
	}
	switch {
	case text == nil:
		return "", false
	case len(*text) > maxFileSize || !r.spend(*text):
		r.markPartial()
		return "", true
	}
	return *text, true
}

// first returns the first of the named files that is in dir.
func (r *reader) first(dir string, names ...string) (file, text string, ok bool) {
	for _, name := range names {
		if text, ok := r.file(join(dir, name)); ok {
			return join(dir, name), text, true
		}
	}
	return "", "", false
}

// nearest returns the request's own file, or else the first of the named files
// that is in its directory or above.
func (r *reader) nearest(names ...string) (file, text string, ok bool) {
	if r.File != "" {
		return r.first(r.Dir, r.File)
	}
	for dir := range upward(r.Dir) {
		file, text, ok = r.first(dir, names...)
		if ok {
			break
		}
	}
	return file, text, ok
}

// upward yields dir and each folder above it.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) {
			parent := path.Dir(dir)
			if parent == dir || parent == "." {
				return
			}
			dir = parent
		}
	}
}

// join resolves name against dir. It returns a hole if the result cannot be known.
func join(dir, name string) string {
	switch {
	case !known(name) || strings.HasPrefix(name, "~"):
		return effect.Hole
	case path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/":
		return path.Clean(name)
	case !known(dir):
		return effect.Hole
	}
	return path.Join(dir, name)
}

// step adds shell text to the body, after the lines that set its environment.
func (r *reader) step(task, dir, exports, script string) {
	if strings.TrimSpace(script) == "" {
		return
	}
	script = r.render(exports + script)
	if len(r.body.Steps) == maxSteps || !r.spend(script) {
		r.markPartial()
		return
	}
	r.body.Partial = r.body.Partial || strings.Contains(dir+script, effect.Hole)
	r.body.Steps = append(r.body.Steps, Step{Task: strings.Map(unmark, task), Dir: dir, Script: script})
}

// scope holds a runner's variables. Each is worked out when it is first used,
// so the order of definitions does not matter. One that refers to itself gets
// the value of an outer scope.
type scope struct {
	outer    *scope
	names    []string
	values   map[string]func() string
	pending  []string
	exported []string
}

func (s *scope) inner() *scope { return &scope{outer: s, values: map[string]func() string{}} }

func (s *scope) define(name string, value func() string) {
	s.names, s.values[name] = append(s.names, name), value
}

func (s *scope) set(name, value string) { s.define(name, func() string { return value }) }

func (s *scope) lookup(name string) (string, bool) {
	for ; s != nil; s = s.outer {
		if work := s.values[name]; work != nil && !slices.Contains(s.pending, name) {
			s.pending = append(s.pending, name)
			value := work()
			s.pending = s.pending[:len(s.pending)-1]
			s.values[name] = func() string { return value }
			return value, true
		}
	}
	return "", false
}

// evaluate works out every variable of the scope, as runners do whatever the task.
func (s *scope) evaluate() {
	for _, name := range s.names {
		s.lookup(name)
	}
}

// exports returns the export lines of the scope and those around it.
func (s *scope) exports() string {
	if s == nil {
		return ""
	}
	lines := []string{s.outer.exports()}
	for _, name := range s.exported {
		value, _ := s.lookup(name)
		lines = append(lines, export(name, value))
	}
	return strings.Join(lines, "")
}
