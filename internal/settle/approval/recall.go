package approval

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// Memories are the answers that were given before.
type Memories interface {
	Recall(ctx context.Context, digest, session, project string) ([]store.Memory, error)
	Queued(ctx context.Context, digest, session string) (bool, error)
}

// Recalled is what the remembered answers say of a case.
type Recalled struct {
	// Outcome is nil unless one answer denies the call, or they allow all that is open.
	Outcome *effect.Outcome
	// Allowed are the places of the verdicts that an answer allows.
	Allowed []int
	// Grants are those among the answers that were used, and Folders all that path grants name.
	Grants  []effect.Grant
	Folders []string
	// InForce are all the grants that hold for the case, used or not.
	InForce []effect.Grant
	// PersonOnly says that a person already has the case, or wants to be asked.
	PersonOnly bool
}

// Recall looks up the answers to an open case.
func Recall(ctx context.Context, st Memories, c Case) (Recalled, error) {
	memories, err := st.Recall(ctx, c.Digest, c.Call.Session, c.Workspace.Root())
	if err != nil {
		return Recalled{}, err
	}
	recalled := Recalled{Folders: grantedFolders(memories)}
	for _, m := range memories {
		if g, ok := m.Grant(); ok {
			recalled.InForce = append(recalled.InForce, g)
		}
	}
	open := 0
	for i := range c.Decision.Verdicts {
		v := &c.Decision.Verdicts[i]
		if !v.Action.Runs() {
			open++
		} else if !v.IsOutside() {
			continue
		}
		switch m := c.answerTo(v, memories); {
		case m == nil, v.Action.Runs() && (m.Action != effect.Deny || m.Subject != store.OfPath):
		case m.Action == effect.Deny:
			return Recalled{Outcome: &effect.Outcome{By: effect.ByMemory, Note: effect.Note{Kind: effect.DeniedBefore, Detail: m.Reason}}}, nil
		case m.Action == effect.Ask:
			recalled.PersonOnly = true
		case v.Settlers&effect.Memory != 0:
			recalled.Allowed = append(recalled.Allowed, i)
			if g, ok := m.Grant(); ok && !slices.Contains(recalled.Grants, g) {
				recalled.Grants = append(recalled.Grants, g)
			}
		}
	}
	if open > 0 && len(recalled.Allowed) == open {
		recalled.Outcome = &effect.Outcome{Action: effect.Allow, By: effect.ByMemory, Note: effect.Note{Kind: effect.ApprovedBefore}}
		return recalled, nil
	}
	queued, err := st.Queued(ctx, c.Digest, c.Call.Session)
	recalled.PersonOnly = recalled.PersonOnly || queued
	return recalled, err
}

// grantedFolders takes an "always allow" of changes under a path for a path grant too.
func grantedFolders(memories []store.Memory) (folders []string) {
	for _, m := range memories {
		if g, ok := m.Grant(); ok && g.Kind == effect.PathGrant {
			folders = append(folders, g.Value)
		} else if m.Subject == store.OfPath && m.Rule == effect.OutsideWrite && m.Action == effect.Allow {
			folders = append(folders, m.Key)
		}
	}
	return folders
}

// answerTo returns a denial if there is one, or else the narrowest memory, or nil.
func (c *Case) answerTo(e *effect.Verdict, memories []store.Memory) *store.Memory {
	var narrowest *store.Memory
	for i := range memories {
		switch m := &memories[i]; {
		case !c.concerns(m, e), c.isExcepted(m, e, memories):
		case m.Action == effect.Deny:
			return m
		case narrowest == nil:
			narrowest = m
		}
	}
	return narrowest
}

// isExcepted reports whether a path's denial gives way to the approval of a path inside it.
func (c *Case) isExcepted(denial *store.Memory, e *effect.Verdict, memories []store.Memory) bool {
	return denial.Subject == store.OfPath && denial.Action == effect.Deny && slices.ContainsFunc(memories, func(m store.Memory) bool {
		return m.Subject == store.OfPath && m.Action == effect.Allow && m.Scope == denial.Scope &&
			len(m.Key) > len(denial.Key) && c.System.Within(m.Key, denial.Key) && c.concerns(&m, e)
	})
}

func (c *Case) concerns(m *store.Memory, e *effect.Verdict) bool {
	switch m.Subject {
	case store.OfCall:
		return true
	case store.OfGrant: // a path grant works by widening the workspace instead
		return !e.Grant.IsZero() && (e.Grant.Kind != effect.PathGrant || e.Rule == effect.SandboxGrant && e.Path != "") && m.Key == e.Grant.String()
	case store.OfTool:
		// A hazard in the tool's arguments is not the tool, and still asks.
		return m.Key == c.Call.ToolID() && (m.Action == effect.Deny || e.IsTool() && e.Rule == e.Effect.Rule || e.Rule == effect.DeclaredRisk)
	case store.OfPath:
		within := c.System.Within(e.Location(), m.Key)
		if m.Action == effect.Deny {
			return e.Path != "" && (within || e.Tree != nil && c.System.Within(m.Key, e.Location()))
		}
		// Outside the workspace nothing checks for a loss, so only the very file that was allowed may be overwritten.
		harmless := !e.Destroys() || e.Absent || e.Kind == effect.Write && e.Tree == nil && c.System.Equal(e.Location(), m.Key)
		return within && harmless && asksByPath(e) && (e.Rule == m.Rule || e.Rule == effect.OutsideRead)
	}
	return false
}

// asksByPath reports whether the effect's place is all that is in question.
func asksByPath(e *effect.Verdict) bool {
	return e.Path != "" && !e.Encloses && e.IsOutside()
}
