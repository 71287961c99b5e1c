package task

import (
	"path"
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
