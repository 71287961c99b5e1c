package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// Prune drops the entries from before a time, and the requests that were over by
// then. It writes nothing unless there is something to drop.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	return cmp.Or(
		s.drop(ctx, "entries", `created_at < $1`, before.UnixMilli()),
		s.drop(ctx, "kinds", `NOT EXISTS (SELECT 1 FROM tallies WHERE kind = kinds.id)`),
		s.drop(ctx, "requests", `created_at < $1 AND expires_at < $1`, before.UnixMilli()),
		s.drop(ctx, "journals", `id < $1`, before.UTC().Format(time.DateOnly)),
	)
}

// drop deletes rows in batches, so that no other writer waits long.
func (s *Store) drop(ctx context.Context, table, condition string, args ...any) error {
	ids := `SELECT id FROM ` + table + ` WHERE ` + condition + ` LIMIT 2000`
	for {
		found, err := first(collect(ctx, s.db, scanValue[bool], `SELECT EXISTS (`+ids+`)`, args...))
		if err != nil || !found {
			return err
		}
		if err := s.transact(ctx, func(tx *sql.Tx) error {
			_, err := change(ctx, tx, `DELETE FROM `+table+` WHERE id IN (`+ids+`)`, args...)
			return err
		}); err != nil {
			return err
		}
	}
}
