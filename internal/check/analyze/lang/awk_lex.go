package lang

import "strings"

// awkNewline is the text of a newline token that may end a statement.
const awkNewline = "EOL"

type awkLexer struct {
	cursor
	tokens tokens
	// conditions says of each open parenthesis whether if, for or while opened it.
	conditions     []bool
	afterCondition bool
}

// lexAwk fails on text that is malformed or that awks would split differently.
func lexAwk(program string) (tokens, bool) {
	l := awkLexer{cursor: cursor{text: program}}
	for {
		l.skip(" \t\r")
		if l.done() {
			return l.tokens, len(l.conditions) == 0
		}
		if !l.token() {
			return l.tokens, false
		}
	}
}

func (l *awkLexer) emit(kind tokenKind, text string) { l.tokens = append(l.tokens, token{kind, text}) }

func (l *awkLexer) token() bool {
	switch b := l.peek(); {
	case l.accept("\\\n"), l.accept("\\\r\n"):
	case b == '#':
		l.until("\n")
	case l.accept("\n"):
		if last := l.tokens.last(); last.kind != symbol || last.is(")", "]", "}", "++", "--") {
			l.emit(symbol, awkNewline)
		}
	case l.accept(`"`):
		text, ok := l.escaped('"')
		l.emit(quoted, text)
		// No awk lets a string run over a line, so this one's start was misread.
		return ok && strings.Count(text, "\n") == strings.Count(text, "\\\n")+strings.Count(text, "\\\r\n")
	case isDigit(b):
		// Awk would find a name glued to the number, such as system in 1system.
		text := l.take(func(b byte) bool { return isWordOrHole(b) || b == '.' })
		l.emit(number, text)
		return strings.Trim(text, "0123456789abcdefABCDEFxX.\x00") == ""
	case isWordOrHole(b):
		l.emit(word, l.take(isWordOrHole))
	case l.accept("/"):
		return l.slash()
	default:
		return l.symbol()
	}
	return true
}

// slash tells a division from a regular expression by what came before.
func (l *awkLexer) slash() bool {
	last := l.tokens.last()
	switch {
	case last.is("++", "--", "length", "getline"), last.is(")") && l.afterCondition:
		return false
	case !endsAwkOperand(last):
		l.emit(pattern, "")
		return l.regex('/', bracketSyntax{posix: true, escapes: true})
	case l.accept("="):
		l.emit(symbol, "/=")
		return last.kind == word || last.is("]") || l.tokens.at(len(l.tokens)-3).is("$")
	}
	l.emit(symbol, "/")
	return !last.is("case", "switch", "func") // keywords only in some awks
}

func endsAwkOperand(t token) bool {
	switch t.kind {
	case word:
		return !t.is("print", "printf", "return", "else", "do", "in", "exit")
	case symbol:
		return t.is(")", "]")
	}
	return t.kind != noToken
}

func (l *awkLexer) symbol() bool {
	for _, pair := range []string{"&&", "||", "|&", ">>", ">=", "<=", "==", "!=", "!~", "++", "--"} {
		if l.accept(pair) {
			l.emit(symbol, pair)
			return true
		}
	}
	b := l.next()
	switch b {
	case '(':
		l.conditions = append(l.conditions, l.tokens.last().is("if", "for", "while"))
	case ')':
		open := len(l.conditions) - 1
		if open < 0 {
			return false
		}
		l.afterCondition, l.conditions = l.conditions[open], l.conditions[:open]
	}
	l.emit(symbol, string(b))
	return oneOf(b, "(){}[];,+-*%^!<>|?:~$=.")
}

// awkString decodes a string token. It fails on an escape that awks disagree on.
func awkString(t token) (string, bool) {
	var decoded strings.Builder
	for c := (cursor{text: t.text}); !c.done(); {
		b := c.next()
		if b == '\\' {
			i := strings.IndexByte(`"\nt`, c.next())
			if i < 0 {
				return "", false
			}
			b = "\"\\\n\t"[i]
		}
		decoded.WriteByte(b)
	}
	return decoded.String(), t.kind == quoted
}
