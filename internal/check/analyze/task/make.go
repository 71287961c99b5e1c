package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// makefile is what GNU make knows after reading its files.
type makefile struct {
	*reader
	variables map[string]variable
	exported  map[string]bool // false after unexport
	exportAll bool
	rules     map[string][]*rule // by target
	patterns  []*rule
	specific  []specificAssignment
	files     []string // read or asked for
	unnamed   bool     // a rule's target could not be worked out

	// locals are the variables of a target, a call or a loop. They hide the others.
	locals    map[string]variable
	expanding []string
	task      string // what $(shell) is run for
	guessed   bool   // an expansion depended on which files exist
}

type rule struct {
	targets       []string
	pattern       string // of a static pattern rule
	prerequisites []string
	orderOnly     []string
	recipe        []string
	doubleColon   bool
}

// specificAssignment holds for a target or pattern, and for its prerequisites.
type specificAssignment struct {
	target string
	assignment
}

func (r *reader) readMake() {
	m := &makefile{reader: r, exported: map[string]bool{}, rules: map[string][]*rule{}, task: "$(shell)"}
	m.setDefaults()
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		if a, ok := parseAssignment(name + "=" + r.Vars[name]); ok {
			a.override, a.export = true, true
			m.assign(m.variables, a)
		} else {
			r.markPartial()
		}
	}
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if r.File != "" {
		names = []string{r.File}
	}
	file, text, ok := r.first(r.Dir, names...)
	if !ok {
		return
	}
	r.body.File = file
	m.load(strings.TrimPrefix(file, r.Dir+"/"), text)
	// Make brings its own files up to date first.
	for _, name := range m.files {
		if len(m.rules[name]) > 0 {
			m.build(name, nil, nil)
		}
	}
	goal := path.Clean(cmp.Or(r.Name, strings.TrimSpace(m.value(".DEFAULT_GOAL"))))
	m.build(goal, nil, nil)
	recipes, others := m.rulesFor(goal, nil)
	r.body.Found = len(recipes)+len(others) > 0
}

// appliedRule is a rule applied to a target.
type appliedRule struct {
	*rule
	stem string
}

// filled returns names with the stem in place of each %.
func (u appliedRule) filled(target string, names []string) []string {
	if u.stem == "" {
		return names
	}
	filled := make([]string, len(names))
	for i, name := range names {
		filled[i] = strings.Replace(name, "%", u.stem, 1)
		// A pattern with no slash is matched against the last component alone.
		if u.pattern == "" && !strings.Contains(u.targets[0], "/") && strings.Contains(name, "%") {
			filled[i] = path.Join(path.Dir(target), filled[i])
		}
	}
	return filled
}

// rulesFor returns the rules whose recipe may make target, and those that only
// add prerequisites. Which pattern rule applies depends on the disk, so all do.
func (m *makefile) rulesFor(target string, chain []*rule) (recipes, others []appliedRule) {
	for _, r := range m.rules[target] {
		stem, _ := matchStem(r.pattern, target)
		switch {
		case len(r.recipe) == 0:
			others = append(others, appliedRule{r, stem})
		case r.doubleColon:
			recipes = append(recipes, appliedRule{r, stem})
		default: // the last recipe wins
			for _, earlier := range recipes {
				others = append(others, appliedRule{&rule{targets: earlier.targets, prerequisites: earlier.prerequisites}, earlier.stem})
			}
			recipes = []appliedRule{{r, stem}}
		}
	}
	if len(recipes) > 0 || m.isPhony(target) {
		return recipes, others
	}
	for _, r := range m.patterns {
		name := target
		if !strings.Contains(r.targets[0], "/") {
			name = path.Base(target)
		}
		if stem, ok := matchStem(r.targets[0], name); m.spend("") && ok && stem != "" && len(r.recipe) > 0 && !slices.Contains(chain, r) {
			recipes = append(recipes, appliedRule{r, stem})
		}
	}
	if len(recipes)+len(others) == 0 {
		for _, r := range m.rules[".DEFAULT"] {
			recipes = append(recipes, appliedRule{rule: r})
		}
	}
	return recipes, others
}

func (m *makefile) isPhony(target string) bool {
	return slices.ContainsFunc(m.rules[".PHONY"], func(r *rule) bool { return slices.Contains(r.prerequisites, target) })
}

// matchStem matches name against a pattern with at most one %.
func matchStem(pattern, name string) (stem string, ok bool) {
	prefix, suffix, hasStem := strings.Cut(pattern, "%")
	if !hasStem {
		return "", pattern == name
	}
	rest, starts := strings.CutPrefix(name, prefix)
	stem, ends := strings.CutSuffix(rest, suffix)
	return stem, starts && ends
}

