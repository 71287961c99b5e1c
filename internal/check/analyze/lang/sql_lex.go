package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// dialect is how one database and its client split text.
type dialect struct {
	backslashes  bool   // escape inside every string
	dollars      bool   // $tag$ quotes, and E strings with escapes
	hashComments bool   // and -- needs a blank after it
	lineEnds     bool   // a line holding only go or / ends a statement
	nameQuotes   string // besides the double quote
}

// dialects are PostgreSQL, MySQL and SQLite.
var dialects = [...]dialect{
	{dollars: true},
	{backslashes: true, hashComments: true, nameQuotes: "`"},
	{lineEnds: true, nameQuotes: "`["},
}

// sqlLexer hands each statement and client command to its reader. Words are in
// lower case.
type sqlLexer struct {
	cursor
	dialect
	reader    *sqlReader
	statement tokens
}

func (l *sqlLexer) run() {
	for !l.done() {
		if !l.token() {
			l.reader.unknown("run SQL whose quotes or comments databases read differently")
		}
	}
	l.flush()
}

func (l *sqlLexer) flush() {
	if len(l.statement) > 0 {
		l.reader.statement(l.statement)
	}
	l.statement = nil
}

func (l *sqlLexer) emit(kind tokenKind, text string) {
	l.statement = append(l.statement, token{kind, text})
}

