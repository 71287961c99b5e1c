//go:build !postgres

package storetest

import (
	"context"
	"testing"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
)

// Main is the TestMain of a package that calls [Open].
func Main(m *testing.M) { m.Run() }

func open(ctx context.Context, sys paths.System) (*store.Store, error) { return sqlite.Open(ctx, sys) }
