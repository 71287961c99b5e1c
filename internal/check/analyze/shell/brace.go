package shell

import (
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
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
	for each, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) == maxBraces {
			return ev.manyBraces(&split, words)
		}
		words = append(words, ev.rejoined(each))
		if !ev.budget.Spend(CostItem*(braces+len(each.Parts)) + size) {
			break
		}
	}
	return words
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
