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
