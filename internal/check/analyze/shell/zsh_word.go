package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// zshFilenames reads =program, and the tildes that only zsh expands, since it looks for them
// after variables and quotes: ""~ is the home folder.
func (ev *evaluation) zshFilenames(pieces []piece) []piece {
	if !ev.zsh {
		return pieces
	}
	starts := true
	for i := range pieces {
		p := &pieces[i]
		switch {
		case p.Text == "":
			continue
		case !starts || p.quoted || p.literal:
		case p.Text[0] == '~':
			p.Value = OpaqueOutput(p.Value)
		case p.Text[0] == '=':
			p.Value = ev.programFolder(ev.joined(pieces[i:]).Text[1:]).Append(p.With(p.Text[1:]))
		}
		starts = p.Text == ":" && !p.quoted && !p.literal
	}
	return pieces
}

// programFolder returns what stands for the sign in =program. Some agents turn that expansion off.
func (ev *evaluation) programFolder(program string) effect.Value {
	if program != "" {
		ev.abort() // it may not be found
	}
	switch search := ev.variable("PATH"); {
	case program == "" || program[0] == '=' || !ev.holds(maybe):
		return effect.Literal("=")
	case strings.Contains(program, "/"):
		return effect.Value{}
	case search.assigned:
		return OpaqueOutput(search.value)
	default:
		return search.value.Append(effect.Literal("/"))
	}
}

// namedFolder returns the folder that ~name stands for if name is a variable.
func (ev *evaluation) namedFolder(name string) (effect.Value, bool) {
	if !ev.zsh || name == "" || !inName(rune(name[0])) || ev.vars.all.get(name) == nil && !mayBeExported(name) {
		return effect.Value{}, false
	}
	folder := ev.variable(name).scalar()
	if !folder.Known() {
		return OpaqueOutput(folder), true
	}
	return folder, strings.HasPrefix(folder.Text, "/")
}

// lateRange reads the ranges that bash does not: zsh looks for them after variables, as in {1..$n},
// and takes any two characters for their ends.
func lateRange(f field) (effect.Value, bool) {
	if !f.braced {
		return f.value, false
	}
	found, parts := false, strings.Split(f.value.Text, "{")
	for i := 1; i < len(parts); i++ {
		inner, after, closed := strings.Cut(parts[i], "}")
		from, to, ranges := strings.Cut(inner, "..")
		switch {
		case !closed || !ranges:
			parts[i] = "{" + parts[i]
		case from == "" || to == "" || strings.Trim(from+to, digits+effect.Hole) != "" || f.isPattern():
			return anyWords(f.value), true
		default:
			found, parts[i] = true, effect.Hole+after
		}
	}
	return effect.Value{Text: strings.Join(parts, ""), From: f.value.From | effect.FromPlain, Splits: true}, found
}

// zshGlob is glob for zsh's patterns.
func (ev *evaluation) zshGlob(f field, options GlobOptions) []effect.Value {
	// To take $commit^ for a pattern would make every such name unknown.
	if f.extended && (f.value.Known() || strings.Contains(f.pattern, "/^")) {
		wide := translation{GlobOptions: options, extended: true}
		var matches []effect.Value
		if !wide.read(f.pattern) || !f.value.Known() {
			matches = append(matches, anyWords(f.value))
		} else if !slices.Equal(wide.pattern, []byte(f.pattern)) {
			matches = ev.backend.Glob(ev.site(), string(wide.pattern), wide.GlobOptions)
		}
		if len(matches) > 0 && ev.holds(maybe) {
			ev.guessed = true
			return matches
		}
	}
	if !f.isPattern() {
		return []effect.Value{f.value}
	}
	plain := translation{GlobOptions: options}
	if !plain.read(f.pattern) {
		ev.reportUnknown("use a pattern that can run commands, or name other files than it matches")
		return []effect.Value{anyWords(f.value)}
	}
	if f.grouped && !f.value.Known() {
		f.value = OpaqueOutput(f.value)
	}
	f.pattern = string(plain.pattern)
	return ev.match(f, plain.GlobOptions)
}

// translation is a pattern of bash's that matches at least what one of zsh's does.
type translation struct {
	GlobOptions
	extended bool
	pattern  []byte
}

// read reports false for a pattern that has no translation.
func (t *translation) read(rest string) bool {
	if strings.Contains(rest, "***") { // which follows links to any depth
		return false
	}
	for rest != "" {
		n, ok := t.token(rest)
		if !ok {
			return false
		}
		rest = rest[n:]
	}
	return true
}

// token translates the start of a pattern, and returns how much of it that is.
func (t *translation) token(rest string) (n int, ok bool) {
	n = 1
	switch c := rest[0]; {
	case c == '\\':
		n = min(2, len(rest))
	case c == '[':
		if end := strings.IndexByte(rest[min(2, len(rest)):], ']'); end >= 0 && !strings.ContainsAny(rest[:end+2], "(/") {
			n = end + 3
		}
	case c == '<':
		t.pattern, t.Some = append(t.pattern, "[0-9]*"...), true
		n = strings.IndexByte(rest, '>') + 1
		return n, n > 0 && strings.Trim(rest[1:n-1], digits) == "-"
	case c == '(':
		inner, after, closed := strings.Cut(rest[1:], ")")
		if after == "" && !strings.Contains(inner, "|") {
			return len(rest), closed && t.qualify(inner)
		}
		t.pattern = append(t.pattern, "@("+inner+")"...)
		return len(inner) + 2, closed && !strings.ContainsAny(inner, `(/#^~<\`)
	case t.extended && c == '~':
		t.Some = true
		return len(rest), !strings.Contains(rest, "(")
	case t.extended && (c == '^' || c == '#'):
		t.widenName(c == '#')
		name, _, _ := strings.Cut(rest, "/")
		return len(name), !strings.Contains(name, "(")
	}
	t.pattern = append(t.pattern, rest[:n]...)
	return n, true
}

// lastName returns the pattern so far for a name in its folder.
func (t *translation) lastName() string {
	return string(t.pattern[strings.LastIndexByte(string(t.pattern), '/')+1:])
}

// widenName lets the name go on in any way, after dropping its last character if that may be absent.
func (t *translation) widenName(drops bool) {
	name := t.lastName()
	t.pattern = t.pattern[:len(t.pattern)-len(name)]
	t.Some, t.Hidden = true, t.Hidden || strings.HasPrefix(name, ".") || strings.Contains(name, "(")
	if drops && (strings.ContainsAny(name, `])\`) || !isASCII(name)) {
		name = ""
	} else if drops && name != "" {
		name = name[:len(name)-1]
	}
	if !strings.HasSuffix(name, "*") || strings.HasSuffix(name, `\*`) {
		name += "*"
	}
	t.pattern = append(t.pattern, name...)
}

// qualify takes the qualifiers that only pick and order the matches, as in *(.om[1]). Where an
// agent has turned qualifiers off, they are the end of the name.
func (t *translation) qualify(qualifiers string) bool {
	name := strings.ReplaceAll(t.lastName(), `\`, "")
	t.widenName(false)
	t.Hidden = t.Hidden || strings.Contains(qualifiers, "D")
	letters, subscript, _ := strings.Cut(qualifiers, "[")
	for _, digit := range digits { // a plus before anything else names a function
		letters = strings.ReplaceAll(letters, "+"+string(digit), "")
	}
	return strings.Trim(name, ".") != "" && strings.Trim(subscript, digits+",-]") == "" &&
		strings.Trim(letters, digits+"./@=*%^-,ADEFGILNORSUWXYacdhklmnoprstwx") == ""
}
