package loss

import (
	"slices"

	"github.com/stile/stile/internal/effect"
)

// owns reports whether a file holds only the session's work, and no earlier step of the call puts other work there.
func (a *assessor) owns(file string, e *effect.Effect) bool {
	return a.made(file) && !a.received(file, e)
}

// withoutOwnEdits leaves out of a few lost files those where git only takes back the session's own changes.
func (l *look) withoutOwnEdits(lost []string) []string {
	slices.Sort(lost)
	lost = slices.Compact(lost)
	if len(lost) > few || !did([]*effect.Git{l.Git}, effect.GitCheckout, effect.GitRestore, effect.GitReset) {
		return lost
	}
	return slices.DeleteFunc(lost, func(file string) bool { return l.owns(file, l.effect) })
}
