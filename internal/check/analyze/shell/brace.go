package shell

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

const (
	// maxBraces bounds the words that one brace expansion is followed into.
	maxBraces = 256
	// maxRange bounds those of ranges of numbers, which are not followed one by one.
	maxRange = 1_000_000
)

func (ev *evaluation) braces(word *syntax.Word) []*syntax.Word {
	var braces, commas, size int
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces, commas, size = braces+strings.Count(lit.Value, "{"), commas+strings.Count(lit.Value, ","), size+len(lit.Value)
		}
	}
	if braces > maxBraces {
		ev.report(effect.UnknownLimit, tooManyWords)
	}
	if braces == 0 || braces > maxBraces || !ev.budget.Spend(2*CostItem*commas) {
		return []*syntax.Word{word}
	}
	split := *word
	if !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for each := range expanded(nil, split.Parts) {
		if each == nil || len(words) == maxBraces {
			return ev.manyBraces(&split, words)
		}
		words = append(words, ev.rejoined(each))
		if !ev.budget.Spend(CostItem*(braces+len(each.Parts)) + size) {
			break
		}
	}
	return words
}

// expanded yields the words that begin with done and go on with a choice from each of rest's braces, and nil
// for a range that it cannot count. The parser's own package for this would link the C library into the hook.
func expanded(done, rest []syntax.WordPart) iter.Seq[*syntax.Word] {
	return func(yield func(*syntax.Word) bool) {
		i := slices.IndexFunc(rest, func(part syntax.WordPart) bool { _, ok := part.(*syntax.BraceExp); return ok })
		if i < 0 {
			yield(&syntax.Word{Parts: slices.Concat(done, rest)})
			return
		}
		choices, ok := choicesOf(rest[i].(*syntax.BraceExp))
		if !ok {
			yield(nil)
			return
		}
		for _, choice := range choices {
			for word := range expanded(slices.Concat(done, rest[:i]), slices.Concat(choice.Parts, rest[i+1:])) {
				if !yield(word) {
					return
				}
			}
		}
	}
}

// choicesOf returns what braces list, or enough of their range to pass maxBraces.
func choicesOf(brace *syntax.BraceExp) (choices []*syntax.Word, ok bool) {
	if !brace.Sequence {
		return brace.Elems, true
	}
	var numbers [3]int64 // from, to and step
	letters, width := false, 0
	first, last := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	for i, elem := range brace.Elems {
		text := elem.Lit()
		n, err := strconv.ParseInt(text, 10, 48) // so that no sum overflows
		switch digits := strings.TrimPrefix(text, "-"); {
		case err != nil && len(text) == 1:
			n, letters = int64(text[0]), true
		case err != nil:
			return nil, false
		case i < 2 && len(digits) > 1 && digits[0] == '0':
			width = max(len(first), len(last))
		}
		numbers[i] = n
	}
	from, to, step := numbers[0], numbers[1], max(1, numbers[2], -numbers[2])
	if to < from {
		step = -step
	}
	for i := range min((to-from)/step, maxBraces) + 1 {
		text := fmt.Sprintf("%0*d", width, from+i*step)
		if letters {
			text = string(rune(from + i*step))
		}
		choices = append(choices, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}})
	}
	return choices, true
}

const tooManyWords = "expand braces past the limit of 256 words, or of a million numbers"

// manyBraces takes a long range of numbers, as in {1..1000}, for any number.
func (ev *evaluation) manyBraces(split *syntax.Word, first []*syntax.Word) []*syntax.Word {
	numbers := 1.0
	for i, part := range split.Parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		split.Parts[i] = &syntax.ParamExp{Param: &syntax.Lit{Value: "?"}}
		numbers *= span(brace)
		if numbers > maxRange {
			ev.report(effect.UnknownLimit, tooManyWords)
			return first
		}
	}
	return []*syntax.Word{split}
}

// span returns how many numbers a range may give, which is endless for any other braces.
func span(brace *syntax.BraceExp) float64 {
	if !brace.Sequence {
		return math.Inf(1)
	}
	from, errFrom := strconv.ParseUint(brace.Elems[0].Lit(), 10, 64)
	to, errTo := strconv.ParseUint(brace.Elems[1].Lit(), 10, 64)
	if errFrom != nil || errTo != nil {
		return math.Inf(1)
	}
	return float64(max(from, to)-min(from, to)) + 1
}

// rejoined reads the parts of an expanded word as one text, as bash does: that
// can complete a tilde, but also a variable's name or a substitution.
func (ev *evaluation) rejoined(word *syntax.Word) *syntax.Word {
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		lit, isLit := part.(*syntax.Lit)
		if isLit && lit.Value == "" {
			continue
		}
		if isLit && (lit.Value == `\` || lit.Value == "`") { // as in {Z..a}
			ev.reportUnknown("make an expansion out of braces")
		}
		if len(parts) == 0 {
			parts = append(parts, part)
			continue
		}
		switch last := parts[len(parts)-1].(type) {
		case *syntax.Lit:
			if strings.HasSuffix(last.Value, "$") {
				ev.reportUnknown("make an expansion out of braces")
			}
			if isLit {
				parts[len(parts)-1] = &syntax.Lit{Value: last.Value + lit.Value}
				continue
			}
		case *syntax.ParamExp:
			if isLit && last.Short && syntax.ValidName(last.Param.Value) && inName(rune(lit.Value[0])) {
				ev.reportUnknown("make a variable's name out of braces")
			}
		}
		parts = append(parts, part)
	}
	return &syntax.Word{Parts: parts}
}
