package config

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/stile/stile/internal/effect"
)

func (r *reader) readRules(tables []*node) {
	for i, table := range tables {
		if rule, ok := r.readRule(table); ok {
			r.rules = append(slices.Grow(r.rules, len(tables)-i), rule)
		}
	}
}

func (r *reader) readRule(table *node) (Rule, bool) {
	rule := Rule{Where: r.where(table)}
	found, readable := 0, table.kind == unstable.Table
	fields := r.fields(table, "command", "text", "regex", "tool", "action", "reason", "examples")
	for _, n := range fields {
		ok := true
		switch n.key {
		case "action":
			rule.Action, ok = r.action(n)
		case "reason":
			rule.Reason, _ = r.text(n)
		case "examples":
			rule.Examples = r.texts(n)
		default:
			*rule.matcherAt(n.key), ok = r.text(n)
			found++
		}
		readable = readable && ok
	}
	if !readable {
		return rule, false
	}
	if err := rule.check(found, table.find("action") != nil); err != nil {
		r.skip(table, err.Error())
		return rule, false
	}
	// The unknown key may have been meant to narrow the rule.
	if rule.Action.Runs() && len(fields) < len(table.items) {
		r.skip(table, "a rule that lets calls run cannot have an unknown key")
		return rule, false
	}
	return rule, true
}

func (r *reader) texts(n *node) []string {
	var texts []string
	for _, item := range n.list() {
		if text, ok := r.text(item); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r *Rule) matcherAt(key string) *string {
	switch key {
	case "text":
		return &r.Text
	case "regex":
		return &r.Regex
	case "tool":
		return &r.Tool
	}
	return &r.Command
}

// check also sets the rule's clue.
func (r *Rule) check(matchers int, hasAction bool) error {
	key, pattern := r.Matcher()
	switch {
	case matchers != 1:
		return errors.New("a rule needs exactly one of command, text, regex and tool")
	case strings.TrimSpace(pattern) == "":
		return errors.New("the rule's pattern is empty")
	case !hasAction:
		return errors.New("a rule needs an action: allow, notify, review, ask or deny")
	case r.Action == effect.Allow && r.OnlyTightens():
		return fmt.Errorf("a %s rule can only tighten: use command to allow something", key)
	case r.Regex != "":
		tree, err := syntax.Parse(r.Regex, syntax.Perl)
		if err != nil {
			return err
		}
		r.Clue = clueOf(tree)
	}
	return nil
}

// clueOf returns the longest plain text that every match of an expression holds.
func clueOf(tree *syntax.Regexp) (clue string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError) { // which stands for any bad byte
			return string(tree.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if found := clueOf(part); len(found) > len(clue) {
				clue = found
			}
		}
	}
	return clue
}

// Matcher returns the key that says what the rule matches, and its value.
func (r Rule) Matcher() (key, pattern string) {
	switch {
	case r.Text != "":
		return "text", r.Text
	case r.Regex != "":
		return "regex", r.Regex
	case r.Tool != "":
		return "tool", r.Tool
	}
	return "command", r.Command
}

// OnlyTightens reports whether the rule matches raw text, which proves nothing safe.
func (r Rule) OnlyTightens() bool { return r.Text != "" || r.Regex != "" }
