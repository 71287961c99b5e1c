package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

// Prune drops the entries from before a time, and the requests and memories that were
// over by then. It writes nothing unless there is something to drop.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	err := cmp.Or(
		s.drop(ctx, "entries", "id", `created_at < $1`, before.UnixMilli()),
		s.drop(ctx, "kinds", "id", `NOT EXISTS (SELECT 1 FROM tallies WHERE kind = kinds.id)`),
		s.drop(ctx, "requests", "id", `created_at < $1 AND expires_at < $1`, before.UnixMilli()),
		s.drop(ctx, "journals", "id", `id < $1`, before.UTC().Format(time.DateOnly)),
		s.drop(ctx, "forgotten", "id", `forgotten_at < $1`, before.UnixMilli()),
	)
	if err != nil || !s.dialect.Trigrams {
		return err
	}
	return s.drop(ctx, "trigrams", "rowid", `rowid < $1`, hourOf(before)<<idBits)
}

// drop deletes rows in batches, so that no other writer waits long.
func (s *Store) drop(ctx context.Context, table, key, condition string, args ...any) error {
	ids := `SELECT ` + key + ` FROM ` + table + ` WHERE ` + condition + ` LIMIT 2000`
	for {
		found, err := scalar[bool](ctx, s.db, `SELECT EXISTS (`+ids+`)`, args...)
		if err != nil || !found {
			return err
		}
		if err := s.transact(ctx, func(tx *sql.Tx) error {
			_, err := change(ctx, tx, `DELETE FROM `+table+` WHERE `+key+` IN (`+ids+`)`, args...)
			return err
		}); err != nil {
			return err
		}
	}
}
