// Package storetest gives tests a scratch store: SQLite, or PostgreSQL under the
// build tag postgres. So one suite runs against both.
package storetest

import (
	"testing"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

// Open connects to the store of a scratch machine, anew each time, until the test ends.
func Open(tb testing.TB, sys paths.System) *store.Store {
	tb.Helper()
	st, err := open(tb.Context(), sys)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := st.Close(); err != nil {
			tb.Error(err)
		}
	})
	return st
}
