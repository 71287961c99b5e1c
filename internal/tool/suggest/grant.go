package suggest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/git"
)

// A need is a grant in one project.
type need struct {
	grant   effect.Grant
	project string
}

// recurringGrants returns the grants that at least so many approvals were about. It
// also returns the calls that they or the projects' present grants cover, which need no rule.
func recurringGrants(ctx context.Context, st *store.Store, calls []*pastCall, least int) ([]Suggestion, map[*pastCall]bool, error) {
	memories, err := st.Memories(ctx)
	if err != nil {
		return nil, nil, err
	}
	var needs []need
	needing := map[need][]*pastCall{}
	for _, past := range calls {
		for _, n := range past.needs() {
			if needing[n] == nil {
				needs = append(needs, n)
			}
			needing[n] = append(needing[n], past)
		}
	}
	suggestions, covered := []Suggestion{}, map[*pastCall]bool{}
	for _, n := range needs {
		held := slices.ContainsFunc(memories, func(m store.Memory) bool {
			return m.Subject == store.OfGrant && m.Key == n.grant.String() && m.Scope == store.InProject && m.Owner == n.project
		})
		if !held && (approvals(needing[n]) < least || slices.ContainsFunc(needing[n], (*pastCall).denied)) {
			continue
		}
		for _, past := range needing[n] {
			covered[past] = true
		}
		if !held {
			suggestions = append(suggestions, Suggestion{Grant: n.grant, Project: n.project, Approvals: approvals(needing[n]), Changes: entriesOf(needing[n])})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return cmp.Compare(b.Approvals, a.Approvals) })
	return suggestions, covered, nil
}

// needs goes by the audit, since a file that a call made is there now, and would count as one that it overwrites.
func (past *pastCall) needs() (found []need) {
	for i := range past.entries {
		for _, grant := range slices.Concat(past.entries[i].Metadata.Offer, past.entries[i].Metadata.Grants) {
			if n := (need{grant, past.Workspace.Root()}); n.project != "" && !slices.Contains(found, n) && past.mayKeep(grant) {
				found = append(found, n)
			}
		}
	}
	return found
}

// mayKeep reports whether a grant reads as what it is, and is narrow enough to hold for good.
func (past *pastCall) mayKeep(grant effect.Grant) bool {
	if display.Line(grant.Value) != grant.Value || strings.HasPrefix(grant.Value, "-") || strings.Contains(grant.Value, " -") {
		return false
	}
	if grant.Kind != effect.PathGrant {
		return true
	}
	_, isRepository := git.At(grant.Value)
	return (isRepository || deepInHome(past.System, grant.Value)) && past.Grantable(grant.Value) == nil
}
