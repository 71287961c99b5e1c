package shell

import (
	"strconv"
	"strings"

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
	if p.Param == nil {
		ev.reportUnknown("")
		return expansion(quoted, OpaqueOutput())
	}
	if p.Excl {
		return expansion(quoted, ev.indirect(p))
	}
	values, set, listed := ev.lookup(p)
	switch {
	case p.Length:
		return expansion(quoted, length(values, listed))
	case p.Slice != nil:
		values = ev.slice(p, values, listed)
	case p.Repl != nil:
		values = mapValues(values, ev.replacer(p.Repl))
	case p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull:
		if pieces, ok := ev.fallback(p, values, set, quoted); ok {
			return pieces
		}
	case p.Exp != nil:
		values = mapValues(values, ev.editor(p.Exp))
	}
	if p.Param.Value != "*" && !isIndex(p.Index, "*") {
		return expansion(quoted, values...)
	}
	separator := ev.separators()
	separator = separator.With(separator.Text[:min(1, len(separator.Text))])
	if !quoted {
		pieces := expansion(false, values...)
		for i := range pieces {
			pieces[i].glue = separator
		}
		return pieces
	}
	joined := effect.Join(values, separator.Text)
	joined.Splits, joined.From = false, joined.From|separator.From
	return expansion(true, joined)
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
func (ev *evaluation) fallback(p *syntax.ParamExp, values []effect.Value, set, quoted bool) ([]piece, bool) {
	op, value := p.Exp.Op.String(), effect.Join(values, " ")
	present := set && (value.Text != "" || op[0] != ':')
	if value.Text != "" && strings.Trim(value.Text, effect.Hole) == "" {
		i, ok := ev.choose(2)
		if !ok {
			return expansion(quoted, OpaqueOutput(value, ev.joined(ev.fallbackWord(p, quoted)))), true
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
		ev.fallbackWord(p, quoted)
		uses = false
	}
	switch {
	case !uses && strings.HasSuffix(op, "+"):
		return expansion(quoted, effect.Value{}), true
	case !uses:
		return nil, false
	case strings.HasSuffix(op, "="):
		value = ev.joined(ev.fallbackWord(p, quoted))
		ev.assign(assignment{name: p.Param.Value, value: value, partly: p.Index != nil, unsure: ev.conditional})
		return expansion(quoted, value), true
	}
	return ev.fallbackWord(p, quoted), true
}

func (ev *evaluation) fallbackWord(p *syntax.ParamExp, quoted bool) []piece {
	if p.Exp.Word == nil {
		return expansion(quoted, effect.Value{})
	}
	pieces := ev.pieces(p.Exp.Word.Parts, quoted)
	misparse := quoted && strings.Contains(ev.written(p.Exp.Word), `\}`)
	for i := range pieces {
		pieces[i].expanded = !pieces[i].quoted
		if misparse {
			pieces[i].Value = OpaqueOutput(pieces[i].Value)
		}
	}
	return pieces
}
