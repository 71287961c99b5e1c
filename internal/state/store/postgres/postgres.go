// Package postgres opens the store that the replicas of a team's server share.
package postgres

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/stile/stile/internal/state/store"
)

//go:embed migrations
var migrations embed.FS

const (
	// lock makes the writers of all replicas take turns, migrations included. Its key spells "stile".
	// The timeout keeps a replica that freezes from stopping the others. A pooler would refuse it as a start-up parameter.
	lock = `SELECT set_config('idle_in_transaction_session_timeout', '15s', TRUE), pg_advisory_xact_lock(x'7374696c65'::bigint)`

	connections = 16
	// quiet is how long a listener hears nothing before it checks that it is still connected.
	quiet = 30 * time.Second
)

func configure(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.RuntimeParams["application_name"] = "stile-server"
	return config, nil
}

// Open connects to the database at a postgres:// address, and brings its schema up to date.
func Open(ctx context.Context, address string) (*store.Store, error) {
	config, err := configure(address)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	s, err := store.New(ctx, db, store.Dialect{Migrations: migrations, Lock: lock})
	if err != nil {
		return nil, fmt.Errorf("the database %s cannot be opened: %w", config.Database, err)
	}
	return s, nil
}

// Listen calls wake whenever any replica changes the queue or the audit, and
// once at first, for what came before. It returns when the connection or ctx ends.
func Listen(ctx context.Context, address string, wake func()) error {
	config, err := configure(address)
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx)) //nolint:errcheck // it only listened
	for _, err = conn.Exec(ctx, `LISTEN stile`); err == nil; err = awaitNotice(ctx, conn) {
		wake()
	}
	return err
}

func awaitNotice(ctx context.Context, conn *pgx.Conn) error {
	waiting, stop := context.WithTimeout(ctx, quiet)
	defer stop()
	if _, err := conn.WaitForNotification(waiting); waiting.Err() == nil {
		return err
	}
	pinging, stop := context.WithTimeout(ctx, quiet)
	defer stop()
	return conn.Ping(pinging)
}
