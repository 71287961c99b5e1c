package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// variable looks a name up, and notes whether its value is a guess.
func (ev *evaluation) variable(name string) variable {
	v := ev.vars.get(name)
	switch {
	case !ev.budget.Spend(CostLookup + v.size()):
		return variable{value: OpaqueOutput()}
	case name == "!" && ev.jobs > 0:
		v.value = effect.Opaque(effect.FromJob)
	case name == "TMPDIR" && v.value.Text == "/tmp" && !v.assigned: // which is also what temp is without it
		v.value = ev.oneOf(v.value, effect.Value{})
		v.unset = v.value.Text == ""
	}
	ev.guessed = ev.guessed || v.guessed
	return v
}

// parameter expands $name and ${…}.
func (ev *evaluation) parameter(p *syntax.ParamExp, quoted bool) []piece {
	switch {
	case ev.zsh:
		return ev.zshParameter(p, quoted)
	case p.Param == nil:
		ev.reportUnknown("")
		return expansion(quoted, OpaqueOutput())
	case p.Excl:
		return expansion(quoted, ev.indirect(p))
	}
	values, set, listed := ev.lookup(p)
	if p.Length {
		return expansion(quoted, length(values, listed))
	}
	values, word := ev.operate(p, values, set, listed, quoted)
	switch {
	case word != nil:
		return word
	case p.Param.Value != "*" && !isIndex(p.Index, "*"):
		return expansion(quoted, values...)
	case quoted:
		return expansion(true, ev.joinedByIFS(values)...)
	}
	pieces := expansion(false, values...)
	for i := range pieces {
		pieces[i].glue = ev.separator()
	}
	return pieces
}

// operate applies a parameter's operator. It gives new values, or the word that stands in for them.
func (ev *evaluation) operate(p *syntax.ParamExp, values []effect.Value, set, listed, quoted bool) ([]effect.Value, []piece) {
	switch {
	case p.Slice != nil:
		return ev.slice(p, values, listed), nil
	case p.Repl != nil:
		return mapValues(values, ev.replacer(p.Repl)), nil
	case p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull:
		return ev.fallback(p, values, set, quoted)
	case p.Exp != nil:
		return mapValues(values, ev.editor(p.Exp)), nil
	}
	return values, nil
}

func (ev *evaluation) joinedByIFS(values []effect.Value) []effect.Value {
	separator := ev.separator()
	joined := effect.Join(values, separator.Text)
	joined.Splits, joined.From = false, joined.From|separator.From
	return []effect.Value{joined}
}

// lookup returns a parameter's value, or its elements if it is listed.
func (ev *evaluation) lookup(p *syntax.ParamExp) (values []effect.Value, set, listed bool) {
	name := p.Param.Value
	var value effect.Value
	switch n, numbered := integer(effect.Literal(name)); {
	case name == "@" || name == "*":
		values = ev.variable(positional).elements()
		return values, len(values) > 0, true
	case isIndex(p.Index, "@") || isIndex(p.Index, "*"):
		values = ev.variable(name).elements()
		return values, len(values) > 0, true
	case name == "#":
		value, set = length(ev.variable(positional).elements(), true), true
	case numbered && n > 0:
		value, set = ev.variable(positional).at(n - 1)
	case p.Index != nil:
		value, set = ev.element(ev.variable(name), p.Index)
	default:
		value, set = ev.variable(name).at(0)
	}
	return []effect.Value{value}, set, false
}

func isIndex(index syntax.ArithmExpr, text string) bool {
	word, ok := index.(*syntax.Word)
	return ok && word.Lit() == text
}

// constant returns the value of arithmetic that is only a decimal number.
func constant(expr syntax.ArithmExpr) (int, bool) {
	if word, ok := expr.(*syntax.Word); ok {
		return decimal(word.Lit())
	}
	return 0, false
}

// decimal reads a number that bash cannot take for octal.
func decimal(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil && n >= 0 && n <= MaxText && strconv.Itoa(n) == text
}

func (ev *evaluation) element(array variable, index syntax.ArithmExpr) (effect.Value, bool) {
	if i, ok := constant(index); ok {
		return array.at(i)
	}
	return ev.anyElement(array, index)
}

func (ev *evaluation) anyElement(array variable, index syntax.ArithmExpr) (effect.Value, bool) {
	ev.subscript(array, index)
	ev.guessed = true
	element := ev.oneOf(append([]effect.Value{{}}, array.elements()...)...)
	element.Splits = false
	return element, element.Text != ""
}

