// Package store keeps requests, remembered answers and the audit in a database.
//
// Its SQL is what SQLite and PostgreSQL share. Each database's driver and schema
// are in a package of their own. SQLite numbers placeholders as they first appear,
// so $1 comes before $2 in every statement.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
)

// ErrNotFound is the error for an id that names nothing.
var ErrNotFound = errors.New("not found")

// ErrTaken is the error for a new thing whose name or id another has.
var ErrTaken = errors.New("is in use")

// ErrTooLong is the error for a value that the database would refuse at every try.
var ErrTooLong = errors.New("a name, an id or a path is too long to be stored")

// Store is an open database. It is safe for concurrent use, by many processes.
type Store struct {
	db      *sql.DB
	dialect Dialect
	// agent is the name of the token that calls are made with. It is empty in a user's own store.
	agent string
}

// Dialect is what differs between the databases.
type Dialect struct {
	// Migrations are SQL files, whose order by name gives their versions.
	Migrations fs.FS
	// Lock begins each transaction, so that only one writes at a time. It is
	// empty for a database that sees to that itself.
	Lock string
	// Trigrams says that the database has a full-text index of that name. See [Store.Index].
	Trigrams bool
}

// New brings the database up to date and takes it over.
func New(ctx context.Context, db *sql.DB, dialect Dialect) (*Store, error) {
	s := &Store{db: db, dialect: dialect}
	if err := s.migrate(ctx, dialect.Migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// For returns the store as one of a team's agents uses it. Through that, no
// call meets another agent's requests, memories or entries.
func (s *Store) For(agent string) *Store { return &Store{s.db, s.dialect, agent} }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// migrate works in one transaction, since many hooks may find an old schema at once.
func (s *Store) migrate(ctx context.Context, migrations fs.FS) error {
	files, err := fs.Glob(migrations, "*/*.sql")
	if err != nil {
		return err
	}
	const current = `SELECT COALESCE(MAX(version), 0) FROM migrations`
	var version int
	if s.db.QueryRowContext(ctx, current).Scan(&version) == nil && version == len(files) {
		return nil
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, current).Scan(&version); err != nil {
			return err
		}
		if version > len(files) {
			return fmt.Errorf("its version is %d, from a newer stile; this one reads up to %d", version, len(files))
		}
		for _, file := range files[version:] {
			version++
			script, err := fs.ReadFile(migrations, file)
			if err == nil {
				_, err = tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO migrations VALUES (%d);", script, version))
			}
			if err != nil {
				return fmt.Errorf("migration %d: %w", version, err)
			}
		}
		return nil
	})
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if s.dialect.Lock != "" {
		_, err = tx.ExecContext(ctx, s.dialect.Lock)
	}
	if err == nil {
		err = work(tx)
	}
	if err != nil {
		_ = tx.Rollback() // the cause matters more, and a failed rollback commits nothing
		if fault, ok := errors.AsType[codedError](err); ok && fault.SQLState() == limitExceeded {
			return ErrTooLong
		}
		return err
	}
	return tx.Commit()
}

// A codedError is PostgreSQL's, which this package does not link.
type codedError interface {
	error
	SQLState() string
}

// limitExceeded is the code for a value that does not fit an index.
const limitExceeded = "54000"
