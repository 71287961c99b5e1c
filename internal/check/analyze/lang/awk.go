package lang

import (
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Awk reads a program for any of the usual awks.
func Awk(program string) Reading {
	ts, ok := lexAwk(program)
	a := awkReader{tokens: ts, levels: []awkLevel{{}}}
	if !ok {
		a.unknown()
	}
	for i := range ts {
		switch ts[i].kind {
		case word:
			a.word(i)
		case symbol:
			a.symbol(i)
		}
	}
	return a.Reading
}

type awkReader struct {
	Reading
	tokens
	levels []awkLevel // one for the program, and one for each open bracket
}

// awkLevel says whether < and > redirect, which they do only outside the
// brackets of their own statement.
type awkLevel struct{ printing, getting bool }

var awkStatementEnds = []string{";", "}", awkNewline}

func (a *awkReader) level() *awkLevel { return &a.levels[len(a.levels)-1] }

func (a *awkReader) unknown() {
	a.find(effect.UnknownCode, "run an awk program that stile cannot read")
}

func (a *awkReader) word(i int) {
	switch name := a.at(i).text; name {
	case "print", "printf":
		a.level().printing = true
	case "getline":
		a.level().getting = true
	case "system":
		a.run(i+2, a.at(i+1).is("(") && a.at(i+3).is(")"))
	case "ENVIRON":
		variable, ok := awkString(a.at(i + 2))
		if !ok || !a.at(i+1).is("[") || !a.at(i+3).is("]") {
			variable = ""
		}
		a.variable(variable)
	case "ARGV":
		if !a.compared(i) {
			a.find(effect.UnknownCode, "let an awk program choose the files it opens")
		}
	case "SYMTAB", "FUNCTAB", "extension":
		if name != "extension" || a.at(i+1).is("(") {
			a.unknown()
		}
	default:
		if !hasHole(name) {
			return
		}
		if !a.plainOperand(i) {
			a.unknown()
		}
		a.level().getting = true // it may be getline
	}
}

// compared reports whether the array element at i is only compared, as in
// FILENAME == ARGV[1].
func (a *awkReader) compared(i int) bool {
	if !a.at(i+1).is("[") || !a.at(i+3).is("]") {
		return false
	}
	before, after := a.at(i-1), a.at(i+4)
	endsOperand := after.is("{", ")", "&&", "||", "?") || after.is(awkStatementEnds...)
	return before.is("==", "!=") && endsOperand || after.is("==", "!=") && !before.is("getline", "++", "--")
}

// plainOperand reports whether the hole at i could not act, even if it held the
// name of a statement, a function or a special array.
func (a *awkReader) plainOperand(i int) bool {
	return a.at(i-1).is("$", "==", "!=", "<", "<=", ">", ">=", "=", "+", "-", "*", "/", "%", ",", "(", "[") && !a.at(i+1).is("(", "[")
}

func (a *awkReader) symbol(i int) {
	level := a.level()
	switch t := a.at(i); {
	case t.is("(", "["):
		a.levels = append(a.levels, awkLevel{})
	case t.is(")", "]") && len(a.levels) > 1:
		a.levels = a.levels[:len(a.levels)-1]
	case t.is(awkStatementEnds...):
		*level = awkLevel{}
	case t.is("&&", "||"):
		level.getting = false
	case t.is("|") && a.at(i+1).is("getline"):
		before := a.at(i - 2)
		a.run(i-1, before.kind == noToken || before.is("(", "{", "&&", "||") || before.is(awkStatementEnds...))
	case t.is("|"):
		a.run(i+1, a.endsStatement(i+2))
	case t.is("|&"):
		a.unknown()
	case t.is(">>"):
		a.open(&a.Appends, i+1, a.endsStatement(i+2), effect.UnresolvedPath)
	case t.is(">", ">=") && level.printing:
		a.open(&a.Writes, i+1, a.endsStatement(i+2), effect.UnresolvedPath)
	case t.is("<") && level.getting:
		level.getting = false
		a.open(&a.Reads, i+1, a.endsStatement(i+2) || a.at(i+2).is(")", ">", "==", "!=", "&&", "||"), effect.UnknownPath)
	}
}

func (a *awkReader) endsStatement(i int) bool {
	return i >= len(a.tokens) || a.at(i).is(awkStatementEnds...)
}

// run notes the command in the token at i, which must stand alone.
func (a *awkReader) run(i int, alone bool) {
	command, ok := awkString(a.at(i))
	if !ok || !alone || hasHole(command) {
		a.find(effect.UnknownCode, "run a command that an awk program puts together")
		return
	}
	add(&a.Shell, command)
}

// open notes the file named by the token at i, which must stand alone.
func (a *awkReader) open(names *[]string, i int, alone bool, otherwise effect.Rule) {
	name, ok := awkString(a.at(i))
	switch {
	case !ok || !alone:
		a.find(otherwise, "open a file whose name an awk program puts together")
	case strings.HasPrefix(name, "/inet"):
		a.find(effect.UnknownClient, "open a network connection from awk")
	case name != "-" || names != &a.Reads:
		add(names, name)
	}
}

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
