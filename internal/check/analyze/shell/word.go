package shell

import (
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// piece is a part of a word after expansion.
type piece struct {
	effect.Value
	quoted   bool         // matches only itself
	expanded bool         // an unquoted expansion, which is split into words
	literal  bool         // is no pattern, although it is not quoted
	breaks   bool         // starts a new word, as each later element of "$@" does
	glue     effect.Value // stands for the break where there is only one word
}

// fields expands words as a command's arguments are.
func (ev *evaluation) fields(words ...*syntax.Word) []effect.Value {
	all := make([]effect.Value, 0, len(words))
	for _, word := range words {
		if text, ok := ev.verbatim(word); ok && ev.budget.Spend(CostItem+len(text)) {
			all = append(all, decodeHoles(text))
			continue
		}
		for _, each := range ev.braces(word) {
			if ev.zsh && len(each.Parts) == 0 { // as in {,a}
				all = append(all, effect.Value{})
			}
			for _, f := range ev.split(ev.pieces(each.Parts, false)) {
				if !ev.budget.Spend(CostItem + len(f.pattern)) {
					return append(all, OpaqueOutput())
				}
				all = append(all, ev.glob(f)...)
			}
		}
	}
	return all
}

// verbatim returns the text of a word with nothing to expand, as most are.
func (ev *evaluation) verbatim(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok || ev.zsh && (strings.HasPrefix(lit.Value, "=") || strings.ContainsAny(lit.Value, "^#<")) {
		return "", false
	}
	return lit.Value, lit.Value != "" && !strings.ContainsAny(lit.Value, `\~*?[{(`)
}

// word expands a word to one value, as an assignment does.
func (ev *evaluation) word(word *syntax.Word) effect.Value {
	if word == nil {
		return effect.Value{}
	}
	return ev.joined(ev.zshFilenames(ev.pieces(word.Parts, false)))
}

func (ev *evaluation) joined(pieces []piece) effect.Value {
	var v effect.Value
	var long appender
	for _, p := range pieces {
		if !ev.budget.Spend(CostLookup + len(p.Text)) {
			return OpaqueOutput()
		}
		if p.breaks {
			v = long.append(v, p.glue)
		}
		v = long.append(v, p.Value)
	}
	v.Splits = false
	return ev.bounded(v)
}

func (ev *evaluation) pieces(parts []syntax.WordPart, quoted bool) []piece {
	var all []piece
	for i, part := range parts {
		if !ev.budget.Spend(CostItem) {
			return expansion(true, OpaqueOutput())
		}
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				all = append(all, piece{Value: decodeHoles(unescape(part.Value, "$`\\\"")), quoted: true})
			} else {
				all = append(all, ev.unquoted(part.Value, i == 0, i == len(parts)-1)...)
			}
		case *syntax.SglQuoted:
			all = append(all, piece{Value: ev.singleQuoted(part, quoted), quoted: true})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				all = append(all, piece{quoted: true})
			}
			all = append(all, ev.pieces(part.Parts, true)...)
		case *syntax.ParamExp:
			for _, p := range ev.charge(ev.parameter(part, quoted)) {
				if all = append(all, p); ev.options.traces {
					ev.show(p.Value)
				}
			}
		case *syntax.CmdSubst:
			all = append(all, piece{Value: ev.substitute(part), quoted: quoted, expanded: !quoted, literal: ev.zsh})
		case *syntax.ArithmExp:
			ev.arithmetic(part.X)
			all = append(all, piece{Value: anyNumber(), quoted: true})
		case *syntax.ProcSubst:
			all = append(all, piece{Value: ev.processFile(part), quoted: true})
		case *syntax.ExtGlob:
			if strings.ContainsAny(part.Pattern.Value, "$`<>") { // the parser leaves these unread
				ev.reportUnknown("expand something inside a pattern")
			}
			all = append(all, piece{Value: effect.Literal(part.Op.String() + part.Pattern.Value + ")")})
		default:
			ev.reportUnknown("")
			all = append(all, piece{Value: OpaqueOutput()})
		}
	}
	return all
}

// charge spends the budget for an expansion, whose size can double with each command.
func (ev *evaluation) charge(pieces []piece) []piece {
	if !ev.budget.Spend(CostItem * len(pieces)) {
		return expansion(true, OpaqueOutput())
	}
	return pieces
}

