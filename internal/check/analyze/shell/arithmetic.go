package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// arithmetic follows expressions for what they assign and may run. Their value
// is only ever "a number".
func (ev *evaluation) arithmetic(exprs ...syntax.ArithmExpr) {
	for _, expr := range exprs {
		switch expr := expr.(type) {
		case *syntax.Word:
			ev.evaluate(ev.word(expr), 0)
		case *syntax.ParenArithm:
			ev.arithmetic(expr.X)
		case *syntax.UnaryArithm:
			ev.arithmetic(expr.X)
			if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
				ev.assignNumber(expr.X)
			}
		case *syntax.BinaryArithm:
			if word, ok := expr.X.(*syntax.Word); !ok || expr.Op != syntax.Assgn || word.Lit() == "" {
				ev.arithmetic(expr.X)
			}
			op := expr.Op.String()
			if op == "&&" || op == "||" || op == "?" {
				ev.conditional = true
			}
			ev.arithmetic(expr.Y)
			if divisor, _ := constant(expr.Y); divisor == 0 && (strings.ContainsAny(op, "/%") || strings.Contains(op, "**")) {
				ev.arithmeticMayFail()
			}
			if assigns(op) {
				ev.assignNumber(expr.X)
			}
		}
	}
}

// arithmeticMayFail records that the expression may end in an error.
func (ev *evaluation) arithmeticMayFail() {
	ev.conditional = true
	ev.abort()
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

func (ev *evaluation) assignNumber(target syntax.ArithmExpr) {
	word, _ := target.(*syntax.Word)
	if word == nil {
		return
	}
	if element, ok := word.Parts[0].(*syntax.ParamExp); ok && element.Index != nil {
		ev.assign(assignment{name: element.Param.Value, value: anyNumber(), partly: true})
	} else {
		ev.assign(assignment{name: word.Lit(), value: anyNumber(), unsure: ev.conditional})
	}
}

// evaluate checks text that bash takes as an expression. It looks names up
// again and again, and runs any substitution that it finds in a subscript.
func (ev *evaluation) evaluate(text effect.Value, depth int) {
	const maxLookups = 4
	if text.From&^(effect.FromPlain|effect.FromJob|effect.FromEnv) != 0 || strings.ContainsAny(text.Text, "[$`") || depth > maxLookups {
		ev.report(effect.UnknownCode, "do arithmetic on text that may not be a number, which can run commands")
		return
	}
	if !isOperand(text.Text) {
		ev.arithmeticMayFail()
		if !ev.budget.Spend(CostStep + CostItem*len(text.Text)/2) {
			return
		}
	}
	changes := assigns(text.Text)
	for name := range strings.FieldsFuncSeq(text.Text, func(c rune) bool { return !inName(c) }) {
		if !syntax.ValidName(name) || !ev.budget.Spend(CostItem) {
			continue
		}
		ev.evaluate(effect.Join(ev.variable(name).elements(), " "), depth+1)
		if changes {
			ev.assign(assignment{name: name, value: anyNumber(), unsure: true})
		}
	}
}
