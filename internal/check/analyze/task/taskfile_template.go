package task

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// expand fills in a Go template: variables, default and a few of Task's functions.
func (t *taskfile) expand(template node, vars *scope) string {
	return t.fill(template.text(), func(expression string) string {
		head, tail, piped := strings.Cut(expression, "|")
		words := templateWords(head + " " + tail)
		switch {
		case len(words) == 3 && words[0] == "default" && !piped:
			return t.orDefault(words[2], words[1], vars)
		case len(words) == 3 && words[1] == "default" && piped:
			return t.orDefault(words[0], words[2], vars)
		case len(words) == 2 && piped && slices.Contains([]string{"shellQuote", "q"}, words[1]):
			return quote(t.operand(words[0], vars))
		case len(words) == 2 && slices.Contains([]string{"shellQuote", "q"}, words[0]):
			return quote(t.operand(words[1], vars))
		case len(words) == 1:
			return t.operand(words[0], vars)
		}
		return effect.Hole
	})
}

func (t *taskfile) orDefault(word, fallback string, vars *scope) string {
	name, isVariable := strings.CutPrefix(word, ".")
	_, defined := vars.lookup(name)
	if _, set := t.Env[name]; defined || set || !isVariable {
		if value := t.operand(word, vars); value != "" {
			return value
		}
	}
	return t.operand(fallback, vars)
}

func (t *taskfile) operand(word string, vars *scope) string {
	if name, ok := strings.CutPrefix(word, "."); ok {
		if value, ok := vars.lookup(name); ok {
			return value
		}
		return t.environment(name)
	}
	if text, err := strconv.Unquote(word); err == nil {
		return text
	}
	if word == "exeExt" {
		return ""
	}
	return effect.Hole
}

// templateWords splits an action at the blanks outside its strings.
func templateWords(action string) (words []string) {
	for action = strings.TrimSpace(action); action != ""; action = strings.TrimSpace(action) {
		word, err := strconv.QuotedPrefix(action)
		if err != nil {
			word, _ = cutWord(action)
		}
		words, action = append(words, word), action[len(word):]
	}
	return words
}
