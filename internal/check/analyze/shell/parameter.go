package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// variable looks a name up, and notes whether its value is a guess.
func (w *way) variable(name string) variable {
	v := w.vars.get(name)
	switch {
	case !w.budget.Spend(Glance + v.size()):
		return variable{value: OpaqueOutput()}
	case name == "!" && w.jobs > 0:
		v.value = effect.Opaque(effect.FromJob)
	case name == "TMPDIR" && v.value.Text == "/tmp" && !v.assigned: // which is also what temp is without it
		v.value = w.oneOf(v.value, effect.Value{})
		v.unset = v.value.Text == ""
	}
	w.guessed = w.guessed || v.guessed
	return v
}

// parameter expands $name and ${…}.
func (w *way) parameter(p *syntax.ParamExp, quoted bool) []piece {
	if p.Param == nil {
		w.doubt("")
		return expansion(quoted, OpaqueOutput())
	}
	if p.Excl {
		return expansion(quoted, w.indirect(p))
	}
	values, set, listed := w.lookup(p)
	switch {
	case p.Length:
		return expansion(quoted, length(values, listed))
	case p.Slice != nil:
		values = w.slice(p, values, listed)
	case p.Repl != nil:
		values = mapValues(values, w.replacer(p.Repl))
	case p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull:
		if pieces, ok := w.fallback(p, values, set, quoted); ok {
			return pieces
		}
	case p.Exp != nil:
		values = mapValues(values, w.editor(p.Exp))
	}
	if p.Param.Value != "*" && !isIndex(p.Index, "*") {
		return expansion(quoted, values...)
	}
	separator := w.separators()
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
func (w *way) lookup(p *syntax.ParamExp) (values []effect.Value, set, listed bool) {
	name := p.Param.Value
	var value effect.Value
	switch n, numbered := count(effect.Literal(name)); {
	case name == "@" || name == "*":
		values = w.variable(positional).elements()
		return values, len(values) > 0, true
	case isIndex(p.Index, "@") || isIndex(p.Index, "*"):
		values = w.variable(name).elements()
		return values, len(values) > 0, true
	case name == "#":
		value, set = length(w.variable(positional).elements(), true), true
	case numbered && n > 0:
		value, set = w.variable(positional).at(n - 1)
	case p.Index != nil:
		value, set = w.element(w.variable(name), p.Index)
	default:
		value, set = w.variable(name).at(0)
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

func (w *way) element(array variable, index syntax.ArithmExpr) (effect.Value, bool) {
	if i, ok := constant(index); ok {
		return array.at(i)
	}
	w.subscript(array, index)
	w.guessed = true
	element := w.oneOf(append([]effect.Value{{}}, array.elements()...)...)
	element.Splits = false
	return element, element.Text != ""
}

// subscript follows the index of an array, which is arithmetic unless it is a key.
func (w *way) subscript(array variable, index syntax.ArithmExpr) {
	if word, ok := index.(*syntax.Word); ok && array.keyed {
		w.word(word)
	} else {
		w.arithmetic(index)
	}
}

func length(values []effect.Value, listed bool) effect.Value {
	if !listed || Origins(values...) != 0 {
		return number()
	}
	return effect.Literal(strconv.Itoa(len(values)))
}

// indirect expands ${!name}, and the listings of names and indexes.
func (w *way) indirect(p *syntax.ParamExp) effect.Value {
	if p.Names != 0 || isIndex(p.Index, "@") || isIndex(p.Index, "*") {
		names := number()
		if p.Names != 0 || w.variable(p.Param.Value).keyed {
			names = OpaqueOutput()
		}
		names.Splits = true
		return names
	}
	values, _, _ := w.lookup(p)
	name := effect.Join(values, " ").Text
	if !syntax.ValidName(name) || p.Exp != nil || p.Repl != nil || p.Slice != nil {
		w.doubt("expand a variable whose name cannot be worked out")
		return effect.Opaque(effect.FromEnv | effect.FromSecret)
	}
	return w.variable(name).scalar()
}

// fallback expands the word of ${name:-word} and its kin, if the way uses it.
func (w *way) fallback(p *syntax.ParamExp, values []effect.Value, set, quoted bool) ([]piece, bool) {
	op, value := p.Exp.Op.String(), effect.Join(values, " ")
	present := set && (value.Text != "" || op[0] != ':')
	if value.Text != "" && strings.Trim(value.Text, effect.Hole) == "" {
		i, ok := w.choose(2)
		if !ok {
			return expansion(quoted, OpaqueOutput(value, w.joined(w.fallbackWord(p, quoted)))), true
		}
		present = i == 0
	}
	uses := present == strings.HasSuffix(op, "+")
	if strings.HasSuffix(op, "?") && !present {
		w.exits.add(fails(w.route))
	}
	if strings.HasSuffix(op, "?") || !uses && w.guessed {
		// The shell exits at ${name:?}, and a guess may be wrong: look at the word anyway.
		w.tentative = true
		w.fallbackWord(p, quoted)
		uses = false
	}
	switch {
	case !uses && strings.HasSuffix(op, "+"):
		return expansion(quoted, effect.Value{}), true
	case !uses:
		return nil, false
	case strings.HasSuffix(op, "="):
		value = w.joined(w.fallbackWord(p, quoted))
		w.assign(assignment{name: p.Param.Value, value: value, partly: p.Index != nil, unsure: w.tentative})
		return expansion(quoted, value), true
	}
	return w.fallbackWord(p, quoted), true
}

func (w *way) fallbackWord(p *syntax.ParamExp, quoted bool) []piece {
	if p.Exp.Word == nil {
		return expansion(quoted, effect.Value{})
	}
	pieces := w.pieces(p.Exp.Word.Parts, quoted)
	misread := quoted && strings.Contains(w.written(p.Exp.Word), `\}`)
	for i := range pieces {
		pieces[i].expanded = !pieces[i].quoted
		if misread {
			pieces[i].Value = OpaqueOutput(pieces[i].Value)
		}
	}
	return pieces
}
