package task

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

type variable struct {
	text      string
	recursive bool // expanded at each use
	override  bool // set on the command line or by override
	exported  bool
	builtIn   bool
	guessed   bool // see makefile.guessed
}

type assignment struct {
	name, operator, value    string
	override, export, define bool
}

func (m *makefile) setDefaults() {
	recursion := []string{"make"} // a make that it starts gets the command line's variables too
	for _, name := range slices.Sorted(maps.Keys(m.Vars)) {
		recursion = append(recursion, quote(name+"="+m.Vars[name]))
	}
	m.variables = map[string]variable{}
	defaults := map[string]string{"CC": "cc", "CXX": "g++", "CPP": "cc -E", "AR": "ar", "ARFLAGS": "rv", "AS": "as", "LD": "ld", "RM": "rm -f"}
	maps.Copy(defaults, m.Env)
	maps.Copy(defaults, map[string]string{
		"MAKE": strings.Join(recursion, " "), "MAKECMDGOALS": m.Name, "MAKEFLAGS": "", "MFLAGS": "", "CURDIR": m.Dir, "PWD": m.Dir,
		"SHELL": "/bin/sh", ".SHELLFLAGS": "-c", ".DEFAULT_GOAL": "",
	})
	for name, text := range defaults {
		_, inherited := m.Env[name]
		m.variables[name] = variable{text: text, builtIn: true, recursive: inherited && name != "MAKE"}
	}
}

// parseAssignment reads NAME = value in any flavour, or the first line of a define.
func parseAssignment(line string) (a assignment, ok bool) {
	for {
		word, rest := cutWord(line)
		if !slices.Contains([]string{"export", "override", "private", "define"}, word) || rest == "" || strings.IndexAny(rest, "=:+?!") == 0 {
			break
		}
		a.export, a.override, a.define = a.export || word == "export", a.override || word == "override", a.define || word == "define"
		line = rest
	}
	i := indexOutside(line, "=")
	if i < 0 {
		a.name, a.operator = line, "="
		return a, a.define
	}
	a.name = strings.TrimRight(line[:i], ":+?!")
	a.operator, a.value = line[len(a.name):i+1], strings.TrimLeft(line[i+1:], " \t")
	a.name = strings.TrimSpace(a.name)
	return a, indexOutside(a.name, ": \t") < 0
}

// assign carries out an assignment in the globals or in a target's variables.
func (m *makefile) assign(table map[string]variable, a assignment) {
	name := strings.TrimSpace(m.expand(a.name))
	if !known(name) {
		m.markPartial()
	}
	old, defined := m.lookup(name)
	m.guessed = false
	v := variable{text: a.value, recursive: true}
	switch {
	case a.operator == "?=" && defined:
		v = old
	case a.operator == "+=" && defined && !old.recursive:
		v = variable{text: old.text + " " + m.expand(a.value), guessed: old.guessed}
	case a.operator == "+=" && old.text != "":
		v.text = old.text + " " + a.value
	case a.operator != "=" && a.operator != "+=" && a.operator != "?=":
		v = variable{text: m.immediate(a)}
	}
	if old.override && !a.override || !m.spend(v.text) {
		return
	}
	v.override, v.exported, v.guessed = a.override, a.export || old.exported, v.guessed || m.guessed
	table[name] = v
}

// immediate works out the value of := or !=.
func (m *makefile) immediate(a assignment) string {
	if a.operator == "!=" {
		return m.shellOutput(m.expand(a.value))
	}
	return m.expand(a.value)
}

func (m *makefile) shellOutput(command string) string {
	return m.output(m.task, m.Dir, viaArgument(m.shell(), command))
}

func (m *makefile) lookup(name string) (variable, bool) {
	if v, ok := m.locals[name]; ok {
		return v, true
	}
	v, ok := m.variables[name]
	return v, ok
}

// value expands a variable. One that no file sets comes from the environment.
func (m *makefile) value(name string) string {
	v, ok := m.lookup(name)
	switch {
	case !known(name):
		return effect.Hole
	case !ok && syntax.ValidName(name):
		return m.environment(name)
	case !v.recursive:
		m.guessed = m.guessed || v.guessed
		return v.text
	case slices.Contains(m.expanding, name):
		return m.environment(name)
	}
	m.expanding = append(m.expanding, name)
	defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
	return m.expand(v.text)
}

// referenceSize measures the reference that text starts with.
func referenceSize(text string) int {
	if len(text) < 2 || text[1] != '(' && text[1] != '{' {
		return min(2, len(text))
	}
	closer, depth := ")}"[strings.IndexByte("({", text[1])], 0
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case text[1]:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (m *makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if !m.enter() {
		return effect.Hole
	}
	defer m.leave()
	var expanded strings.Builder
	for {
		i := strings.IndexByte(text, '$')
		if i < 0 {
			return expanded.String() + text
		}
		end := i + referenceSize(text[i:])
		value := m.reference(text[i+1 : end])
		if !m.spend(value) {
			return effect.Hole
		}
		expanded.WriteString(text[:i] + value)
		text = text[end:]
	}
}

// reference expands what follows a dollar sign.
func (m *makefile) reference(text string) string {
	if text == "$" {
		return text
	}
	if len(text) < 2 {
		return m.value(text)
	}
	inner := text[1 : len(text)-1]
	if i := indexOutside(inner, " \t\n"); i > 0 && indexOutside(inner[:i], ":") < 0 {
		return m.function(inner[:i], strings.TrimLeft(inner[i:], " \t\n"))
	}
	name, change, _ := cutOutside(inner, ":")
	from, to, substitutes := cutOutside(change, "=")
	if !substitutes {
		return m.value(m.expand(inner))
	}
	from, to = m.expand(from), m.expand(to)
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.textFunction("patsubst", []string{from, to, m.value(m.expand(name))})
}
