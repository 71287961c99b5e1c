package task

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
