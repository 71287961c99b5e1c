package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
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
