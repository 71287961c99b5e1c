package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"
)

// The index of kinds has to sort all that it skips. So past deepOffset, it is
// faster to walk that of times, provided that many entries match.
const deepOffset, manyMatches = 1000, 30_000

// Entries returns a page of the matching entries, newest first, and how many match on all pages.
func (s *Store) Entries(ctx context.Context, f Filter) (page []Entry, total int, err error) {
	p := plan{Filter: f, byKind: f.byKindAndTime()}
	if !f.SkipTotal {
		total, err = s.count(ctx, p)
		if err != nil {
			return nil, 0, err
		}
	}
	p.byKind = p.byKind && (f.Offset < deepOffset || total < manyMatches)
	parts, err := s.narrow(ctx, p)
	if err != nil {
		return nil, 0, err
	}
	if f.Offset > 0 && len(parts) > 1 { // it is not known how much of the offset the first part takes
		parts = []plan{p}
	}
	page, limit := []Entry{}, cmp.Or(f.Limit, math.MaxInt32)
	for i := 0; i < len(parts) && len(page) < limit; i++ {
		entries, err := s.newest(ctx, parts[i], limit-len(page))
		if err != nil {
			return nil, 0, err
		}
		page = append(page, entries...)
	}
	return page, total, nil
}

func (s *Store) newest(ctx context.Context, p plan, limit int) ([]Entry, error) {
	var args arguments
	ids := `SELECT id FROM entries WHERE ` + p.condition(&args) +
		` ORDER BY ` + p.timeColumn() + ` DESC, id DESC LIMIT ` + args.add(limit) + ` OFFSET ` + args.add(p.Offset)
	return collect(ctx, s.db, scanEntry, selectEntries+`entries.id IN (`+ids+`) ORDER BY created_at + 0 DESC, entries.id DESC`, args...)
}

// EachEntry visits the matching entries, oldest first, without holding them all.
// It ignores the filter's limit and offset, and stops at the first error.
func (s *Store) EachEntry(ctx context.Context, f Filter, visit func(Entry) error) error {
	var args arguments
	p := plan{Filter: f}
	query := selectEntries + p.condition(&args) + ` ORDER BY ` + p.timeColumn() + `, entries.id`
	return each(ctx, s.db, scanEntry, visit, query, args...)
}

// LastEntryID returns the id of the entry that was stored last, or 0.
func (s *Store) LastEntryID(ctx context.Context) (int64, error) {
	return scalar[int64](ctx, s.db, `SELECT COALESCE(MAX(id), 0) FROM entries`)
}

func (s *Store) count(ctx context.Context, p plan) (int, error) {
	p.Before = 0
	if p.byKindAndTime() {
		return s.countByTallies(ctx, p)
	}
	parts, err := s.narrow(ctx, p)
	total := 0
	for _, part := range parts {
		count, failure := s.countOneByOne(ctx, part)
		total, err = total+count, errors.Join(err, failure)
	}
	return total, err
}

func (s *Store) countOneByOne(ctx context.Context, f plan) (int, error) {
	var args arguments
	query := `SELECT COUNT(*) FROM entries WHERE ` + f.condition(&args)
	return scalar[int](ctx, s.db, query, args...)
}

// countByTallies adds up the whole hours, and counts only the odd minutes at either end.
func (s *Store) countByTallies(ctx context.Context, f plan) (int, error) {
	from, to := int64(0), int64(math.MaxInt64)
	var ends []plan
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
	total, err := scalar[int](ctx, s.db, query, args...)
	for _, end := range ends {
		count, failure := s.countOneByOne(ctx, end)
		total, err = total+count, errors.Join(err, failure)
	}
	return total, err
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }
