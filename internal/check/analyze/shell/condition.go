package shell

import (
	"cmp"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// truth is the outcome of a test, ordered so that min is "and" and max is "or".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func (t truth) ends(w *way) ends {
	switch t {
	case yes:
		return succeeds(w.route)
	case no:
		return fails(w.route)
	default:
		return mayFail(w.route)
	}
}

// certainly rules a branch out only when the text itself settles it.
func (w *way) certainly(outcome bool, from ...effect.Value) truth {
	switch {
	case w.guessed || !effect.Join(from, "").Known():
		return maybe
	case outcome:
		return yes
	}
	return no
}

// matches tests a value against a pattern, as case and [[ ]] do.
func (w *way) matches(subject effect.Value, word *syntax.Word) truth {
	p := w.pattern(word)
	if p.pattern == "*" {
		return yes
	}
	if w.options.AnyCase || w.certainly(true, subject, p.value) == maybe {
		return maybe
	}
	if !p.isPattern() {
		return w.certainly(subject.Text == p.value.Text)
	}
	if re := w.compile(p, pattern.EntireString); re != nil && w.budget.Spend(len(p.pattern)*len(subject.Text)) {
		return w.certainly(re.MatchString(subject.Text))
	}
	return maybe
}

// test follows [[ … ]]. The parser nests !, && and || to the right, so their
// precedence is applied here.
func (w *way) test(expr syntax.TestExpr) truth {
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
		term := w.term(expr)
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
		expr, negated, w.tentative = chain.Y, false, true
	}
}

func (w *way) term(expr syntax.TestExpr) truth {
	switch expr := expr.(type) {
	case *syntax.Word:
		return w.unaryTest("-n", w.word(expr))
	case *syntax.ParenTest:
		return w.test(expr.X)
	case *syntax.UnaryTest:
		if word, ok := expr.X.(*syntax.Word); ok && expr.Op != syntax.TsNot {
			return w.unaryTest(expr.Op.String(), w.word(word))
		}
	case *syntax.BinaryTest:
		return w.binaryTest(expr)
	}
	w.doubt("")
	return maybe
}

func (w *way) binaryTest(expr *syntax.BinaryTest) truth {
	left, leftIsWord := expr.X.(*syntax.Word)
	right, rightIsWord := expr.Y.(*syntax.Word)
	switch op := expr.Op.String(); {
	case !leftIsWord || !rightIsWord:
		w.doubt("")
		return maybe
	case op == "=" || op == "==":
		return w.matches(w.word(left), right)
	case op == "!=":
		return w.matches(w.word(left), right).not()
	default:
		a, b := w.word(left), w.word(right)
		if expr.Op >= syntax.TsEql && expr.Op <= syntax.TsGtr && op[0] == '-' {
			w.evaluate(a, 0)
			w.evaluate(b, 0)
		}
		return w.compare(a, op, b)
	}
}

func (w *way) unaryTest(op string, operand effect.Value) truth {
	switch op {
	case "-n":
		return w.certainly(operand.Text != "", operand)
	case "-z":
		return w.certainly(operand.Text == "", operand)
	case "-v", "-R":
		w.checkName(operand)
	case "-t", "-o":
	default:
		w.host.List(w.site(), operand)
	}
	return maybe
}

func (w *way) compare(a effect.Value, op string, b effect.Value) truth {
	if op == "=" || op == "==" || op == "!=" {
		return w.certainly((a.Text == b.Text) == (op != "!="), a, b)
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
	return w.certainly(outcome)
}

// testWords follows test and [.
func (w *way) testWords(args []effect.Value) truth {
	switch {
	case len(args) == 1:
		return w.unaryTest("-n", args[0])
	case len(args) == 3 && args[1].Text == "==": // an error in dash
		return min(w.compare(args[0], "=", args[2]), maybe)
	case len(args) == 3 && args[0].Text != "!":
		return w.compare(args[0], args[1].Text, args[2])
	case len(args) == 2 && isOption(args[0]):
		return w.unaryTest(args[0].Text, args[1])
	case len(args) == 3 && isOption(args[1]) && len(args[1].Text) == 2 && args[1].Text != "-a" && args[1].Text != "-o":
		return w.testWords(args[1:]).not()
	}
	for i := 1; i < len(args); i++ {
		if op := args[i-1].Text; isOption(args[i-1]) && len(op) == 2 && op != "-a" {
			w.unaryTest(op, args[i])
		}
	}
	return maybe
}
