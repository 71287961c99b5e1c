package task

import (
	"path"
	"slices"
	"strings"
)

// justModule is a justfile with the files that it imports.
type justModule struct {
	file      string
	settings  map[string]tokens
	variables []justParameter
	recipes   []*justRecipe
	aliases   map[string]string
	modules   map[string][]string // the files that each may be in
	scope     *scope
}

type justRecipe struct {
	name         string
	file         string
	attributes   tokens
	parameters   []justParameter
	dependencies []tokens // each a name and its arguments
	lines        []string
}

// justParameter is a parameter or a variable.
type justParameter struct {
	name               string
	value              tokens
	exported, variadic bool
}

// tokens are just's names, symbols, and strings with their quotes.
type tokens []string

func (t tokens) at(i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

// term returns the size of the value that the tokens start with.
func (t tokens) term() int {
	end := 1
	if isName(t.at(0)) && t.at(1) == "(" {
		end = 2
	}
	if t.at(end-1) == "(" {
		for depth := 1; depth > 0 && end < len(t); end++ {
			depth += strings.Count("(", t[end]) - strings.Count(")", t[end])
		}
	}
	return min(end, len(t))
}

func isNameByte(b byte) bool {
	return b == '_' || b == '-' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func isName(token string) bool { return token != "" && isNameByte(token[0]) && !isString(token) }

func isString(token string) bool { return strings.ContainsAny(token, "'\"`") }

// lexJust reads tokens up to end, where it stands outside brackets and strings.
func lexJust(text, end string) (ts tokens, rest string, ended bool) {
	for depth := 0; text != ""; {
		size := 1
		switch {
		case depth <= 0 && strings.HasPrefix(text, end):
			return ts, text[len(end):], true
		case strings.HasPrefix(text, "\\\n"):
			size = 2
		case text[0] == '#':
			comment, _, _ := strings.Cut(text, "\n")
			size = len(comment)
		case strings.IndexByte(" \t\n", text[0]) < 0:
			size = justTokenSize(text)
			ts = append(ts, text[:size])
			depth += strings.Count("([{", text[:size]) - strings.Count(")]}", text[:size])
		}
		text = text[size:]
	}
	return ts, "", false
}

func justTokenSize(text string) int {
	size := 0
	for size < len(text) && (isNameByte(text[size]) || size > 0 && strings.HasPrefix(text[size:], "::") || size > 0 && text[size-1:size+1] == "::") {
		size++
	}
	if size > 0 && (!slices.Contains([]string{"x", "f"}, text[:size]) || !isString(text[size:min(size+1, len(text))])) {
		return size
	}
	for _, delimiter := range []string{"'''", `"""`, "```", "'", `"`, "`"} {
		if !strings.HasPrefix(text[size:], delimiter) {
			continue
		}
		for size += len(delimiter); size < len(text) && !strings.HasPrefix(text[size:], delimiter); size++ {
			if text[size] == '\\' && delimiter[0] == '"' {
				size++
			}
		}
		return min(size+len(delimiter), len(text))
	}
	if slices.Contains([]string{":=", "==", "!=", "=~", "!~", "&&", "||"}, text[:min(2, len(text))]) {
		return 2
	}
	return 1
}

func (r *reader) parseJust(m *justModule, file, text string) {
	if !r.enterOnce(m.file, file) {
		return
	}
	defer r.leave()
	var attributes tokens
	for text += "\n"; text != ""; {
		line, rest, ended := lexJust(text, "\n")
		text = rest
		if !ended { // an open bracket or quote has swallowed the rest
			r.markPartial()
		}
		if line.at(0) == "[" {
			attributes = append(attributes, line...)
		} else if len(line) > 0 {
			if !r.justStatement(m, file, line) {
				recipe := justHeader(line)
				recipe.file, recipe.attributes = file, attributes
				recipe.lines, text = indentedLines(text)
				m.recipes = append(m.recipes, recipe)
			}
			attributes = nil
		}
	}
}

// justStatement reads any line that is not the header of a recipe.
func (r *reader) justStatement(m *justModule, file string, line tokens) bool {
	switch keyword := line[0]; {
	case line.at(1) == ":=":
		m.variables = append(m.variables, justParameter{name: keyword, value: line[2:]})
	case slices.Contains([]string{"export", "eager"}, keyword) && line.at(2) == ":=":
		m.variables = append(m.variables, justParameter{name: line[1], value: line[3:], exported: keyword == "export"})
	case slices.Contains(line, ":"):
		return false
	case keyword == "alias":
		m.aliases[line.at(1)] = line.at(3)
	case keyword == "set":
		m.settings[line.at(1)] = slices.Concat(line[min(3, len(line)):], tokens{"true"})
	case keyword == "import":
		name := join(path.Dir(file), r.justString(line[len(line)-1]))
		if text, ok := r.file(name); ok {
			r.parseJust(m, name, text)
		} else if line.at(1) != "?" || !known(name) {
			r.markPartial()
		}
	case keyword == "mod":
		r.justSubmodule(m, path.Dir(file), slices.DeleteFunc(line[1:], func(token string) bool { return token == "?" }))
	case keyword != "unexport":
		r.markPartial()
	}
	return true
}

func (r *reader) justSubmodule(m *justModule, dir string, line tokens) {
	name := line.at(0)
	file, folder := name+".just", name
	if len(line) > 1 {
		file = r.justString(line[1])
		folder = file
	}
	for _, place := range [...]string{file, folder + "/mod.just", folder + "/justfile", folder + "/Justfile", folder + "/.justfile"} {
		m.modules[name] = append(m.modules[name], join(dir, place))
	}
}

func justHeader(line tokens) *justRecipe {
	if line[0] == "@" {
		line = line[1:]
	}
	recipe := &justRecipe{name: line[0]}
	var p justParameter
	for line = line[1:]; len(line) > 0 && line[0] != ":"; {
		token := line[0]
		line = line[1:]
		switch token {
		case "+", "*":
			p.variadic = true
		case "$":
			p.exported = true
		default:
			p.name = token
			if line.at(0) == "=" {
				size := line[1:].term()
				p.value, line = line[1:1+size], line[1+size:]
			}
			recipe.parameters, p = append(recipe.parameters, p), justParameter{}
		}
	}
	for line = line[min(1, len(line)):]; len(line) > 0; {
		size := 1
		if line[0] == "(" {
			size = line.term()
			recipe.dependencies = append(recipe.dependencies, line[1:max(1, size-1)])
		} else if line[0] != "&&" {
			recipe.dependencies = append(recipe.dependencies, line[:1])
		}
		line = line[size:]
	}
	return recipe
}

// indentedLines takes the body of a recipe, without its indentation.
func indentedLines(text string) (lines []string, rest string) {
	indent := ""
	for text != "" && strings.IndexByte(" \t\n", text[0]) >= 0 {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if content := strings.TrimLeft(line, " \t"); indent == "" && content != "" {
			indent = line[:len(line)-len(content)]
		}
		if indent != "" {
			lines = append(lines, strings.TrimPrefix(line, indent))
		}
	}
	return lines, text
}
