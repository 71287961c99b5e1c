package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"time"
)

// Entries returns a page of the matching entries, newest first, and how many match.
func (s *Store) Entries(ctx context.Context, f Filter) (page []Entry, total int, err error) {
	var args arguments
	limit := cmp.Or(f.Limit, math.MaxInt32)
	ids := `SELECT id FROM entries WHERE ` + f.condition(&args, f.byKindAndTime()) +
		` ORDER BY ` + f.timeColumn() + ` DESC, id DESC LIMIT ` + args.add(limit) + ` OFFSET ` + args.add(f.Offset)
	page, err = collect(ctx, s.db, scanEntry, selectEntries+`entries.id IN (`+ids+`) ORDER BY created_at + 0 DESC, entries.id DESC`, args...)
	switch {
	case err != nil:
	case len(page) < limit && (len(page) > 0 || f.Offset == 0): // the last page
		total = f.Offset + len(page)
	case f.byKindAndTime():
		total, err = s.countByTallies(ctx, f)
	default:
		total, err = s.countOneByOne(ctx, f)
	}
	return page, total, err
}

// EachEntry visits the matching entries, oldest first, without holding them all.
// It ignores the filter's limit and offset, and stops at the first error.
func (s *Store) EachEntry(ctx context.Context, f Filter, visit func(Entry) error) error {
	var args arguments
	query := selectEntries + f.condition(&args, false) + ` ORDER BY ` + f.timeColumn() + `, entries.id`
	rows, err := s.db.QueryContext(ctx, query, storables(args)...)
	if err != nil {
		return err
	}
	for rows.Next() {
		entry, err := scanEntry(rows)
		if err == nil {
			err = visit(entry)
		}
		if err != nil {
			return errors.Join(err, rows.Close())
		}
	}
	return rows.Err()
}

// LastEntryID returns the id of the entry that was stored last, or 0.
func (s *Store) LastEntryID(ctx context.Context) (int64, error) {
	return first(collect(ctx, s.db, scanValue[int64], `SELECT COALESCE(MAX(id), 0) FROM entries`))
}

func (s *Store) countOneByOne(ctx context.Context, f Filter) (int, error) {
	var args arguments
	query := `SELECT COUNT(*) FROM entries WHERE ` + f.condition(&args, f.byKindAndTime())
	return first(collect(ctx, s.db, scanValue[int], query, args...))
}

// countByTallies adds up the whole hours, and counts only the odd minutes at either end.
func (s *Store) countByTallies(ctx context.Context, f Filter) (int, error) {
	from, to := int64(0), int64(math.MaxInt64)
	var ends []Filter
	if before := f; !f.Since.IsZero() {
		before.Until = f.Since.Add(time.Hour - 1).Truncate(time.Hour)
		from, ends = hourOf(before.Until), append(ends, before)
	}
	if after := f; !f.Until.IsZero() {
		after.Since = f.Until.Truncate(time.Hour)
		to, ends = hourOf(after.Since), append(ends, after)
	}
	if from > to {
		return s.countOneByOne(ctx, f)
	}
	var args arguments
	kinds, _ := f.kinds(&args)
	query := `SELECT COALESCE(SUM(entries), 0) FROM tallies WHERE kind IN (` + kinds + `) AND hour >= ` + args.add(from) + ` AND hour < ` + args.add(to)
	total, err := first(collect(ctx, s.db, scanValue[int], query, args...))
	for _, end := range ends {
		count, failure := s.countOneByOne(ctx, end)
		total, err = total+count, errors.Join(err, failure)
	}
	return total, err
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

func scanValue[T any](rows *sql.Rows) (T, error) {
	var value T
	err := rows.Scan(&value)
	return value, err
}