// expansion makes one word of each value.
func expansion(quoted bool, values ...effect.Value) []piece {
	pieces := make([]piece, len(values))
	for i, v := range values {
		pieces[i] = piece{Value: v, quoted: quoted, expanded: !quoted, breaks: i > 0, glue: effect.Literal(" ")}
	}
	return pieces
}

// unquoted reads the backslashes and tildes in plain text.
func (ev *evaluation) unquoted(text string, first, last bool) []piece {
	if name, value, ok := strings.Cut(text, "="); first && ok && syntax.ValidName(name) {
		if ev.zsh && (!strings.Contains(value, "~") || !ev.holds(maybe)) { // it takes an option
			return ev.path(text, false, last)
		}
		return append([]piece{{Value: effect.Literal(name + "=")}}, ev.pathList(value, true, last)...)
	}
	return ev.path(text, first, last)
}

// pathList reads plain text in which each colon starts a path.
func (ev *evaluation) pathList(text string, first, last bool) []piece {
	var all []piece
	for {
		path, rest, more := strings.Cut(text, ":")
		all = append(all, ev.path(path, first, last || more)...)
		if !more || !ev.budget.Spend(4*CostItem) {
			return all
		}
		all = append(all, piece{Value: effect.Literal(":")})
		text, first = rest, !strings.HasSuffix(path, `\`)
	}
}

func (ev *evaluation) path(text string, first, last bool) []piece {
	var all []piece
	if user, _, slashed := strings.Cut(text, "/"); first && strings.HasPrefix(user, "~") && (slashed || last) {
		if home, ok := ev.home(user[1:]); ok {
			all, text = append(all, piece{Value: home, quoted: true}), text[len(user):]
		}
	}
	for text != "" {
		plain, escaped, _ := strings.Cut(text, `\`)
		n := min(1, len(escaped))
		all, text = append(all, piece{Value: decodeHoles(plain)}), escaped[n:]
		if n > 0 && !ev.budget.Spend(4*CostItem) {
			break
		}
		if n > 0 {
			all = append(all, piece{Value: effect.Literal(escaped[:n]), quoted: true})
		}
	}
	return all
}

// home returns what ~user stands for.
func (ev *evaluation) home(user string) (effect.Value, bool) {
	switch folder, named := ev.namedFolder(user); {
	case named:
		return folder, true
	case user == "":
		if home := ev.variable("HOME"); !home.unset {
			return home.scalar(), true
		}
	case user == "+":
		return ev.variable("PWD").scalar(), true
	case user == "-":
		return ev.variable("OLDPWD").scalar(), true
	case isNumber(strings.TrimLeft(user, "+-")): // an entry of the directory stack
		return OpaqueOutput(), true
	case strings.ContainsAny(user, `\*?[:(`):
		return effect.Value{}, false
	case user != ev.sys.User:
		ev.guessed = true
		return effect.Literal(ev.sys.HomeOf(user)), true
	}
	return effect.Literal(ev.sys.Home), true
}

// unescape removes the backslash before each of the special characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func (ev *evaluation) singleQuoted(part *syntax.SglQuoted, inDouble bool) effect.Value {
	if inDouble { // as in "${x:-'a'}", where bash takes the quotes for text
		if strings.ContainsAny(part.Value, "$`") || part.Dollar && escapesAny(part.Value, numericEscapes) {
			ev.reportUnknown("expand something between quotes that do not protect it")
		}
		if !part.Dollar {
			return decodeHoles("'" + part.Value + "'")
		}
	}
	if !part.Dollar {
		return decodeHoles(part.Value)
	}
	// Bash reads control escapes and octal numbers over 255 in a way of its own, and zsh NUL and unknown escapes.
	text, ok := unescaped(part.Value)
	if !ok || escapesAny(part.Value, "c456789") || strings.Contains(part.Value, `\x{`) || ev.zsh && strings.ContainsAny(text, "\\\x00") {
		return effect.Opaque(effect.FromDecoding)
	}
	text, _, _ = strings.Cut(text, "\x00")
	return decodeHoles(text)
}

// escapesAny reports whether a backslash in text is followed by one of the characters.
func escapesAny(text, characters string) bool {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		i++
		if strings.IndexByte(characters, text[i]) >= 0 {
			return true
		}
	}
	return false
}

// field is a word that has been split off and not yet matched against files.
type field struct {
	value   effect.Value
	pattern string
	grouped bool // has an extended pattern, such as @(a|b)
	// In zsh: it has an operator of the option extendedglob; it has a brace that is not quoted.
	extended, braced bool
}

func (ev *evaluation) newField(pieces []piece) field {
	var f field
	var values, patterns appender
	var glob effect.Value
	groups, extensions := "(", ""
	if ev.zsh {
		groups = "(<|"
	}
	if ev.options.extendedGlob {
		extensions = "^#~"
	}
	for _, p := range pieces {
		f.value = values.append(f.value, p.Value)
		if p.quoted || p.literal {
			p.Text = pattern.QuoteMeta(p.Text, 0)
			for _, operator := range groups + extensions {
				p.Text = strings.ReplaceAll(p.Text, string(operator), `\`+string(operator))
			}
		} else {
			f.grouped = f.grouped || strings.ContainsAny(p.Text, groups)
			f.extended = f.extended || strings.ContainsAny(p.Text, extensions)
			f.braced = f.braced || ev.zsh && strings.Contains(p.Text, "{")
		}
		glob = patterns.append(glob, p.Value)
	}
	f.pattern = glob.Text
	return f
}

func (f *field) isPattern() bool { return f.grouped || pattern.HasMeta(f.pattern, 0) }

// split joins pieces into words, and splits them where IFS says.
func (ev *evaluation) split(pieces []piece) []field {
	var all []field
	current := make([]piece, 0, 4)
	exists := false // even if it is empty
	finish := func() {
		if exists {
			all = append(all, ev.newField(ev.zshFilenames(current)))
		}
		current, exists = current[:0], false
	}
	for _, p := range pieces {
		if p.breaks {
			finish()
		}
		if !p.expanded {
			current, exists = append(current, p), exists || p.quoted || p.Text != ""
			continue
		}
		ifs := ev.separators()
		if !ifs.Known() || !isASCII(ifs.Text) || !p.Known() && strings.Trim(ifs.Text, blanks) != "" {
			p.Value, ifs = OpaqueOutput(p.Value), effect.Value{}
		}
		ended := false // blanks have just ended a word, so a separator starts no empty one
		for rest := p.Text; rest != "" && ev.budget.Spend(CostItem+len(ifs.Text)); {
			end := strings.IndexAny(rest, ifs.Text)
			if end < 0 {
				end = len(rest)
			}
			part := p.With(rest[:end])
			part.Splits, part.Pattern = !part.Known(), p.Pattern
			current, exists = append(current, piece{Value: part, literal: p.literal}), exists || part.Text != ""
			if end < len(rest) {
				blank := strings.Contains(blanks, rest[end:end+1])
				exists = exists || !blank && !ended
				ended = blank && (ended || exists)
				finish()
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
	finish()
	return all
}

const blanks = " \t\n"

func (ev *evaluation) separators() effect.Value {
	if ifs := ev.variable("IFS"); !ifs.unset {
		return ifs.scalar()
	}
	return effect.Literal(blanks)
}

// separator returns what joins the words of "$*".
func (ev *evaluation) separator() effect.Value {
	all := ev.separators()
	return all.With(all.Text[:min(1, len(all.Text))])
}

// glob replaces a pattern by the names that it matches.
func (ev *evaluation) glob(f field) []effect.Value {
	f.value = ev.bounded(f.value)
	switch numbers, ranges := lateRange(f); {
	case ranges:
		if f.grouped {
			ev.reportUnknown("use a range inside a pattern")
		}
		return []effect.Value{numbers}
	case ev.options.noGlob, !f.isPattern() && !f.extended:
		return []effect.Value{f.value}
	case ev.zsh:
		return ev.zshGlob(f, ev.inherited().GlobOptions)
	}
	options := ev.options.GlobOptions
	options.Hidden = options.Hidden || ev.vars.stored("GLOBIGNORE").assigned
	return ev.match(f, options)
}

func (ev *evaluation) match(f field, options GlobOptions) []effect.Value {
	ev.guessed = true
	if !f.value.Known() {
		f.value.Splits = true
		return []effect.Value{f.value}
	}
	if matches := ev.backend.Glob(ev.site(), f.pattern, options); len(matches) > 0 {
		return matches
	}
	if ev.zsh {
		ev.abort()
	}
	if ev.inherited().nullGlob || options.Some { // a match may yet be made, so the pattern also stays
		i, ok := ev.choose(2)
		if !ok {
			f.value = OpaqueOutput()
		} else if i == 1 {
			return nil
		}
	}
	if ev.dir != "" || ev.sys.IsAbs(f.value.Text) {
		f.value.Pattern = ev.sys.Abs(ev.dir, f.value.Text)
	}
	return []effect.Value{f.value}
}
