package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

const followEvery = 250 * time.Millisecond

// Tail shows the last matching entries, or all if the filter has no limit,
// oldest first. It returns the filter that picks the entries stored since.
func Tail(ctx context.Context, st *store.Store, f store.Filter, show func(store.Entry) error) (rest store.Filter, err error) {
	rest = f
	rest.Limit = 0
	last, err := st.LastEntryID(ctx)
	if err != nil {
		return rest, err
	}
	rest.AfterID = max(rest.AfterID, last)
	visit := func(e store.Entry) error {
		rest.AfterID = max(rest.AfterID, e.ID)
		return show(e)
	}
	if f.Limit == 0 {
		err = st.EachEntry(ctx, f, visit)
		return rest, err
	}
	f.SkipTotal = true
	page, _, err := st.Entries(ctx, f)
	for _, e := range slices.Backward(page) {
		if err == nil {
			err = visit(e)
		}
	}
	return rest, err
}

// Follow shows matching entries as they come, until ctx ends. It reports a
// fault in folding once, and carries on.
func Follow(ctx context.Context, sys paths.System, st *store.Store, f store.Filter, show func(store.Entry) error, report func(error)) error {
	reported := ""
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followEvery):
		}
		err := Fold(ctx, sys, st)
		if err != nil && err.Error() != reported && ctx.Err() == nil {
			reported = err.Error()
			report(err)
		}
		f, err = Tail(ctx, st, f, show)
		if err != nil {
			return cmp.Or(ctx.Err(), err) // the database has its own word for being stopped
		}
	}
}
