package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// zshParameter is parameter for zsh, where $name is a whole array, and its value is neither split nor a pattern.
func (ev *evaluation) zshParameter(p *syntax.ParamExp, quoted bool) []piece {
	values, set, listed := ev.zshLookup(p)
	if p.Length || p.IsSet {
		return expansion(true, anyNumber())
	}
	joins := quoted && listed && !isIndex(p.Index, "@") && (p.Param == nil || p.Param.Value != "@")
	if joins && p.Index == nil && len(values) > 1 && p.Param != nil && syntax.ValidName(p.Param.Value) {
		joins = !ev.holds(maybe) // whoever writes "$list" most likely means its elements, so they are judged too
	}
	if joins && p.Slice == nil {
		values, listed = ev.joinedByIFS(values), false
	}
	values, word := ev.operate(p, values, set, listed, quoted)
	for _, modifier := range p.Modifiers {
		values = mapValues(values, func(v effect.Value) effect.Value { return ev.modified(v, modifier.Value) })
	}
	if p.Flags != nil && !onlyRearranges(p.Flags.Value) || p.GlobSubst == syntax.OptOn && (word != nil || !effect.Join(values, "").Known()) {
		ev.reportUnknown("expand a variable in a way that can run commands")
	}
	switch {
	case p.Flags != nil, p.NestedParam != nil, p.RcExpand == syntax.OptOn, p.Split == syntax.OptOn && (quoted || word != nil),
		p.Exp != nil && p.Exp.Op >= syntax.MatchEmpty && p.Exp.Op <= syntax.ArrayIntersect:
		return expansion(true, anyWords(append(values, ev.joined(word))...))
	case word != nil:
		return word
	case joins:
		values = ev.joinedByIFS(values)
	}
	splits := !quoted && (p.Split == syntax.OptOn || p.Split == syntax.OptUnset && ev.holds(ev.inherited().splitsWords))
	pieces := expansion(quoted, values...)
	for i := range pieces {
		each := &pieces[i]
		each.expanded, each.literal, each.glue = splits, p.GlobSubst != syntax.OptOn, ev.separator()
		// Text that is not known may be empty, and then is no word at all.
		each.Splits = each.Splits || !quoted && !each.Known() && each.From&^(effect.FromPlain|effect.FromJob) != 0
	}
	return pieces
}

// onlyRearranges reports whether the flags of ${(flags)name} evaluate nothing.
func onlyRearranges(flags string) bool {
	for {
		flags = strings.TrimLeft(flags, "@0CFLMOQUafiknoquvz")
		if len(flags) < 3 || flags[0] != 's' && flags[0] != 'j' || strings.ContainsAny(flags[1:2], hidesCode+"[<") {
			return flags == ""
		}
		_, rest, closed := strings.Cut(flags[2:], flags[1:2])
		if !closed || strings.ContainsAny(flags, hidesCode) {
			return false
		}
		flags = rest
	}
}

func (ev *evaluation) zshLookup(p *syntax.ParamExp) (values []effect.Value, set, listed bool) {
	var v variable
	switch {
	case p.NestedParam != nil:
		values, set = []effect.Value{OpaqueOutput(ev.joined(ev.pieces([]syntax.WordPart{p.NestedParam}, false)))}, true
	case p.Param == nil:
		values = []effect.Value{{}}
	default:
		v = ev.variable(p.Param.Value)
		if listed = !v.unset && (v.list != nil || v.indexed || v.keyed); listed {
			values, set = v.elements(), true
		} else {
			values, set, listed = ev.lookup(&syntax.ParamExp{Param: p.Param})
		}
	}
	if p.Index == nil || isIndex(p.Index, "@") || isIndex(p.Index, "*") {
		return values, set, listed
	}
	from, to := p.Index, p.Index
	if pair, ok := p.Index.(*syntax.BinaryArithm); ok && pair.Op == syntax.Comma {
		from, to = pair.X, pair.Y
	}
	part, ok := zshRange(values, listed, from, to)
	switch {
	case ok && !v.keyed && listed && from == to:
		return []effect.Value{effect.Join(part, "")}, len(part) > 0, false
	case ok && !v.keyed:
		return part, set, listed
	case listed && from == to:
		element, set := ev.anyElement(variable{list: values, attributes: v.attributes}, p.Index)
		return []effect.Value{element}, set, false
	}
	ev.subscript(v, p.Index)
	some := effect.Opaque(origin(joinValues(values...)) | effect.FromEnv)
	if slices.ContainsFunc(values, func(v effect.Value) bool { return v.From != effect.FromEnv && v.From != effect.FromPlain }) {
		some = OpaqueOutput(some)
	}
	some.Splits = listed
	return []effect.Value{some}, set, listed
}

