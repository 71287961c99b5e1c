//go:build postgres

package storetest

import (
	"context"
	"log"
	"sync"
	"testing"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/postgres"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/pgtest"
)

var (
	cluster *pgtest.Cluster

	mu        sync.Mutex
	databases = map[paths.System]string{}
)

// Main is the TestMain of a package that calls [Open].
func Main(m *testing.M) {
	var err error
	cluster, err = pgtest.Start("fsync=off")
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := cluster.Stop(); err != nil {
		log.Fatal(err)
	}
}

func open(ctx context.Context, sys paths.System) (*store.Store, error) {
	address, err := databaseOf(ctx, sys)
	if err != nil {
		return nil, err
	}
	return postgres.Open(ctx, address)
}

func databaseOf(ctx context.Context, sys paths.System) (address string, err error) {
	mu.Lock()
	defer mu.Unlock()
	if databases[sys] == "" {
		databases[sys], err = cluster.Database(ctx)
	}
	return databases[sys], err
}