func (l *sqlLexer) token() bool {
	switch b := l.peek(); {
	case l.accept("\n"):
		if ahead := l.cursor; l.lineEnds && slices.Contains([]string{"go", "/"}, strings.ToLower(strings.TrimSpace(ahead.until("\n")))) {
			l.cursor = ahead
			l.flush()
		}
	case l.skip(" \t\r\f") != "":
	case l.accept(";"), l.accept(`\G`):
		l.flush()
	case l.atLineComment():
		// PostgreSQL ends a comment at a carriage return, and the others do not.
		return !strings.Contains(strings.TrimSuffix(l.until("\n"), "\r"), "\r")
	case l.accept("/*"):
		return l.blockComment()
	case l.accept(`\`):
		l.reader.backslashCommand(l.until("\n"))
	case b == '.' && len(l.statement) == 0:
		l.reader.dotCommand(l.until("\n"))
	case b == '\'' || b == '"' || oneOf(b, l.nameQuotes):
		return l.quote(l.backslashes && b != '`')
	case b == '$' && l.dollars:
		return l.dollarQuote()
	case isDigit(b):
		l.emit(number, l.skip("0123456789."))
	case isSQLWord(b):
		return l.word()
	case l.accept("::"):
		l.emit(symbol, "::")
	default:
		l.emit(symbol, string(l.next()))
		return b != ':' || !isLetter(l.peek()) // psql pastes in the text of a :variable
	}
	return true
}

func isSQLWord(b byte) bool { return isWord(b) || b == '$' || b >= 0x80 }

func (l *sqlLexer) word() bool {
	text := strings.ToLower(l.take(isSQLWord))
	if text == "e" && l.dollars && l.at("'") {
		return l.quote(true)
	}
	l.emit(word, text)
	return true
}

func (l *sqlLexer) atLineComment() bool {
	if !l.hashComments {
		return l.at("--")
	}
	ahead := l.cursor
	return ahead.at("#") || ahead.accept("--") && (ahead.done() || ahead.peek() <= ' ' || len(l.statement) == 0)
}

// blockComment fails on a nested comment, and on one that MySQL runs.
func (l *sqlLexer) blockComment() bool {
	if l.accept("!") || l.accept("M!") {
		l.skip("0123456789")
		return false
	}
	comment, closed := l.past("*/")
	return closed && !strings.Contains(comment+"*", "/*")
}

// quote reads a string or a quoted name. A doubled quote makes two tokens.
func (l *sqlLexer) quote(backslashes bool) bool {
	end := l.next()
	if end == '[' {
		end = ']'
	}
	var text string
	var closed bool
	if backslashes {
		text, closed = l.escaped(end)
	} else {
		text, closed = l.past(string(end))
	}
	l.emit(quoted, text)
	// Whether a backslash escapes a quote depends on the server's settings.
	return closed && !strings.Contains(text, `\`+string(end))
}

func (l *sqlLexer) dollarQuote() bool {
	start := l.pos
	l.next()
	if !isDigit(l.peek()) {
		l.take(func(b byte) bool { return b != '$' && isSQLWord(b) })
	}
	if !l.accept("$") {
		l.emit(symbol, "$")
		return true
	}
	text, closed := l.past(l.text[start:l.pos])
	l.emit(quoted, text)
	return closed
}

// backslashCommand reads a line of psql, after its first backslash.
func (r *sqlReader) backslashCommand(line string) {
	if command, ok := strings.CutPrefix(line, "!"); ok {
		r.shell(command)
		return
	}
	c := cursor{text: line}
	name := c.until(" \t\r;")
	argument := strings.TrimSpace(c.rest())
	switch base := strings.TrimRight(name, "+S"); {
	case slices.Contains([]string{"i", "ir", "include", "include_relative", "."}, name):
		r.script(argument)
	case slices.Contains([]string{"o", "out", "g"}, name) && argument != "":
		r.output(argument)
	case strings.ContainsAny(argument, "`\\:=") || len(strings.Fields(argument)) > 2:
		// These would run a command, start another or paste in a variable.
		r.unknownStatement(`\` + name)
	case !slices.Contains(psqlQueries, base):
		r.unknownStatement(`\` + name)
	}
}

var psqlQueries = []string{
	"d", "da", "db", "dc", "dC", "dd", "dD", "ddp", "dE", "des", "det", "dew", "df", "dF", "dg", "di", "dl",
	"dL", "dm", "dn", "do", "dO", "dp", "dP", "drds", "dRp", "ds", "dt", "dT", "du", "dv", "dx", "dy",
	"dconfig", "dti", "dtv", "l", "list", "z", "sf", "sv", "x", "a", "t", "q", "quit", "g", "o", "timing", "pset",
	"conninfo", "encoding", "echo", "c", "connect", "h", "?",
}

// dotCommand reads a line of sqlite3.
func (r *sqlReader) dotCommand(line string) {
	c := cursor{text: line}
	name := c.until(" \t\r")
	argument := strings.TrimSpace(c.rest())
	switch {
	case slices.Contains([]string{".shell", ".system"}, name):
		r.shell(argument)
		if strings.ContainsAny(argument, `'"\`) { // sqlite3 quotes the words afresh
			r.unknownStatement(name)
		}
	case name == ".read":
		r.script(argument)
	case slices.Contains([]string{".output", ".once", ".backup", ".save"}, name) && argument != "":
		r.output(argument)
	case name == ".restore":
		r.find(effect.DataDestroy, "replace a database with a backup")
	case !slices.Contains(sqliteQueries, name):
		r.unknownStatement(name)
	}
}

var sqliteQueries = []string{
	".tables", ".table", ".schema", ".fullschema", ".indexes", ".indices", ".databases", ".dbinfo", ".dump", ".show",
	".help", ".version", ".headers", ".header", ".mode", ".width", ".nullvalue", ".separator", ".print", ".timer",
	".timeout", ".echo", ".bail", ".changes", ".eqp", ".stats", ".output", ".quit", ".exit", ".q",
}

func (r *sqlReader) shell(command string) {
	command = strings.TrimSpace(command)
	if command == "" || hasHole(command) {
		r.unknown("start a shell from a database client")
		return
	}
	add(&r.Shell, command)
}

func (r *sqlReader) script(name string) {
	r.unknown("run the SQL in a file")
	if plainFileName(name) {
		add(&r.Reads, name)
	}
}

func (r *sqlReader) output(name string) {
	if !plainFileName(name) {
		r.unknown("send a database's output to a place that stile cannot work out")
		return
	}
	add(&r.Writes, name)
}

// plainFileName rules out options, pipes, quoting and all that a client expands.
func plainFileName(name string) bool {
	c := cursor{text: name}
	c.take(func(b byte) bool { return isWord(b) || oneOf(b, "./-") })
	return name != "" && name[0] != '-' && c.done()
}
