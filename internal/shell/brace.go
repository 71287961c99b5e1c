package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// maxBraces bounds the words that one brace expansion is followed into.
const maxBraces = 256

func (w *way) braces(word *syntax.Word) []*syntax.Word {
	split := *word
	if !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for each, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) == maxBraces {
			return w.manyBraces(&split, words)
		}
		words = append(words, w.rejoined(each))
	}
	if !w.afford(len(words) * len(word.Parts) / wordsPerStep) {
		return words[:1]
	}
	return words
}

// manyBraces takes a long range of numbers, as in {1..1000}, for any number.
func (w *way) manyBraces(split *syntax.Word, first []*syntax.Word) []*syntax.Word {
	for i, part := range split.Parts {
		brace, ok := part.(*syntax.BraceExp)
		if ok && brace.Sequence && isNumber(brace.Elems[0].Lit()) && isNumber(brace.Elems[1].Lit()) {
			split.Parts[i] = &syntax.ParamExp{Param: &syntax.Lit{Value: "?"}}
		} else if ok {
			w.report(effect.UnknownLimit, "expand to more words than stile can follow")
			return first
		}
	}
	return []*syntax.Word{split}
}

// rejoined reads the parts of an expanded word as one text, as bash does: that
// can complete a tilde, but also a variable's name or a substitution.
func (w *way) rejoined(word *syntax.Word) *syntax.Word {
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		lit, isLit := part.(*syntax.Lit)
		if isLit && lit.Value == "" {
			continue
		}
		if isLit && (lit.Value == `\` || lit.Value == "`") { // as in {Z..a}
			w.doubt("make an expansion out of braces")
		}
		if len(parts) == 0 {
			parts = append(parts, part)
			continue
		}
		switch last := parts[len(parts)-1].(type) {
		case *syntax.Lit:
			if strings.HasSuffix(last.Value, "$") {
				w.doubt("make an expansion out of braces")
			}
			if isLit {
				parts[len(parts)-1] = &syntax.Lit{Value: last.Value + lit.Value}
				continue
			}
		case *syntax.ParamExp:
			if isLit && last.Short && syntax.ValidName(last.Param.Value) && inName(rune(lit.Value[0])) {
				w.doubt("make a variable's name out of braces")
			}
		}
		parts = append(parts, part)
	}
	return &syntax.Word{Parts: parts}
}
