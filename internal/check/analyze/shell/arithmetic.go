package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// arithmetic follows expressions for what they assign and may run. Their value
// is only ever "a number".
func (w *way) arithmetic(exprs ...syntax.ArithmExpr) {
	for _, expr := range exprs {
		switch expr := expr.(type) {
		case *syntax.Word:
			w.evaluate(w.word(expr), 0)
		case *syntax.ParenArithm:
			w.arithmetic(expr.X)
		case *syntax.UnaryArithm:
			w.arithmetic(expr.X)
			if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
				w.assignNumber(expr.X)
			}
		case *syntax.BinaryArithm:
			if word, ok := expr.X.(*syntax.Word); !ok || expr.Op != syntax.Assgn || word.Lit() == "" {
				w.arithmetic(expr.X)
			}
			op := expr.Op.String()
			if op == "&&" || op == "||" || op == "?" {
				w.tentative = true
			}
			w.arithmetic(expr.Y)
			if divisor, _ := constant(expr.Y); divisor == 0 && (strings.ContainsAny(op, "/%") || strings.Contains(op, "**")) {
				w.miscalculate()
			}
			if assigns(op) {
				w.assignNumber(expr.X)
			}
		}
	}
}

// miscalculate notes that the expression may end in an error.
func (w *way) miscalculate() {
	w.tentative = true
	w.abort()
}

// isOperand reports whether text is a name or a decimal number, or stands for one.
func isOperand(text string) bool {
	text = strings.TrimPrefix(strings.TrimSpace(text), "-")
	return text == "" || text == "0" || text == effect.Hole || syntax.ValidName(text) || isNumber(text) && text[0] != '0'
}

// assigns reports whether arithmetic text changes a variable.
func assigns(text string) bool {
	for _, shift := range [...]string{"<<=", ">>=", "++", "--"} {
		if strings.Contains(text, shift) {
			return true
		}
	}
	for _, comparison := range [...]string{"==", "!=", "<=", ">="} {
		text = strings.ReplaceAll(text, comparison, "")
	}
	return strings.Contains(text, "=")
}

func (w *way) assignNumber(target syntax.ArithmExpr) {
	word, _ := target.(*syntax.Word)
	if word == nil {
		return
	}
	if element, ok := word.Parts[0].(*syntax.ParamExp); ok && element.Index != nil {
		w.assign(assignment{name: element.Param.Value, value: number(), partly: true})
	} else {
		w.assign(assignment{name: word.Lit(), value: number(), unsure: w.tentative})
	}
}

// evaluate checks text that bash takes as an expression. It looks names up
// again and again, and runs any substitution that it finds in a subscript.
func (w *way) evaluate(text effect.Value, depth int) {
	const maxLookups = 4
	if text.From&^(effect.FromPlain|effect.FromJob|effect.FromEnv) != 0 || strings.ContainsAny(text.Text, "[$`") || depth > maxLookups {
		w.report(effect.UnknownCode, "do arithmetic on text that may not be a number, which can run commands")
		return
	}
	if !isOperand(text.Text) {
		w.miscalculate()
		if !w.budget.Spend(Step + Item*len(text.Text)/2) {
			return
		}
	}
	changes := assigns(text.Text)
	for name := range strings.FieldsFuncSeq(text.Text, func(c rune) bool { return !inName(c) }) {
		if !syntax.ValidName(name) || !w.budget.Spend(Item) {
			continue
		}
		w.evaluate(effect.Join(w.variable(name).elements(), " "), depth+1)
		if changes {
			w.assign(assignment{name: name, value: number(), unsure: true})
		}
	}
}
