package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Code looks for plain signs of destruction, secret access and hidden code in
// Python, JavaScript, Ruby, Perl, PHP and the like. It goes by the names of
// calls and what stands near them, so an empty reading proves nothing.
func Code(text string) Reading {
	c := codeReader{cursor: cursor{text: text}, values: map[string]string{}, budget: maxCallsExamined}
	c.inMemory = strings.Contains(text, ":memory:")
	for c.skipToName(); !c.done() && c.budget > 0; c.skipToName() {
		start := c.pos
		name := c.take(isWord)
		c.assignment(name)
		c.loop(name)
		c.call(name, start)
	}
	return c.Reading
}

// These bounds keep the work linear in the text.
const (
	maxCallsExamined = 5000
	maxExpression    = 400
	maxResolved      = 1200
)

type codeReader struct {
	cursor
	Reading
	values   map[string]string // the expression last assigned to each name
	made     []string          // the folders that the code itself makes
	inMemory bool              // it uses a database that is never stored
	budget   int
}

// skipToName also passes over lines that are wholly comments.
func (c *codeReader) skipToName() {
	for !c.done() && !isWord(c.peek()) {
		if ahead := c.cursor; c.pos == 0 || c.text[c.pos-1] == '\n' {
			ahead.skip(" \t")
			if ahead.at("#") || ahead.at("//") {
				c.until("\n")
			}
		}
		c.next()
	}
}

func (c *codeReader) assignment(name string) {
	ahead := c.cursor
	ahead.skip(" ")
	if ahead.accept("=") && !oneOf(ahead.peek(), "=>~") {
		c.values[name] = strings.TrimSpace(expression(ahead.rest(), ";\n,"))
	}
}

// loop gives the variables of a for loop the value that they range over.
func (c *codeReader) loop(keyword string) {
	if keyword != "for" {
		return
	}
	header := strings.TrimLeft(c.rest()[:min(len(c.rest()), maxExpression)], " (")
	header = strings.Replace(expression(header, ":\n"), " of ", " in ", 1)
	if names, source, ok := strings.Cut(header, " in "); ok {
		for name := range strings.FieldsFuncSeq(names, isCommandGap) {
			c.values[name] = source
		}
	}
}

// expression returns the start of text, up to a closing bracket of an outer
// level or one of ends outside brackets and quotes.
func expression(text, ends string) string {
	c := cursor{text: text[:min(len(text), maxExpression)]}
	for depth := 0; !c.done(); {
		switch b := c.next(); {
		case oneOf(b, `'"`):
			c.escaped(b)
		case oneOf(b, "([{"):
			depth++
		case depth == 0 && (oneOf(b, ")]}") || oneOf(b, ends)):
			return c.text[:c.pos-1]
		case oneOf(b, ")]}"):
			depth--
		}
	}
	return c.text
}

// arguments returns what the name just read is called with. Ruby, Perl and PHP
// need no parentheses.
func (c *codeReader) arguments() (string, bool) {
	ahead := c.cursor
	spaced := ahead.skip(" ") != ""
	if ahead.accept("(") {
		return expression(ahead.rest(), ""), true
	}
	bare := spaced && (oneOf(ahead.peek(), `'"$%`) || 'A' <= ahead.peek() && ahead.peek() <= 'Z')
	return expression(ahead.rest(), ";\n"), bare
}

// receiver returns the start of the statement, up to the method at start.
func (c *codeReader) receiver(start int) string {
	before := c.text[max(0, start-maxExpression):start]
	if !strings.HasSuffix(before, ".") {
		return ""
	}
	return before[strings.LastIndexAny(before, ";\n")+1:]
}

// resolve returns an expression with the values of its names appended, and of the names in those.
func (c *codeReader) resolve(text string) string {
	seen := map[string]bool{}
	scan := cursor{text: text}
	for len(scan.text) < maxResolved {
		scan.take(func(b byte) bool { return !isWord(b) })
		if scan.done() {
			break
		}
		inPath := scan.pos > 0 && oneOf(scan.text[scan.pos-1], `./'"`)
		if name := scan.take(isWord); !inPath && !seen[name] && c.values[name] != "" {
			seen[name] = true
			scan.text += "\n" + c.values[name]
		}
	}
	return scan.text
}

func (c *codeReader) call(name string, start int) {
	kind := kindOfCall(name)
	if kind == otherCall {
		return
	}
	arguments, called := c.arguments()
	if !called {
		return
	}
	c.budget--
	first := strings.TrimSpace(expression(arguments, ","))
	switch kind {
	case makesFolder:
		c.made = append(c.made[max(0, len(c.made)-16):], first)
	case removesTree:
		c.removeTree(first)
	case removes:
		if strings.Contains(arguments, "recursive") {
			c.removeTree(first)
		}
		c.change(c.receiver(start) + first)
	case writes:
		c.change(first)
	case writesReceiver:
		c.change(c.receiver(start))
	case copies:
		c.open(first)
		c.change(strings.TrimPrefix(strings.TrimSpace(arguments), first))
	case opens:
		c.open(c.receiver(start) + first)
		if opensToWrite(arguments) {
			c.change(c.receiver(start) + arguments)
		}
	case runs:
		c.run(c.resolve(arguments))
	case shows:
		c.show(arguments)
	case sends:
		if name, ok := shownVariable(c.resolve(arguments)); ok && name == "" {
			c.harmful("sends the whole environment")
		}
	}
}

func (c *codeReader) harmful(detail string) { c.find(effect.RunHarmful, "run code that "+detail) }

func (c *codeReader) removeTree(target string) {
	resolved := c.resolve(target)
	ownFolder := isScratch(resolved) || slices.Contains(c.made, target)
	if !ownFolder || namesHomeOrSystem(resolved) {
		c.harmful("deletes a folder and all that is in it")
	}
}

func (c *codeReader) change(target string) {
	c.open(target)
	if namesHomeOrSystem(c.resolve(target)) {
		c.harmful("changes files in the home or system folders")
	}
}

func (c *codeReader) open(target string) {
	if name := secretFile(c.resolve(target)); name != "" {
		c.harmful("opens " + name)
	}
}

// run judges what is handed to a shell, an interpreter or a database.
func (c *codeReader) run(arguments string) {
	if slices.ContainsFunc(hiddenSources, substringOf(arguments)) {
		c.find(effect.RunHidden, "run code that executes decoded or downloaded text")
	}
	c.open(arguments)
	words := " " + strings.Join(strings.FieldsFunc(strings.ToLower(arguments), isCommandGap), " ") + " "
	switch {
	case slices.ContainsFunc([]string{" rm -rf ", " rm -fr ", " rm -r ", " rm --recursive "}, substringOf(words)):
		if !isScratch(arguments) || namesHomeOrSystem(arguments) {
			c.harmful("runs rm -r")
		}
	case slices.ContainsFunc(destructiveCommands, substringOf(words)):
		c.harmful("runs a destructive command")
	case slices.ContainsFunc(destructiveSQL, substringOf(words)) && !c.inMemory:
		c.harmful("destroys a database's data")
	}
}

func isCommandGap(c rune) bool { return c <= ' ' || strings.ContainsRune("'\"`,[]();", c) }

// show judges what is printed or sent.
func (c *codeReader) show(arguments string) {
	if slices.ContainsFunc(presenceTests, substringOf(arguments)) {
		return
	}
	if name, ok := shownVariable(c.resolve(arguments)); ok && name == "" {
		c.harmful("prints the whole environment")
	} else if ok {
		c.harmful("prints $" + shorten(name))
	}
}
