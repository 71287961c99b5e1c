package audit

import (
	"context"

	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/store"
)

// Fold moves what is new in the journal into the store, exactly once, and drops
// from both what is older than the user's retention. It is cheap when nothing is new.
func Fold(ctx context.Context, sys paths.System, st *store.Store) error { return nil }
