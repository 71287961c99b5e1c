package approval

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// A Memory holds answers that were given before.
type Memory interface {
	Recall(ctx context.Context, digest, session, project string) ([]store.Memory, error)
	Queued(ctx context.Context, digest, session string) (bool, error)
}

// Recall applies remembered answers to an open case. One denial refuses the
// call. If only some of its effects are answered, it stays open for the rest.
// A case that a person already has, or wants to be asked, becomes theirs alone.
func Recall(ctx context.Context, st Memory, c Case) (effect.Decision, error) {
	memories, err := st.Recall(ctx, c.Digest, c.Call.Session, c.Workspace.Root())
	if err != nil {
		return effect.Decision{}, err
	}
	c.Decision.Effects = slices.Clone(c.Decision.Effects)
	unanswered := !slices.ContainsFunc(c.Decision.Effects, func(e effect.Effect) bool { return !e.Action.Runs() })
	for i := range c.Decision.Effects {
		e := &c.Decision.Effects[i]
		if e.Action.Runs() {
			continue
		}
		switch m := c.answerTo(e, memories); {
		case m == nil, e.Held && m.Action == effect.Allow:
			unanswered = true
		case m.Action == effect.Ask:
			unanswered, c.Decision.Action = true, effect.Ask
		case m.Action == effect.Allow:
			e.Action = effect.Allow
		default:
			return c.refused(effect.ByMemory, saying("The user has denied this for good", m.Reason)), nil
		}
	}
	if !unanswered {
		return c.allowed(effect.ByMemory, "The user has allowed this before."), nil
	}
	queued, err := st.Queued(ctx, c.Digest, c.Call.Session)
	if queued {
		c.Decision.Action = effect.Ask
	}
	return c.Decision, err
}

// answerTo returns a denial if there is one, or else the narrowest memory, or nil.
func (c *Case) answerTo(e *effect.Effect, memories []store.Memory) *store.Memory {
	var narrowest *store.Memory
	for i := range memories {
		switch m := &memories[i]; {
		case !c.concerns(m, e):
		case m.Action == effect.Deny:
			return m
		case narrowest == nil:
			narrowest = m
		}
	}
	return narrowest
}

func (c *Case) concerns(m *store.Memory, e *effect.Effect) bool {
	switch m.Subject {
	case store.OfCall:
		return true
	case store.OfTool:
		// A hazard in the tool's arguments is not the tool, and still asks.
		return m.Key == c.toolID() && (m.Action == effect.Deny || e.Rule == effect.UnknownTool || e.Rule == effect.DeclaredRisk)
	case store.OfPath:
		within := c.System.Within(e.Location(), m.Key)
		if m.Action == effect.Deny {
			return e.Path != "" && (within || e.Tree != nil && c.System.Within(m.Key, e.Location()))
		}
		return within && asksByPath(e) && (e.Rule == m.Rule || e.Rule == effect.OutsideRead)
	}
	return false
}

// asksByPath reports whether the effect's place is all that is in question.
func asksByPath(e *effect.Effect) bool {
	return e.Path != "" && !e.Encloses && (e.Rule == effect.OutsideRead || e.Rule == effect.OutsideWrite)
}
