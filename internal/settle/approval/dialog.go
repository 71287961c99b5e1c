package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// Dialog puts questions to a person through the call's own approver.
type Dialog struct {
	Approver effect.Approver
	// Remember stores the "always" answers.
	Remember func(context.Context, []store.Memory) error
}

// Ask settles an open case.
func (d Dialog) Ask(ctx context.Context, c Case) (*effect.Outcome, error) {
	r, err := c.request()
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	q := effect.Question{Call: c.Call, Reason: c.Decision.Question, Grants: c.Decision.Offer}
	q.Verdicts = slices.DeleteFunc(slices.Clone(c.Decision.Verdicts), func(v effect.Verdict) bool { return v.Action.Runs() })
	for _, p := range r.Paths {
		q.Paths = append(q.Paths, p.Path)
	}
	said, err := d.Approver(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("the user could not be asked (%w)", err)
	}
	reply := Reply{Approve: said.Approve, Reason: said.Reason, Paths: said.Paths, Grant: said.Grant}
	if said.Always {
		reply.Remember = &Remember{Scope: store.InSession}
	}
	answer, err := reply.answerTo(r)
	if err == nil && len(answer.Memories) > 0 {
		err = d.Remember(context.WithoutCancel(ctx), answer.Memories)
	}
	switch {
	case err != nil:
		return nil, err
	case answer.Status == store.Approved && c.Redigest() != c.Digest:
		return nil, effect.ErrStale
	}
	return answered(answer), nil
}
