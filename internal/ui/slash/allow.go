package slash

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/ui/actions"
)

// allow is `stile allow` in the session's project.
func (c Console) allow(ctx context.Context, s *session.Session, words []string) (actions.Output, error) {
	st, err := sqlite.Open(ctx, c.System)
	if err != nil {
		return actions.Output{}, err
	}
	defer st.Close() //nolint:errcheck // each write is already committed
	grants := actions.Grants{Store: st, Env: check.Env{System: c.System, Workspace: s.Workspace, Config: s.Config()}, Dir: c.Call.Dir}
	switch {
	case len(words) == 0:
		_, out, err := grants.List(ctx, false)
		return out, err
	case slices.Equal(words, []string{"last"}):
		return grants.KeepLast(ctx)
	case words[0] == "revoke":
		return grants.Revoke(ctx, words[1:])
	}
	return grants.Add(ctx, words)
}