// zshRange returns some of an array's elements, or of a text's characters, and false if it is not known which.
func zshRange(values []effect.Value, listed bool, from, to syntax.ArithmExpr) ([]effect.Value, bool) {
	size, counted := len(values), !slices.ContainsFunc(values, func(v effect.Value) bool { return v.Splits })
	if !listed {
		size, counted = len(values[0].Text), values[0].Known() && isASCII(values[0].Text)
	}
	first, firstKnown := position(from, size)
	last, lastKnown := position(to, size)
	if !firstKnown || !lastKnown || !counted && !isIndex(to, "0") {
		return nil, false
	}
	end := min(last, size)
	start := min(max(first-1, 0), end)
	if listed {
		return values[start:end], true
	}
	return []effect.Value{effect.Literal(values[0].Text[start:end])}, true
}

// position reads a subscript, which counts from 1, or back from -1.
func position(index syntax.ArithmExpr, size int) (int, bool) {
	if minus, ok := index.(*syntax.UnaryArithm); ok && minus.Op == syntax.Minus {
		n, ok := constant(minus.X)
		return size + 1 - n, ok && n > 0 && n <= size
	}
	return constant(index)
}

// modified applies a modifier, such as the h of $file:h.
func (ev *evaluation) modified(v effect.Value, modifier string) effect.Value {
	switch {
	case v.Text == effect.Hole && v.From == effect.FromPlain && len(modifier) == 1 && strings.ContainsAny(modifier, "elrtu"):
		return orEmpty(v)
	case !v.Known() || !isASCII(v.Text) || !ev.budget.Spend(len(v.Text)):
		return OpaqueOutput(v)
	}
	head, tail := path.Split(strings.TrimRight(v.Text, "/"))
	extension := path.Ext(v.Text)
	switch modifier {
	case "h":
		if head = strings.TrimRight(head, "/"); head == "" {
			head = path.Dir(v.Text[:min(1, len(v.Text))])
		}
		return effect.Literal(head)
	case "t":
		return effect.Literal(tail)
	case "r":
		return effect.Literal(strings.TrimSuffix(v.Text, extension))
	case "e":
		return effect.Literal(strings.TrimPrefix(extension, "."))
	case "l":
		return effect.Literal(strings.ToLower(v.Text))
	case "u":
		return effect.Literal(strings.ToUpper(v.Text))
	case "a", "A", "P":
		return ev.absolute(v, modifier)
	}
	ev.abort() // it may be no modifier at all
	return OpaqueOutput(v)
}

// absolute applies :a, which reads ".." as text; :A, which then follows links; or :P, which follows links first.
func (ev *evaluation) absolute(v effect.Value, modifier string) effect.Value {
	ev.guessed = true
	var dir, file string
	if ev.dir != "" {
		dir, _ = ev.backend.ResolveDir(ev.dir)
	}
	switch {
	case v.Text == "", dir == "" && !ev.sys.IsAbs(v.Text):
	case modifier == "a":
		file = ev.sys.Abs(dir, v.Text)
	case modifier == "A":
		file, _ = ev.backend.ResolveDir(ev.sys.Abs(dir, v.Text))
	default:
		file, _ = ev.backend.ResolveDir(ev.sys.Join(dir, v.Text))
	}
	if file == "" {
		return OpaqueOutput(v)
	}
	return effect.Literal(file)
}
