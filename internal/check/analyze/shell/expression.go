package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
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
		case *syntax.FlagsArithm:
			ev.reportUnknown("search an array with a subscript's flags")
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
		ev.setNumber(word.Lit(), ev.conditional)
	}
}

// setNumber assigns as arithmetic does. In zsh that makes an integer of a variable that may be new.
func (ev *evaluation) setNumber(name string, unsure bool) {
	old := ev.vars.stored(name)
	ev.assign(assignment{name: name, value: anyNumber(), unsure: unsure})
	if ev.zsh && (!old.assigned || old.guessed) {
		v := ev.vars.get(name)
		v.integer = true
		ev.vars = ev.vars.with(name, v)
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
			ev.setNumber(name, true)
		}
	}
}

// truth is the outcome of a test, ordered so that min is "and" and max is "or".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func (t truth) outcomes(ev *evaluation) outcomes {
	switch t {
	case yes:
		return succeeds(ev.route)
	case no:
		return fails(ev.route)
	default:
		return mayFail(ev.route)
	}
}

// truthOf returns outcome as a truth if the text alone settles it, and maybe if a value is guessed or has holes.
func (ev *evaluation) truthOf(outcome bool, from ...effect.Value) truth {
	switch {
	case ev.guessed || !effect.Join(from, "").Known():
		return maybe
	case outcome:
		return yes
	}
	return no
}

// matches tests a value against a pattern, as case and [[ ]] do.
func (ev *evaluation) matches(subject effect.Value, word *syntax.Word) truth {
	p := ev.pattern(word)
	if p.pattern == "*" {
		return yes
	}
	if ev.options.AnyCase || ev.truthOf(true, subject, p.value) == maybe {
		return maybe
	}
	if !p.isPattern() {
		return ev.truthOf(subject.Text == p.value.Text)
	}
	if re := ev.compile(p, pattern.EntireString); re != nil && ev.budget.Spend(len(p.pattern)*len(subject.Text)) {
		return ev.truthOf(re.MatchString(subject.Text))
	}
	return maybe
}

// test follows [[ … ]]. The parser nests !, && and || to the right, so their
// precedence is applied here.
func (ev *evaluation) test(expr syntax.TestExpr) truth {
	either, both, negated := no, yes, false
	for {
		if not, ok := expr.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot {
			expr, negated = not.X, !negated
			continue
		}
		chain, chained := expr.(*syntax.BinaryTest)
		chained = chained && (chain.Op == syntax.AndTest || chain.Op == syntax.OrTest)
		if chained {
			expr = chain.X
		}
		term := ev.term(expr)
		if negated {
			term = term.not()
		}
		both = min(both, term)
		if !chained {
			return max(either, both)
		}
		if chain.Op == syntax.OrTest {
			either, both = max(either, both), yes
		}
		expr, negated, ev.conditional = chain.Y, false, true
	}
}

func (ev *evaluation) term(expr syntax.TestExpr) truth {
	switch expr := expr.(type) {
	case *syntax.Word:
		return ev.unaryTest("-n", ev.word(expr))
	case *syntax.ParenTest:
		return ev.test(expr.X)
	case *syntax.UnaryTest:
		if word, ok := expr.X.(*syntax.Word); ok && expr.Op != syntax.TsNot {
			return ev.unaryTest(expr.Op.String(), ev.word(word))
		}
	case *syntax.BinaryTest:
		return ev.binaryTest(expr)
	}
	ev.reportUnknown("")
	return maybe
}

func (ev *evaluation) binaryTest(expr *syntax.BinaryTest) truth {
	left, leftIsWord := expr.X.(*syntax.Word)
	right, rightIsWord := expr.Y.(*syntax.Word)
	switch op := expr.Op.String(); {
	case !leftIsWord || !rightIsWord:
		ev.reportUnknown("")
		return maybe
	case op == "=" || op == "==":
		return ev.matches(ev.word(left), right)
	case op == "!=":
		return ev.matches(ev.word(left), right).not()
	default:
		a, b := ev.word(left), ev.word(right)
		if ev.zsh && expr.Op == syntax.TsReMatch {
			for _, name := range [...]string{"MATCH", "MBEGIN", "MEND", "match", "mbegin", "mend"} {
				ev.assign(assignment{name: name, value: OpaqueOutput(a), partly: true})
			}
		}
		if expr.Op >= syntax.TsEql && expr.Op <= syntax.TsGtr && op[0] == '-' {
			ev.evaluate(a, 0)
			ev.evaluate(b, 0)
		}
		return ev.compare(a, op, b)
	}
}

func (ev *evaluation) unaryTest(op string, operand effect.Value) truth {
	switch op {
	case "-n":
		return ev.truthOf(operand.Text != "", operand)
	case "-z":
		return ev.truthOf(operand.Text == "", operand)
	case "-v", "-R":
		ev.checkName(operand)
	case "-t":
		ev.evaluateOperands(operand)
	case "-o":
	default:
		ev.backend.List(ev.site(), operand)
	}
	return maybe
}

func (ev *evaluation) compare(a effect.Value, op string, b effect.Value) truth {
	if op == "=" || op == "==" || op == "!=" {
		return ev.truthOf((a.Text == b.Text) == (op != "!="), a, b)
	}
	x, xOK := decimal(a.Text)
	y, yOK := decimal(b.Text)
	order := cmp.Compare(x, y)
	outcome, numeric := map[string]bool{
		"-eq": order == 0, "-ne": order != 0, "-lt": order < 0, "-le": order <= 0, "-gt": order > 0, "-ge": order >= 0,
	}[op]
	if !xOK || !yOK || !numeric {
		return maybe
	}
	return ev.truthOf(outcome)
}

// testWords follows test and [.
func (ev *evaluation) testWords(args []effect.Value) truth {
	switch {
	case len(args) == 1:
		return ev.unaryTest("-n", args[0])
	case len(args) == 3 && args[1].Text == "==": // an error in dash
		return min(ev.compare(args[0], "=", args[2]), maybe)
	case len(args) == 3 && args[0].Text != "!":
		return ev.compare(args[0], args[1].Text, args[2])
	case len(args) == 2 && isOption(args[0]):
		return ev.unaryTest(args[0].Text, args[1])
	case len(args) == 3 && isOption(args[1]) && len(args[1].Text) == 2 && args[1].Text != "-a" && args[1].Text != "-o":
		return ev.testWords(args[1:]).not()
	}
	for i := 1; i < len(args); i++ {
		if op := args[i-1].Text; isOption(args[i-1]) && len(op) == 2 && op != "-a" {
			ev.unaryTest(op, args[i])
		}
	}
	return maybe
}
