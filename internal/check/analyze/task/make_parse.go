package task

import (
	"path"
	"slices"
	"strings"
)

// makeParser reads the lines of one file, or of one $(eval).
type makeParser struct {
	*makefile
	lines    []string
	branches []branch
	current  []*rule // the rules that recipe lines belong to
	inRule   bool
}

// branch is an open conditional.
type branch struct{ active, taken bool }

// load reads a makefile, given its name as make would list it.
func (m *makefile) load(name, text string) {
	m.files = append(m.files, name)
	list := strings.TrimSpace(m.variables["MAKEFILE_LIST"].text + " " + name)
	m.variables["MAKEFILE_LIST"] = variable{text: list, builtIn: true}
	if m.spend(list) {
		m.parse(text)
	}
}

func (m *makefile) parse(text string) {
	if !m.enter() {
		return
	}
	defer m.leave()
	p := makeParser{makefile: m, lines: logicalLines(text)}
	for len(p.lines) > 0 && m.spend("") {
		p.line(p.next())
	}
	if len(p.branches) > 0 { // make would not take this file, so it has been misread
		m.markPartial()
	}
}

// logicalLines splits text at the newlines that no backslash escapes.
func logicalLines(text string) (lines []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			lines, start = append(lines, text[start:i]), i+1
		}
	}
	return append(lines, text[start:])
}

// joined removes the continuations of a line that is not part of a recipe.
func joined(line string) string {
	pieces := strings.Split(line, "\\\n")
	for i := 1; i < len(pieces); i++ {
		pieces[i-1], pieces[i] = strings.TrimRight(pieces[i-1], " \t"), strings.TrimLeft(pieces[i], " \t")
	}
	return strings.Join(pieces, " ")
}

// indexOutside finds the first of chars that is neither escaped nor in a reference.
func indexOutside(text, chars string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '$':
			i += referenceSize(text[i:]) - 1
		case strings.IndexByte(chars, text[i]) >= 0:
			return i
		}
	}
	return -1
}

func cutOutside(text, chars string) (before, after string, found bool) {
	if i := indexOutside(text, chars); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, "", false
}

func withoutComment(line string) string {
	line, _, _ = cutOutside(line, "#")
	return strings.ReplaceAll(strings.TrimLeft(joined(line), " \t"), `\#`, "#")
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], " \t")
	}
	return text, ""
}

func (p *makeParser) next() string {
	line := p.lines[0]
	p.lines = p.lines[1:]
	return line
}

func (p *makeParser) active() bool {
	return len(p.branches) == 0 || p.branches[len(p.branches)-1].active
}

func (p *makeParser) line(raw string) {
	prefix := (p.variables[".RECIPEPREFIX"].text + "\t")[:1]
	if command, ok := strings.CutPrefix(raw, prefix); ok && p.inRule {
		p.addCommand(strings.ReplaceAll(command, "\\\n"+prefix, "\\\n"))
		return
	}
	line := withoutComment(raw)
	a, assigns := parseAssignment(line)
	if a.define {
		a.value = p.definition()
	}
	word, rest := cutWord(line)
	switch {
	case word == "", !assigns && p.conditional(word, rest), !p.active():
	case assigns:
		p.inRule = false
		p.assign(p.variables, a)
	default:
		p.inRule = false
		if !p.directive(word, rest) {
			p.rule(raw)
		}
	}
}

func (p *makeParser) addCommand(command string) {
	if p.active() {
		for _, r := range p.current {
			r.recipe = append(r.recipe, command)
		}
	}
}

// definition takes the lines up to the matching endef.
func (p *makeParser) definition() string {
	var lines []string
	for depth := 0; len(p.lines) > 0; {
		line := p.next()
		switch word, _ := cutWord(withoutComment(line)); {
		case word == "define":
			depth++
		case word == "endef" && depth == 0:
			return strings.Join(lines, "\n")
		case word == "endef":
			depth--
		}
		lines = append(lines, joined(line))
	}
	return p.markPartial()
}

func (p *makeParser) directive(word, rest string) bool {
	switch word {
	case "include", "-include", "sinclude":
		for name := range strings.FieldsSeq(p.expand(rest)) {
			p.include(name, word != "include")
		}
	case "export", "unexport":
		if strings.TrimSpace(rest) == "" {
			p.exportAll = word == "export"
		}
		for name := range strings.FieldsSeq(p.expand(rest)) {
			p.exported[name] = word == "export"
		}
	case "undefine":
		p.assign(p.variables, assignment{name: rest, operator: "="})
	case "vpath":
	default:
		return false
	}
	return true
}

func (m *makefile) include(name string, optional bool) {
	text, ok := m.file(join(m.Dir, name))
	switch {
	case ok && strings.HasPrefix(path.Base(name), ".env"):
		m.markPartial() // its values would end up in reasons and in the audit journal
	case ok:
		m.load(name, text)
	default:
		m.files = append(m.files, name)
		// A list of dependencies that a compiler writes holds no recipes.
		glob := strings.ContainsAny(name, "*?[") && path.Ext(name) != ".d"
		if !optional || glob || !known(name) {
			m.markPartial()
		}
	}
}

