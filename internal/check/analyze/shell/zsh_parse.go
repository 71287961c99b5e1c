package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// hidesCode are the characters that can start an expansion, or move the end of text that the parser leaves unread.
const hidesCode = "$`'\"\\({"

// visitZsh looks for the spellings that the parser reads otherwise than zsh.
func (p *misparseChecker) visitZsh(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		p.flag(len(node.Args) > 0 && strings.HasPrefix(leadingText(node.Args[0].Parts), "{"), "a brace with no space after it")
		for i := 0; i < len(node.Args) && (i == 0 || node.Args[i-1].Lit() == "nocorrect"); i++ {
			p.flag(strings.Index(p.text(node.Args[i]), "=") > 0 && leadingText(node.Args[i].Parts) != "", "an assignment in the place of a command")
		}
	case *syntax.IfClause:
		p.flag(node.ThenPos.IsValid() && len(node.Cond) == 0, "an empty condition")
	case *syntax.WhileClause:
		p.flag(len(node.Cond) == 0, "an empty condition")
	case *syntax.Redirect:
		p.groupless[node.Hdoc] = true
		p.flag(node.N != nil && len(node.N.Value) > 1 && isNumber(node.N.Value), "a descriptor of two digits")
		// The parser misses <1-9> where a chunk of the text ends.
		end := node.Word.End().Offset()
		p.flag(node.Op == syntax.RdrIn && strings.Trim(node.Word.Lit(), digits) == "-" && p.between(end, end+1) == ">", "a range of numbers")
	case *syntax.BinaryTest:
		if word, ok := node.Y.(*syntax.Word); ok && node.Op == syntax.TsReMatch {
			p.groupless[word] = true
		}
	case *syntax.ParamExp:
		p.zshOperators(node)
	case *syntax.DblQuoted:
		p.zshParts(node.Parts, false)
	case *syntax.Word:
		p.zshParts(node.Parts, !p.groupless[node])
	}
}

func leadingText(parts []syntax.WordPart) string {
	if len(parts) > 0 {
		if lit, ok := parts[0].(*syntax.Lit); ok {
			return lit.Value
		}
	}
	return ""
}

func (p *misparseChecker) zshOperators(param *syntax.ParamExp) {
	p.flag(param.IsSet && param.Short && !inName(rune(param.Param.Value[0])), "a plus after a dollar sign")
	for _, modifier := range param.Modifiers {
		p.flag(strings.ContainsAny(modifier.Value, hidesCode) || strings.ContainsAny(modifierLetter(modifier.Value), "FW"), "a modifier that may expand something")
	}
	var words []*syntax.Word
	if param.Exp != nil {
		words = append(words, param.Exp.Word)
	} else if param.Repl != nil {
		words = append(words, param.Repl.Orig, param.Repl.With)
	}
	for _, word := range words {
		for i := 0; word != nil && i < len(word.Parts); i++ { // zsh counts braces, and the parser stops at the first that closes
			p.flag(strings.Contains(strings.ReplaceAll(leadingText(word.Parts[i:]), `\{`, ""), "{"), "a brace inside a pattern or default")
		}
	}
}

// zshParts checks the plain text of a word. Its parentheses, if it can have any, the parser leaves unread.
func (p *misparseChecker) zshParts(parts []syntax.WordPart, hasGroups bool) {
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			continue
		}
		group, opens := strings.CutPrefix(lit.Value, "(")
		p.flag(hasGroups && opens && strings.ContainsAny(group, hidesCode+";&<>\n"), "parentheses in a word that may hold a command")
		p.flag(hasGroups && strings.Contains(lit.Value, "(#"), "a pattern with flags")
		_, afterDollar, _ := strings.Cut(strings.ReplaceAll(strings.ReplaceAll(lit.Value, `\\`, ""), `\$`, ""), "$")
		if lit.Value == "$" {
			afterDollar = leadingText(parts[i+1:])
		}
		p.flag(strings.IndexAny(afterDollar, "[=^~") == 0, "a dollar sign that starts an expansion with no name")
		if i == 0 {
			continue
		}
		if param, ok := parts[i-1].(*syntax.ParamExp); ok && param.Short {
			p.flag(strings.HasPrefix(lit.Value, "["), "a subscript without braces")
			p.flag(param.Param.Value == "#" && strings.IndexAny(lit.Value, "-:?*@$") == 0, "the length of a special variable")
			lit.Value = takeSuffixes(param, lit.Value)
		}
	}
}

// takeSuffixes gives $name what zsh takes for a part of it, as in $10 and $file:h, and returns the rest of the text.
func takeSuffixes(param *syntax.ParamExp, text string) string {
	if isNumber(param.Param.Value) {
		rest := strings.TrimLeft(text, digits)
		param.Param.Value, text = param.Param.Value+strings.TrimSuffix(text, rest), rest
	}
	if next, size := utf8.DecodeRuneInString(text); size > 1 && unicode.In(next, unicode.Letter, unicode.Number) {
		param.Modifiers = append(param.Modifiers, &syntax.Lit{}) // whether the name goes on depends on the locale
	}
	for strings.HasPrefix(text, ":") {
		letter := modifierLetter(text[1:])
		if !strings.ContainsAny(letter, "aAcehlPqQrstu&FW") {
			break
		}
		end := strings.Index(text, letter) + 1
		param.Modifiers, text = append(param.Modifiers, &syntax.Lit{Value: text[1:end]}), text[end:]
		if letter == "s" { // which takes what follows
			return ""
		}
	}
	return text
}

// modifierLetter returns the letter after those that only say how often a modifier applies.
func modifierLetter(modifier string) string {
	rest := strings.TrimLeft(modifier, "fgw")
	return rest[:min(1, len(rest))]
}
