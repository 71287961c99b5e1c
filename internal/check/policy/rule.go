package policy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// A ruleMatcher matches the user's rules against the effects of one call. It keeps
// what it has worked out, since thousands of effects may share one long command.
type ruleMatcher struct {
	call      effect.Call
	wholeCall map[*config.Rule]bool
	plain     map[string]string
	compiled  map[string]*regexp.Regexp
}

func newRuleMatcher(call effect.Call) *ruleMatcher {
	return &ruleMatcher{call, map[*config.Rule]bool{}, map[string]string{}, map[string]*regexp.Regexp{}}
}

// A spelling is a command's text as it stands, and with one space between its words.
type spelling struct{ raw, plain string }

func (m *ruleMatcher) spell(text string) spelling {
	if _, known := m.plain[text]; !known {
		m.plain[text] = strings.Join(strings.Fields(text), " ")
	}
	return spelling{text, m.plain[text]}
}

// spellings returns those of the effect's commands, in order, and then those
// that name a program without its folder.
func (m *ruleMatcher) spellings(e *effect.Effect) []spelling {
	var written, bare []spelling
	for _, c := range e.Commands {
		written = append(written, m.spell(c.Text))
		if program, args, _ := strings.Cut(c.Text, " "); program != c.Program {
			bare = append(bare, m.spell(c.Program+" "+args))
		}
	}
	return append(written, bare...)
}

// apply lets the strictest of the rules that speak for the effect replace v.
func (m *ruleMatcher) apply(rules []config.Rule, e *effect.Effect, v verdict) verdict {
	if len(rules) == 0 {
		return v
	}
	var winner *config.Rule
	spellings := m.spellings(e)
	for i := range rules {
		rule := &rules[i]
		if winner != nil && winner.Action <= rule.Action {
			continue
		}
		mayLoosen := v.rule != effect.ProtectedShell // only a path rule opens a protected path
		if rule.Action <= v.action && m.matchesWidely(rule, spellings) || mayLoosen && m.matchesNarrowly(rule, e, spellings) {
			winner = rule
		}
	}
	if winner == nil {
		return v
	}
	return verdict{action: winner.Action, rule: effect.UserRule, would: "fall under the rule at " + winner.Where, advice: winner.Reason, stated: true}
}

// Matches reports whether a rule applies to any effect of the call.
func Matches(rule config.Rule, call effect.Call, effects []effect.Effect) bool {
	m := newRuleMatcher(call)
	return slices.ContainsFunc(effects, func(e effect.Effect) bool { return m.matchesWidely(&rule, m.spellings(&e)) })
}

// matchesWidely is the match for a rule that tightens: any command of the effect
// will do and, for a text or a regex, so will the call's whole text.
func (m *ruleMatcher) matchesWidely(rule *config.Rule, spellings []spelling) bool {
	if rule.Tool != "" {
		return effect.Wildcard(rule.Tool, m.call.Tool)
	}
	if _, known := m.wholeCall[rule]; !known && rule.Command == "" && m.call.Command != "" {
		m.wholeCall[rule] = m.matchesText(rule, m.spell(m.call.Command))
	}
	return m.wholeCall[rule] || slices.ContainsFunc(spellings, func(text spelling) bool { return m.matchesText(rule, text) })
}

// matchesNarrowly is the match for a rule that loosens. It covers the scripts and
// tasks that its command runs, but a command in the arguments of a wrapper only
// if it names that too: "timeout *" must not clear everything.
func (m *ruleMatcher) matchesNarrowly(rule *config.Rule, e *effect.Effect, spellings []spelling) bool {
	if rule.Command == "" {
		return rule.Tool != "" && effect.Wildcard(rule.Tool, m.call.Tool)
	}
	for i, c := range slices.Backward(e.Commands) {
		if c.Wraps && (i == len(e.Commands)-1 || !hasToken(rule.Command, e.Commands[i+1].Program)) {
			return false
		}
		if m.matchesText(rule, spellings[i]) {
			return true
		}
	}
	return false
}

func (m *ruleMatcher) matchesText(rule *config.Rule, text spelling) bool {
	switch {
	case rule.Command != "":
		return MatchesCommand(m.spell(rule.Command).plain, text.plain)
	case rule.Text != "":
		return hasToken(text.plain, m.spell(rule.Text).plain)
	}
	if m.compiled[rule.Regex] == nil {
		m.compiled[rule.Regex] = regexp.MustCompile(rule.Regex)
	}
	return m.compiled[rule.Regex].MatchString(text.raw) || m.compiled[rule.Regex].MatchString(text.plain)
}

// MatchesCommand is [effect.Wildcard], except that a last " *" matches no arguments too.
func MatchesCommand(pattern, text string) bool {
	return effect.Wildcard(pattern, text) || effect.Wildcard(strings.TrimSuffix(pattern, " *"), text)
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
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
}
