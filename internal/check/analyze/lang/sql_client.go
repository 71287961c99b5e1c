package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
	"d", "da", "db", "dc", "dC", "dd", "dD", "ddp", "dE", "des", "det", "deu", "dew", "df", "dF", "dg", "di", "dl",
	"dL", "dm", "dn", "do", "dO", "dp", "dP", "drds", "dRp", "dRs", "ds", "dt", "dT", "du", "dv", "dx", "dy",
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
