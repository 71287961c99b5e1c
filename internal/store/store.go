// Package store keeps requests, remembered answers and the audit in a database.
//
// Its SQL is what SQLite and PostgreSQL share. Each database's driver and schema
// are in a package of their own.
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

// Store is an open database. It is safe for concurrent use, by many processes.
type Store struct {
	db *sql.DB
}

// New brings the database up to date and takes it over. The migrations are SQL
// files, whose order by name gives their versions. The database must let only
// one transaction write at a time.
func New(ctx context.Context, db *sql.DB, migrations fs.FS) (*Store, error) {
	s := &Store{db}
	if err := s.migrate(ctx, migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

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
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the cause matters more, and a failed rollback commits nothing
		return err
	}
	return tx.Commit()
}

// A runner is the database or a transaction in it.
type runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// change runs a statement and counts the rows that it changed.
func change(ctx context.Context, db runner, statement string, args ...any) (int, error) {
	result, err := db.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	changed, err := result.RowsAffected()
	return int(changed), err
}

// collect runs a query and scans each of its rows. The result is never nil.
func collect[T any](ctx context.Context, db runner, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	all := []T{}
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// first returns the first of some rows, or [ErrNotFound].
func first[T any](rows []T, err error) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if len(rows) == 0 {
		return none, ErrNotFound
	}
	return rows[0], nil
}
