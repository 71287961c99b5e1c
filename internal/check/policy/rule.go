package policy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// byRules lets the strictest of the user's rules that speak for the effect replace v.
func (r *Request) byRules(rules []config.Rule, e *effect.Effect, v verdict) verdict {
	var winner *config.Rule
	for i := range rules {
		rule := &rules[i]
		if winner != nil && winner.Action <= rule.Action {
			continue
		}
		// Only a path rule opens a protected path.
		if rule.Action <= v.action && r.applies(rule, e) || v.rule != effect.ProtectedShell && vouches(rule, &r.Call, e) {
			winner = rule
		}
	}
	if winner == nil {
		return v
	}
	return verdict{action: winner.Action, rule: effect.UserRule, would: "fall under the rule at " + winner.Where, advice: winner.Reason}
}

// Matches reports whether a rule applies to any effect of the call.
func Matches(rule config.Rule, call effect.Call, effects []effect.Effect) bool {
	r := Request{Call: call}
	return slices.ContainsFunc(effects, func(e effect.Effect) bool { return r.applies(&rule, &e) })
}

// applies reads a rule widely, as befits one that tightens.
func (r *Request) applies(rule *config.Rule, e *effect.Effect) bool {
	if rule.Tool != "" {
		return effect.Wildcard(rule.Tool, r.Call.Tool)
	}
	return rule.Command == "" && r.matchesWhole(rule) || slices.ContainsFunc(e.Commands, func(c effect.Command) bool {
		written, args, _ := strings.Cut(c.Text, " ")
		return r.matchesText(rule, c.Text) || written != c.Program && r.matchesText(rule, c.Program+" "+args)
	})
}

// matchesWhole reads the call's text once for each rule, however many effects it has.
func (r *Request) matchesWhole(rule *config.Rule) bool {
	matches, known := r.matchedWhole[rule]
	if !known && r.Call.Command != "" {
		if matches = r.matchesText(rule, r.Call.Command); r.matchedWhole == nil {
			r.matchedWhole = map[*config.Rule]bool{}
		}
		r.matchedWhole[rule] = matches
	}
	return matches
}

// vouches reads a rule narrowly, as befits one that loosens. It covers the
// scripts and tasks that its command runs, but a command in the arguments of a
// wrapper only if it names that too: "timeout *" must not clear everything.
func vouches(rule *config.Rule, call *effect.Call, e *effect.Effect) bool {
	if rule.Command == "" {
		return rule.Tool != "" && effect.Wildcard(rule.Tool, call.Tool)
	}
	for i, c := range slices.Backward(e.Commands) {
		if c.Wraps && (i == len(e.Commands)-1 || !hasToken(rule.Command, e.Commands[i+1].Program)) {
			return false
		}
		if matchesCommand(rule.Command, c.Text) {
			return true
		}
	}
	return false
}

func (r *Request) matchesText(rule *config.Rule, text string) bool {
	if rule.Command != "" {
		return matchesCommand(rule.Command, text)
	}
	plain := normalised(text)
	switch {
	case rule.Text != "":
		return hasToken(plain, normalised(rule.Text))
	case !strings.Contains(text, rule.Clue) && !strings.Contains(plain, rule.Clue):
		return false
	case r.compiled == nil:
		r.compiled = map[string]*regexp.Regexp{}
	}
	if r.compiled[rule.Regex] == nil {
		r.compiled[rule.Regex] = regexp.MustCompile(rule.Regex)
	}
	return r.compiled[rule.Regex].MatchString(text) || r.compiled[rule.Regex].MatchString(plain)
}

// matchesCommand lets a last " *" match no arguments too.
func matchesCommand(pattern, text string) bool {
	if pattern != "" && text != "" && inWord(pattern[0]) && inWord(text[0]) && pattern[0] != text[0] && pattern[0]|text[0] < utf8.RuneSelf {
		return false // as most rules are, at no cost
	}
	pattern, text = normalised(pattern), normalised(text)
	return effect.Wildcard(pattern, text) || effect.Wildcard(strings.TrimSuffix(pattern, " *"), text)
}

// normalised has one space between words, and makes no copy of a text that is already so.
func normalised(text string) string {
	last := byte(' ')
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c >= utf8.RuneSelf || c == ' ' && (last == ' ' || i == len(text)-1) {
			return strings.Join(strings.Fields(text), " ")
		}
		last = c
	}
	return text
}

// hasToken reports whether piece occurs in text without splitting a word at either end.
func hasToken(text, piece string) bool {
	for from := 0; piece != ""; {
		i := strings.Index(text[from:], piece)
		if i < 0 {
			break
		}
		if start := from + i; !splitsWord(text, start) && !splitsWord(text, start+len(piece)) {
			return true
		}
		from += i + 1
	}
	return false
}

func splitsWord(text string, at int) bool {
	return 0 < at && at < len(text) && inWord(text[at-1]) && inWord(text[at])
}

func inWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= utf8.RuneSelf
}
