package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// splitArguments splits text at commas outside brackets, into at most n pieces if n is positive.
func splitArguments(text string, n int) (pieces []string) {
	start, depth := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		case ',':
			if depth <= 0 && len(pieces) != n-1 {
				pieces, start = append(pieces, text[start:i]), i+1
			}
		}
	}
	return append(pieces, text[start:])
}

// function expands a call of one of make's functions.
func (m *makefile) function(name, text string) string {
	switch name {
	case "shell":
		return m.shellOutput(m.expand(text))
	case "eval":
		m.parse(m.expand(text))
		return ""
	case "info", "warning", "error":
		m.expand(text)
		return ""
	case "if", "or", "and":
		return m.choose(name, text)
	case "foreach":
		return m.forEach(splitArguments(text, 3))
	case "call":
		return m.call(splitArguments(text, 0))
	case "value":
		v, _ := m.lookup(m.expand(text))
		return v.text
	case "file":
		return m.fileFunction(m.expand(splitArguments(text, 2)[0]))
	case "guile", "let", "intcmp":
		m.expand(text)
		return m.markPartial()
	}
	count := 1
	if slices.Contains([]string{"subst", "patsubst", "wordlist"}, name) {
		count = 3
	} else if slices.Contains([]string{"filter", "filter-out", "findstring", "addprefix", "addsuffix", "word", "join"}, name) {
		count = 2
	}
	args := splitArguments(text, count)
	for i := range args {
		args[i] = m.expand(args[i])
	}
	if len(args) < count {
		return m.markPartial()
	}
	return m.textFunction(name, args)
}

func (m *makefile) choose(name, text string) (value string) {
	isSet := func(argument string) bool {
		outer := m.guessed
		m.guessed = false
		value = strings.TrimSpace(m.expand(argument))
		set := !m.equal(value, "")
		m.guessed = outer
		return set
	}
	if name == "if" {
		args := append(splitArguments(text, 3), "", "")
		if isSet(args[0]) {
			return m.expand(args[1])
		}
		return m.expand(args[2])
	}
	for _, argument := range splitArguments(text, 0) {
		switch set := isSet(argument); {
		case set && name == "or":
			return value
		case !set && name == "and":
			return ""
		case !set:
			value = ""
		}
	}
	return value
}

// with expands text while some variables have other values.
func (m *makefile) with(values map[string]string, text string) string {
	outer := m.locals
	defer func() { m.locals = outer }()
	m.locals = maps.Collect(maps.All(outer))
	m.fuel -= callFuel * len(outer)
	for name, value := range values {
		m.locals[name] = variable{text: value, builtIn: true}
	}
	return m.expand(text)
}

func (m *makefile) forEach(args []string) string {
	if len(args) < 3 {
		return m.markPartial()
	}
	name := strings.TrimSpace(m.expand(args[0]))
	return m.mapWords(m.expand(args[1]), func(word string) string { return m.with(map[string]string{name: word}, args[2]) })
}

func (m *makefile) call(args []string) string {
	values := map[string]string{}
	for i, argument := range append(args, make([]string, 9)...) { // those of an outer call are hidden
		values[strconv.Itoa(i)] = m.expand(argument)
	}
	v, ok := m.lookup(strings.TrimSpace(values["0"]))
	switch {
	case !ok:
		return m.markPartial()
	case !v.recursive:
		return v.text
	}
	return m.with(values, v.text)
}

// fileFunction turns $(file >name) into the redirection that does the same.
func (m *makefile) fileFunction(argument string) string {
	argument = strings.TrimSpace(argument)
	name := strings.TrimLeft(argument, "<>")
	operator, name := argument[:len(argument)-len(name)], quote(strings.TrimSpace(name))
	if operator == "<" {
		return m.output(m.task, m.Dir, "cat "+name)
	}
	m.step(m.task, m.Dir, "", "cat "+operator+name)
	return ""
}

func eachWord(text string, change func(string) string) string {
	var words []string
	for word := range strings.FieldsSeq(text) {
		word = change(word)
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// mapWords is eachWord that spends fuel.
func (m *makefile) mapWords(text string, change func(string) string) string {
	return eachWord(text, func(word string) string {
		if m.fuel >= 0 {
			word = change(word)
			if m.spend(word) {
				return word
			}
		}
		return m.markPartial()
	})
}

// textFunction applies a function to arguments that are already expanded.
func (m *makefile) textFunction(name string, args []string) string {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "strip":
		return strings.Join(strings.Fields(last), " ")
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(strings.FieldsSeq(last))), " ")
	case "addprefix":
		return m.mapWords(last, func(word string) string { return first + word })
	case "addsuffix":
		return m.mapWords(last, func(word string) string { return word + first })
	case "wildcard":
		// The shell expands a glob in the same way. Whether anything matches is not known.
		m.guessed = true
		return last
	case "origin":
		if _, ok := m.lookup(first); !ok {
			return "undefined"
		}
	}
	if !known(strings.Join(args, "")) {
		return effect.Hole
	}
	switch name {
	case "subst":
		if first == "" {
			return last + args[1]
		}
		m.fuel -= strings.Count(last, first) * len(args[1])
		if !m.spend("") {
			return effect.Hole
		}
		return strings.ReplaceAll(last, first, args[1])
	case "findstring":
		if strings.Contains(last, first) {
			return first
		}
		return ""
	case "words":
		return strconv.Itoa(len(strings.Fields(last)))
	case "word", "wordlist", "firstword", "lastword":
		return selectWords(name, args)
	}
	if change := m.wordFunction(name, args); change != nil {
		return m.mapWords(last, change)
	}
	return effect.Hole
}

func selectWords(name string, args []string) string {
	words := strings.Fields(args[len(args)-1])
	from, to := 1, 1
	switch name {
	case "lastword":
		from, to = len(words), len(words)
	case "word", "wordlist":
		from, _ = strconv.Atoi(strings.TrimSpace(args[0])) // make stops at a bad number
		to, _ = strconv.Atoi(strings.TrimSpace(args[len(args)-2]))
	}
	to = min(to, len(words))
	if from < 1 || from > to {
		return ""
	}
	return strings.Join(words[from-1:to], " ")
}

// wordFunction returns what a function does to each word, or nil.
func (m *makefile) wordFunction(name string, args []string) func(string) string {
	switch name {
	case "patsubst":
		return func(word string) string {
			if stem, ok := matchStem(strings.TrimSpace(args[0]), word); ok {
				return strings.Replace(strings.TrimSpace(args[1]), "%", stem, 1)
			}
			return word
		}
	case "filter", "filter-out":
		return func(word string) string {
			m.fuel -= len(args[0])
			matches := func(pattern string) bool { _, ok := matchStem(pattern, word); return ok }
			if slices.ContainsFunc(strings.Fields(args[0]), matches) == (name == "filter") {
				return word
			}
			return ""
		}
	case "dir":
		return func(word string) string { dir, _ := path.Split(word); return cmp.Or(dir, "./") }
	case "notdir":
		return func(word string) string { _, file := path.Split(word); return file }
	case "suffix":
		return path.Ext
	case "basename":
		return func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) }
	case "abspath", "realpath":
		return func(word string) string { return join(m.Dir, word) }
	}
	return nil
}
