package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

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
	if listed && p.Index == nil {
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
	f := newField(ev.pieces(word.Parts, false))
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
