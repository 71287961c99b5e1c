package policy

import (
	"regexp"
	"slices"
	"strings"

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
		if rule.Action <= v.action && applies(rule, &r.Call, e) || v.rule != effect.ProtectedShell && vouches(rule, &r.Call, e) {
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
	return slices.ContainsFunc(effects, func(e effect.Effect) bool { return applies(&rule, &call, &e) })
}

// applies reads a rule widely, as befits one that tightens.
func applies(rule *config.Rule, call *effect.Call, e *effect.Effect) bool {
	if rule.Tool != "" {
		return effect.Wildcard(rule.Tool, call.Tool)
	}
	matches := textMatcher(rule)
	return rule.Command == "" && call.Command != "" && matches(call.Command) ||
		slices.ContainsFunc(e.Commands, func(c effect.Command) bool {
			_, args, _ := strings.Cut(c.Text, " ")
			return matches(c.Text) || matches(c.Program+" "+args)
		})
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

func textMatcher(rule *config.Rule) func(text string) bool {
	switch {
	case rule.Command != "":
		return func(text string) bool { return matchesCommand(rule.Command, text) }
	case rule.Text != "":
		return func(text string) bool { return hasToken(normalised(text), normalised(rule.Text)) }
	}
	expression := regexp.MustCompile(rule.Regex)
	return func(text string) bool {
		return expression.MatchString(text) || expression.MatchString(normalised(text))
	}
}

// matchesCommand lets a last " *" match no arguments too.
func matchesCommand(pattern, text string) bool {
	pattern, text = normalised(pattern), normalised(text)
	return effect.Wildcard(pattern, text) || effect.Wildcard(strings.TrimSuffix(pattern, " *"), text)
}

func normalised(text string) string { return strings.Join(strings.Fields(text), " ") }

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
	inWord := func(c byte) bool {
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
	}
	return 0 < at && at < len(text) && inWord(text[at-1]) && inWord(text[at])
}