// build adds the steps of a target's prerequisites and then its own. The chain
// holds the pattern rules on the way here, which make does not use twice.
func (m *makefile) build(target string, inherited map[string]variable, chain []*rule) {
	if !known(target) || strings.Contains(target, "$") {
		m.markPartial()
		return
	}
	if !m.enterOnce(target) {
		return
	}
	defer m.leave()
	locals := m.localsOf(target, inherited)
	recipes, others := m.rulesFor(target, chain)
	if m.unnamed && len(recipes) == 0 && !m.isPhony(target) {
		m.markPartial()
	}
	for _, u := range slices.Concat(recipes, others) {
		for _, prerequisite := range u.filled(target, slices.Concat(u.prerequisites, u.orderOnly)) {
			for _, name := range m.targetsMatching(prerequisite) {
				m.build(name, locals, append(slices.Clip(chain), u.rule))
			}
		}
	}
	for _, u := range recipes {
		prerequisites := u.filled(target, u.prerequisites)
		for _, other := range others {
			prerequisites = slices.Concat(prerequisites, other.filled(target, other.prerequisites))
		}
		m.locals, m.task = withAutomatic(locals, target, u, prerequisites), target
		m.runRecipe(u.recipe)
	}
}

// targetsMatching returns a prerequisite, and the targets that it covers if it is a glob.
func (m *makefile) targetsMatching(name string) []string {
	names := []string{name}
	if strings.ContainsAny(name, "*?[") {
		for _, target := range slices.Sorted(maps.Keys(m.rules)) {
			if ok, _ := path.Match(name, target); m.spend("") && ok && target[0] != '.' && !m.isPhony(target) {
				names = append(names, target)
			}
		}
	}
	return names
}

func (m *makefile) localsOf(target string, inherited map[string]variable) map[string]variable {
	m.locals, m.task = maps.Collect(maps.All(inherited)), target
	for _, s := range m.specific {
		if _, ok := matchStem(s.target, target); m.spend("") && ok {
			m.assign(m.locals, s.assignment)
		}
	}
	return m.locals
}

func withAutomatic(locals map[string]variable, target string, u appliedRule, prerequisites []string) map[string]variable {
	locals = maps.Clone(locals)
	all := strings.Join(prerequisites, " ")
	first, _, _ := strings.Cut(all, " ")
	stem := strings.TrimSuffix(target, path.Ext(target))
	if u.stem != "" {
		stem = u.filled(target, []string{"%"})[0]
	}
	orderOnly := strings.Join(u.filled(target, u.orderOnly), " ")
	for name, text := range map[string]string{"@": target, "<": first, "^": all, "+": all, "?": all, "*": stem, "|": orderOnly} {
		locals[name] = variable{text: text, builtIn: true}
		locals[name+"D"] = variable{text: eachWord(text, path.Dir), builtIn: true}
		locals[name+"F"] = variable{text: eachWord(text, path.Base), builtIn: true}
	}
	return locals
}

func (m *makefile) runRecipe(recipe []string) {
	var commands []string
	for _, line := range recipe {
		// A variable may hold several lines.
		for _, command := range logicalLines(m.expand(line)) {
			commands = append(commands, strings.TrimLeft(command, "@-+ \t"))
		}
	}
	if len(m.rules[".ONESHELL"]) > 0 {
		commands = []string{strings.Join(commands, "\n")}
	}
	shell, exports := m.shell(), m.exports()
	for _, command := range commands {
		m.step(m.task, m.Dir, exports, viaArgument(shell, command))
	}
}

func (m *makefile) shell() []string { return strings.Fields(m.expand("$(SHELL) $(.SHELLFLAGS)")) }

func (m *makefile) exports() string {
	all := m.exportAll || len(m.rules[".EXPORT_ALL_VARIABLES"]) > 0
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.variables)), maps.Keys(m.locals))
	m.fuel -= callFuel * len(names)
	slices.Sort(names)
	var lines strings.Builder
	for _, name := range slices.Compact(names) {
		v, _ := m.lookup(name)
		exported, said := m.exported[name]
		// A variable that came from the environment goes back to it, changed or not.
		_, inherited := m.Env[name]
		if !v.builtIn && name != "SHELL" && (v.exported || exported || !said && (all || inherited || name == "PATH")) {
			lines.WriteString(export(name, m.value(name)))
		}
	}
	return lines.String()
}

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
