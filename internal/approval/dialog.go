package approval

import (
	"context"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/store"
)

// Dialog puts questions to a person through the call's own approver.
type Dialog struct {
	// Remember stores the "always" answers.
	Remember func(context.Context, []store.Memory) error
	// Digest works the case's digest out anew, since the disk may change during a wait.
	Digest func() string
}

// Ask settles an open case.
func (d Dialog) Ask(ctx context.Context, c Case) (effect.Decision, error) {
	r, err := c.request(0)
	if err != nil {
		return effect.Decision{}, err
	}
	q := effect.Question{Call: c.Call, Reason: c.Decision.Reason}
	q.Effects = slices.DeleteFunc(slices.Clone(c.Decision.Effects), func(e effect.Effect) bool { return e.Action.Runs() })
	for _, p := range r.Paths {
		q.Paths = append(q.Paths, p.Path)
	}
	said, err := c.Call.Approver(ctx, q)
	if err != nil {
		return effect.Decision{}, fmt.Errorf("the user could not be asked (%w)", err)
	}
	reply := Reply{Approve: said.Approve, Reason: said.Reason, Paths: said.Paths}
	if said.Always {
		reply.Remember = &Remember{Scope: store.InSession}
	}
	answer, err := reply.answerTo(r)
	if err == nil && len(answer.Memories) > 0 {
		err = d.Remember(context.WithoutCancel(ctx), answer.Memories)
	}
	switch {
	case err != nil:
		return effect.Decision{}, err
	case answer.Status != store.Approved:
		return c.denied("", answer.Note), nil
	case d.Digest() != c.Digest:
		return effect.Decision{}, ErrChanged
	}
	return c.approved("", answer.Note), nil
}
