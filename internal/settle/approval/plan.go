package approval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// PlanDigest ties a plan to its session, so that no other can use its approval.
func PlanDigest(session, plan string) string { return planPattern(hash(session), hash(plan)) }

func planPattern(session, plan string) string { return store.PlanPrefix + session + "-" + plan }

func hash(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(text))))
}

// PollPlan takes up the answer to a session's latest plan, if no call was waiting for it.
// It reports an approval once, and returns a rejection as a note for the agent.
func PollPlan(ctx context.Context, st *store.Store, session string, since time.Time) (approved bool, rejection effect.Note, err error) {
	switch r, err := st.LatestLike(ctx, planPattern(hash(session), "%"), since); {
	case errors.Is(err, store.ErrNotFound):
		return false, rejection, nil
	case err != nil:
		return false, rejection, err
	case r.Status == store.Approved:
		approved, err = st.Claim(ctx, r.ID, uuid.NewString())
		return approved, rejection, err
	case r.Status == store.Denied:
		return false, effect.Note{Kind: effect.PlanRejected, Detail: r.Note}, st.Heard(ctx, r.ID)
	}
	return false, rejection, nil
}

// NotePlan lets [PlanRan] know of a plan that was approved on a team's server.
func NotePlan(ctx context.Context, st *store.Store, c Case) error {
	r, err := c.request()
	if err != nil {
		return err
	}
	return st.Adopt(ctx, r)
}

// PlanRan reports whether a plan with this text has lately been approved and taken up.
func PlanRan(ctx context.Context, st *store.Store, plan string) (bool, error) {
	r, err := st.LatestLike(ctx, planPattern("%", hash(plan)), time.Now().Add(-PlanExpiry))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return r.Status == store.Executing, err
}

// PlanExpiry is longer than a question's, since a plan takes reading.
const PlanExpiry = 24 * time.Hour