// conditional follows a line that opens, switches or closes a conditional.
func (p *makeParser) conditional(word, rest string) bool {
	last := len(p.branches) - 1
	switch {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		outer := p.active()
		holds := outer && p.holds(word, rest)
		p.branches = append(p.branches, branch{active: holds, taken: holds || !outer})
	case word == "else" && last >= 0:
		b := &p.branches[last]
		b.active = !b.taken && (strings.TrimSpace(rest) == "" || p.holds(cutWord(rest)))
		b.taken = b.taken || b.active
	case word == "endif" && last >= 0:
		p.branches = p.branches[:last]
	default:
		return false
	}
	return true
}

func (p *makeParser) holds(test, arguments string) bool {
	p.guessed = false
	if test == "ifdef" || test == "ifndef" {
		name := strings.TrimSpace(p.expand(arguments))
		if v, ok := p.lookup(name); ok && v.recursive {
			return (v.text != "") == (test == "ifdef")
		}
		return p.equal(p.value(name), "") == (test == "ifndef")
	}
	arguments = strings.TrimSpace(arguments)
	var sides []string
	if inner, ok := strings.CutPrefix(arguments, "("); ok {
		sides = splitArguments(strings.TrimSuffix(inner, ")"), 2)
		if len(sides) == 2 {
			sides = []string{strings.TrimRight(sides[0], " \t"), strings.TrimLeft(sides[1], " \t")}
		}
	} else {
		for len(arguments) > 1 && (arguments[0] == '"' || arguments[0] == '\'') {
			side, rest, _ := strings.Cut(arguments[1:], arguments[:1])
			sides, arguments = append(sides, side), strings.TrimSpace(rest)
		}
	}
	if len(sides) != 2 {
		p.markPartial()
		return p.assume(test + arguments)
	}
	return p.equal(p.expand(sides[0]), p.expand(sides[1])) == (test == "ifeq")
}

// equal compares two expansions. If it cannot, a value is first taken to be empty.
func (m *makefile) equal(a, b string) bool {
	switch {
	case known(a+b) && !m.guessed:
		return a == b
	case a == "" || b == "":
		return !m.assume(a + b + " is set")
	}
	return m.assume(a + " is " + b)
}

func (p *makeParser) rule(raw string) {
	head, command, hasCommand := raw, "", false
	if i := indexOutside(raw, ";#"); i >= 0 && raw[i] == ';' {
		head, command, hasCommand = raw[:i], raw[i+1:], true
	}
	head = withoutComment(head)
	if indexOutside(head, ":") < 0 {
		// A line of functions, which may also spell a rule.
		head = p.expand(head)
		if strings.TrimSpace(head) == "" {
			return
		}
		head = strings.ReplaceAll(head, "$", "$$")
	}
	left, right, ok := cutOutside(head, ":")
	if !ok {
		p.markPartial()
		return
	}
	r := rule{targets: targetNames(p.expand(strings.TrimSuffix(left, "&")))}
	right, r.doubleColon = strings.CutPrefix(right, ":")
	if a, ok := parseAssignment(right); ok {
		if hasCommand {
			a.value += ";" + command
		}
		p.addSpecific(r.targets, a)
		return
	}
	right = p.expand(right)
	if pattern, rest, static := strings.Cut(right, ":"); static {
		r.pattern, right = strings.TrimSpace(pattern), rest
	}
	normal, orderOnly, _ := strings.Cut(right, "|")
	r.prerequisites, r.orderOnly = targetNames(normal), targetNames(orderOnly)
	p.addRule(r)
	if hasCommand {
		p.addCommand(command)
	}
}

func targetNames(text string) []string {
	names := strings.Fields(strings.ReplaceAll(text, `\:`, ":"))
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	return names
}

func (p *makeParser) addSpecific(targets []string, a assignment) {
	if a.operator != "=" && a.operator != "+=" && a.operator != "?=" {
		a.value, a.operator = strings.ReplaceAll(p.immediate(a), "$", "$$"), ":="
	}
	for _, target := range targets {
		p.specific = append(p.specific, specificAssignment{target, a})
	}
}

func (p *makeParser) addRule(written rule) {
	p.current, p.inRule = nil, true
	for _, target := range written.targets {
		r := written
		r.targets = []string{target}
		if from, to, ok := suffixRule(target); ok && len(r.prerequisites) == 0 {
			r.targets, r.prerequisites = []string{"%" + to}, []string{"%" + from}
		}
		p.current = append(p.current, &r)
		switch {
		case !known(target):
			p.unnamed = true
		case strings.Contains(r.targets[0], "%"):
			p.patterns = append(p.patterns, &r)
		default:
			p.rules[target] = append(p.rules[target], &r)
			if p.variables[".DEFAULT_GOAL"].text == "" && (target[0] != '.' || strings.Contains(target, "/")) {
				p.variables[".DEFAULT_GOAL"] = variable{text: target}
			}
		}
	}
}

// suffixRule reads an old-style pattern rule, such as .c.o.
func suffixRule(target string) (from, to string, ok bool) {
	parts := strings.Split(target, ".")
	if len(parts) != 3 || parts[0] != "" || slices.ContainsFunc(parts[1:], func(part string) bool {
		return !slices.Contains([]string{"c", "cc", "cpp", "C", "s", "S", "f", "y", "l", "o", "a"}, part)
	}) {
		return "", "", false
	}
	return "." + parts[1], "." + parts[2], true
}
