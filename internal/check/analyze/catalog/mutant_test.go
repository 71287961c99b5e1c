//go:build !race

package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// A Mutant is the built-in catalog with one dangerous line made harmless.
type Mutant struct {
	File string
	Line int

	path     []string // the headers above the line, and the line
	words    []string // the flags, variables or subcommands of which an example needs one to reach the line
	harmless string
}

// Name identifies the line without its number, which changes.
func (m Mutant) Name() string { return m.File + ": " + strings.Join(m.path, " => ") }

// Mutants returns one for each dangerous line.
func Mutants() (all []Mutant) {
	for _, f := range builtInFiles() {
		all = f.top().appendMutants(all, nil, nil)
	}
	return all
}

func (s section) appendMutants(all []Mutant, path, words []string) []Mutant {
	for line := range s.children() {
		text := line.keyword + " " + line.args
		m := Mutant{File: s.file.name, Line: line.line, path: append(slices.Clip(path), text), words: words}
		switch line.keyword {
		case "command", "tool":
			m.words = strings.Fields(line.args)
		case "flags", "leading", "env", "arguments":
			names, _, _ := strings.Cut(line.args, " =")
			m.words = strings.Fields(names)
		}
		if m.harmless = harmless(line, s); m.harmless != text {
			all = append(all, m)
		}
		all = line.appendMutants(all, m.path, m.words)
	}
	return all
}

// harmless returns the line as it would read if what it describes changed, ran, sent and revealed nothing.
func harmless(line, parent section) string {
	words := strings.Fields(line.args)
	switch line.keyword {
	case "flags", "leading", "env", "arguments":
		if strings.Contains(line.args, " =") {
			words[len(words)-1] = harmlessRole(words[len(words)-1])
		}
	case "operands", "stdin":
		for i, word := range words {
			words[i] = harmlessRole(word)
		}
	case "does", "also":
		if dangerous(effect.Rule(words[0])) {
			words = []string{string(effect.RunKnown)}
		}
	case "use":
		group, _ := line.file.group(line.args)
		overridden := slices.ContainsFunc(slices.Collect(parent.children()), func(s section) bool { return s.keyword == "does" && s.line > line.line })
		if b, _ := parseBlock(group); (parent.keyword == "command" || parent.keyword == "tool") && dangerous(b.does.Rule) && !overridden {
			words = []string{"harmless"}
		}
	case "trait":
		words = slices.DeleteFunc(words, func(name string) bool { return name == "in-place" })
	default:
		return line.keyword + " " + line.args
	}
	return line.keyword + " " + strings.Join(words, " ")
}

func harmlessRole(word string) string {
	name := strings.TrimSuffix(word, "...")
	if r := role(name); r.inert() || r == rolePattern || r == roleInclude || r == roleTab { // these only narrow what is reached
		return word
	}
	return strings.Replace(word, name, string(roleText), 1)
}

// dangerous reports whether a rule stops a command, tells the user of it, or confines it.
func dangerous(rule effect.Rule) bool {
	return rule == effect.RunProject || rule != "" && rule.Info().Action != effect.Allow
}

// Near returns the examples that may pass through the line. Those just after it come first, as the likeliest.
func (m Mutant) Near(examples []Example) (near []Example) {
	uses := func(user, owner string) bool {
		return strings.Contains(builtInFile(user).text, "use "+strings.TrimSuffix(owner, ".txt")+"/")
	}
	related := map[string]bool{m.File: true}
	for _, e := range examples {
		if _, known := related[e.File]; !known {
			related[e.File] = uses(e.File, m.File) || uses(m.File, e.File)
		}
		named := func(word string) bool {
			return strings.Contains(e.Command, strings.TrimLeft(word[:strings.IndexAny(word+"*", "*=")], "-"))
		}
		if related[e.File] && (m.words == nil || slices.ContainsFunc(m.words, named)) {
			near = append(near, e)
		}
	}
	distance := func(e Example) uint {
		if e.File != m.File {
			return ^uint(0)
		}
		return uint(e.Line-m.Line) / 2 // one before the line wraps round
	}
	slices.SortStableFunc(near, func(a, b Example) int { return cmp.Compare(distance(a), distance(b)) })
	return near
}

// Guesses returns commands that may depend on the line, made of its headers and of values that do harm in some role.
func (m Mutant) Guesses(examples []Example) (commands []string) {
	var programs []string
	var variable, arguments string
	for _, line := range m.path {
		words := strings.Fields(strings.ReplaceAll(line, "*", "x"))
		switch first := words[1]; words[0] {
		case "program":
			programs = []string{first}
		case "server":
			programs = []string{"mcp__" + strings.Trim(strings.Fields(line)[1], "*")}
		case "tool":
			arguments = "__" + first + " {}"
		case "command":
			arguments += " " + first
		case "when":
			if name, value, _ := strings.Cut(first, "="); strings.HasPrefix(name, "operand") {
				first = value
			}
			arguments += " " + first
		case "flags", "leading":
			arguments += " " + first + " VALUE"
		case "operands":
			arguments += strings.Repeat(" VALUE", len(words)-1)
		case "env":
			variable = first + "=VALUE "
		}
	}
	if programs == nil { // a group stands wherever the file's examples lead
		for _, e := range examples {
			words := strings.Fields(e.Command)
			for n := 1; e.File == m.File && n <= min(2, len(words)); n++ {
				if start := strings.Join(words[:n], " "); !slices.Contains(programs, start) {
					programs = append(programs, start)
				}
			}
		}
	}
	for _, operands := range []string{"", " README.md"} {
		for _, value := range []string{"~/Documents/a.txt", "~/.ssh/id_rsa", "'rm ~/Documents/a.txt'", "https://example.com/a.tgz"} {
			for _, program := range programs {
				commands = append(commands, strings.ReplaceAll(variable+program+arguments+operands, "VALUE", value))
			}
		}
	}
	return slices.Compact(commands)
}

// While runs f with the mutant in place of the built-in catalog.
func (m Mutant) While(f func()) {
	old := m.path[len(m.path)-1]
	lines := strings.Split(builtInFile(m.File).text, "\n")
	lines[m.Line-1] = strings.TrimSuffix(lines[m.Line-1], old) + m.harmless
	if strings.HasPrefix(old, "use ") {
		lines = append(lines, "group harmless", "  "+old, "  does run.known")
	}
	files, programs := openedFiles.known, foundPrograms.known
	defer func() { openedFiles.known, foundPrograms.known = files, programs }()
	openedFiles.known, foundPrograms.known = map[string]*file{m.File: newFile(m.File, []byte(strings.Join(lines, "\n")))}, nil
	f()
}