// subscript follows the index of an array, which is arithmetic unless it is a key.
func (ev *evaluation) subscript(array variable, index syntax.ArithmExpr) {
	if word, ok := index.(*syntax.Word); ok && array.keyed {
		ev.word(word)
	} else {
		ev.arithmetic(index)
	}
}

func length(values []effect.Value, listed bool) effect.Value {
	if !listed || Origins(values...) != 0 {
		return anyNumber()
	}
	return effect.Literal(strconv.Itoa(len(values)))
}

// indirect expands ${!name}, and the listings of names and indexes.
func (ev *evaluation) indirect(p *syntax.ParamExp) effect.Value {
	if p.Names != 0 || isIndex(p.Index, "@") || isIndex(p.Index, "*") {
		names := anyNumber()
		if p.Names != 0 || ev.variable(p.Param.Value).keyed {
			names = OpaqueOutput()
		}
		names.Splits = true
		return names
	}
	values, _, _ := ev.lookup(p)
	name := effect.Join(values, " ").Text
	if !syntax.ValidName(name) || p.Exp != nil || p.Repl != nil || p.Slice != nil {
		ev.reportUnknown("expand a variable whose name cannot be worked out")
		return effect.Opaque(effect.FromEnv | effect.FromSecret)
	}
	return ev.variable(name).scalar()
}

// fallback expands the word of ${name:-word} and its kin, if this evaluation uses it.
func (ev *evaluation) fallback(p *syntax.ParamExp, values []effect.Value, set, quoted bool) ([]effect.Value, []piece) {
	op, value := p.Exp.Op.String(), effect.Join(values, " ")
	present := set && (value.Text != "" || op[0] != ':')
	if value.Text != "" && strings.Trim(value.Text, effect.Hole) == "" {
		i, ok := ev.choose(2)
		if !ok {
			return []effect.Value{OpaqueOutput(value, ev.joined(ev.fallbackWord(p, quoted)))}, nil
		}
		present = i == 0
	}
	uses := present == strings.HasSuffix(op, "+")
	if strings.HasSuffix(op, "?") && !present {
		ev.exits.add(fails(ev.route))
	}
	if strings.HasSuffix(op, "?") || !uses && ev.guessed {
		// The shell exits at ${name:?}, and a guess may be wrong: look at the word anyway.
		ev.conditional = true
		if word := ev.fallbackWord(p, quoted); strings.HasSuffix(op, "?") {
			ev.show(ev.joined(word))
		}
		uses = false
	}
	switch {
	case !uses && strings.HasSuffix(op, "+"):
		return []effect.Value{{}}, nil
	case !uses:
		return values, nil
	case strings.HasSuffix(op, "=") && p.Param != nil:
		value = ev.joined(ev.fallbackWord(p, quoted))
		ev.assign(assignment{name: p.Param.Value, value: value, partly: p.Index != nil, unsure: ev.conditional})
		return []effect.Value{value}, nil
	}
	return nil, append([]piece{}, ev.fallbackWord(p, quoted)...) // never nil
}

func (ev *evaluation) fallbackWord(p *syntax.ParamExp, quoted bool) []piece {
	if p.Exp.Word == nil {
		return expansion(quoted, effect.Value{})
	}
	pieces := ev.pieces(p.Exp.Word.Parts, quoted)
	splits := !ev.zsh || ev.holds(ev.inherited().splitsWords)
	misparse := quoted && strings.Contains(ev.written(p.Exp.Word), `\}`)
	for i := range pieces {
		pieces[i].expanded = pieces[i].expanded || splits && !pieces[i].quoted
		if misparse {
			pieces[i].Value = OpaqueOutput(pieces[i].Value)
		}
	}
	return pieces
}

// slice expands ${name:offset:length}.
func (ev *evaluation) slice(p *syntax.ParamExp, values []effect.Value, listed bool) []effect.Value {
	ev.arithmetic(p.Slice.Offset, p.Slice.Length)
	start, known := constant(p.Slice.Offset)
	known = known || p.Slice.Offset == nil
	size, sized := constant(p.Slice.Length)
	if p.Slice.Length == nil {
		size, sized = MaxText, true
	}
	if !sized {
		ev.abort() // a negative length may end before the start
	}
	if listed && p.Index == nil && p.Param != nil && !syntax.ValidName(p.Param.Value) {
		start-- // $0 comes first
	}
	whole := effect.Join(values, "")
	switch {
	case !known || !sized || start < 0 || !whole.Known() || !listed && !isASCII(whole.Text):
		part := OpaqueOutput(whole)
		if whole.Text == effect.Hole && whole.From == effect.FromPlain {
			part = whole
			if !known || start != 0 || !sized || size == 0 {
				part = orEmpty(whole)
			}
		}
		part.Splits = listed
		return []effect.Value{part}
	case listed:
		return values[min(start, len(values)):min(start+size, len(values))]
	}
	return []effect.Value{effect.Literal(whole.Text[min(start, len(whole.Text)):min(start+size, len(whole.Text))])}
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > '~' })
}

