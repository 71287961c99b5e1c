package dossier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/redact"
)

const (
	maxFindings = 40
	maxPart     = 200 // bytes of one name or command in a finding
)

// findings describes the effects that matter, those in question first.
func findings(decided []effect.Verdict) (lines []string) {
	effects := slices.DeleteFunc(slices.Clone(decided), func(e effect.Verdict) bool {
		return e.Action == effect.Allow && (e.Rule == effect.RunKnown || e.Rule == effect.PathList || e.Rule == effect.ScriptRead)
	})
	slices.SortStableFunc(effects, func(a, b effect.Verdict) int { return cmp.Compare(a.Action, b.Action) })
	for i := range effects {
		if len(lines) == maxFindings {
			return append(lines, fmt.Sprintf("(%d more are not listed)", len(effects)-i))
		}
		lines = append(lines, finding(&effects[i]))
	}
	return slices.Compact(lines)
}

func finding(e *effect.Verdict) string {
	line := "in question: would "
	if e.Action.Runs() {
		line = "cleared: would "
	}
	line += part(cmp.Or(e.Detail, e.Rule.Info().Would, string(e.Kind)))
	for _, fact := range [...]struct{ name, value string }{
		{"command", e.Source}, {"reached through", strings.Join(e.Via, ", ")}, {"path", e.Path}, {"which leads to", e.Real},
		{"target", e.Target}, {"if", e.When}, {"secrets", strings.Join(e.Secrets, ", ")}, {"loses the only copy of", loss(e.Loss)},
	} {
		if fact.value != "" {
			line += "; " + fact.name + ": " + part(fact.value)
		}
	}
	return line
}

// part stays on one line, so that a name cannot pass for a finding of its own.
func part(text string) string { return display.Line(redact.Clipped(text, maxPart)) }

func loss(l *effect.Loss) string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("%d files, %d stashes, %d commits (%s)", l.Files, l.Stashes, l.Commits, cmp.Or(l.Unsure, strings.Join(l.Names, ", ")))
}