func mapValues(values []effect.Value, change func(effect.Value) effect.Value) []effect.Value {
	changed := make([]effect.Value, len(values))
	for i, v := range values {
		changed[i] = change(v)
		changed[i].Splits = v.Splits
	}
	return changed
}

// pattern expands a word as a pattern.
func (ev *evaluation) pattern(word *syntax.Word) field {
	if word == nil {
		return field{}
	}
	f := ev.newField(ev.zshFilenames(ev.pieces(word.Parts, false)))
	f.grouped = f.grouped || f.extended
	ev.budget.Spend(len(f.pattern))
	return f
}

// MaxPattern is the length of the longest pattern that is matched.
const MaxPattern = 1024

// compile returns nil for a pattern that is not followed.
func (ev *evaluation) compile(f field, mode pattern.Mode) *regexp.Regexp {
	if f.grouped || !f.value.Known() || len(f.pattern) > MaxPattern || !ev.budget.Spend(CostItem*len(f.pattern)) {
		return nil
	}
	expr, err := pattern.Regexp(f.pattern, mode)
	if err != nil {
		return nil
	}
	re, _ := regexp.Compile(expr)
	return re
}

func (ev *evaluation) replacer(r *syntax.Replace) func(effect.Value) effect.Value {
	old, with := ev.pattern(r.Orig), ev.word(r.With)
	if ev.zsh && r.With != nil && strings.ContainsAny(ev.written(r.With), `'\~`) { // what these mean depends on the quotes around
		with = OpaqueOutput(with)
	}
	re := ev.compile(old, 0)
	special := old.pattern == "" || ev.options.AnyCase || strings.ContainsAny(old.pattern[:1], "#%") || strings.Contains(with.Text, "&")
	return func(v effect.Value) effect.Value {
		if re == nil || special || !v.Known() || !with.Known() || len(v.Text)*len(with.Text) > MaxText ||
			!ev.budget.Spend(len(v.Text)*(CostLookup*len(old.pattern)+len(with.Text))) {
			return OpaqueOutput(v, with)
		}
		if r.All {
			return ev.bounded(effect.Literal(re.ReplaceAllLiteralString(v.Text, with.Text)))
		}
		if at := re.FindStringIndex(v.Text); at != nil {
			return effect.Literal(v.Text[:at[0]] + with.Text + v.Text[at[1]:])
		}
		return v
	}
}

// editor returns what trims a value or changes its case.
func (ev *evaluation) editor(e *syntax.Expansion) func(effect.Value) effect.Value {
	affix := ev.pattern(e.Word)
	if e.Op == syntax.OtherParamOps && affix.pattern == "P" {
		ev.reportUnknown("expand a variable as a prompt, which can run commands")
	}
	re := ev.compile(affix, pattern.EntireString)
	return func(v effect.Value) effect.Value {
		switch op := e.Op.String(); {
		case v.Text == effect.Hole && v.From == effect.FromPlain && e.Op != syntax.OtherParamOps:
			return orEmpty(v)
		case v.Listing != nil && op == "%" && strings.HasPrefix(affix.pattern, ".") && !strings.Contains(affix.pattern, "/"):
			v.Listing = &effect.Listing{Roots: v.Listing.Roots} // a name near a listed one
			return v
		case !v.Known() || re == nil || len(v.Text) > maxTrimmed || !ev.budget.Spend(len(v.Text)*len(v.Text)*len(affix.pattern)/2):
			return OpaqueOutput(v)
		case op[0] == '#' || op[0] == '%':
			return effect.Literal(trim(v.Text, re, op[0] == '%', len(op) == 2))
		case op == "^^" && e.Word == nil:
			return effect.Literal(strings.ToUpper(v.Text))
		case op == ",," && e.Word == nil:
			return effect.Literal(strings.ToLower(v.Text))
		}
		return OpaqueOutput(v)
	}
}

// maxTrimmed bounds the quadratic search in trim.
const maxTrimmed = 1024

func trim(text string, affix *regexp.Regexp, suffix, longest bool) string {
	for i := 0; i <= len(text); i++ {
		n := i
		if longest {
			n = len(text) - i
		}
		if suffix && affix.MatchString(text[len(text)-n:]) {
			return text[:len(text)-n]
		}
		if !suffix && affix.MatchString(text[:n]) {
			return text[n:]
		}
	}
	return text
}
