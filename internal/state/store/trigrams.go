package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	// indexBatch bounds how long indexing keeps a waiting call from the store.
	indexBatch = 1000
	// maxCandidates is how many entries are looked up one by one, which is slower than a walk.
	maxCandidates = 2000
	// maxTrigrams of a long text narrow a search as well as all of them would.
	maxTrigrams = 32
	// idBits are the low bits of a row of the index, under those of its hour.
	idBits = 32
)

// Index brings the full-text index up to date, if the database has one. A search
// finds the same entries without it, only more slowly.
func (s *Store) Index(ctx context.Context) error {
	if !s.dialect.Trigrams {
		return nil
	}
	for {
		// Fewer than a batch are quick to look at, and not worth a write each second.
		behind, err := scalar[int](ctx, s.db, `SELECT COALESCE(MAX(id), 0) - (SELECT last_id FROM indexed) FROM entries`)
		if err != nil || behind < indexBatch {
			return err
		}
		if err := s.transact(ctx, func(tx *sql.Tx) error { return indexMore(ctx, tx) }); err != nil {
			return err
		}
	}
}

func indexMore(ctx context.Context, tx *sql.Tx) error {
	const batch = `(SELECT id, created_at, search FROM entries WHERE id > (SELECT last_id FROM indexed) ORDER BY id LIMIT ?)`
	_, err := change(ctx, tx, `INSERT INTO trigrams (rowid, search) SELECT created_at / 3600000 << ? | id, search FROM `+batch+` ORDER BY 1`, idBits, indexBatch)
	if err == nil {
		_, err = change(ctx, tx, `UPDATE indexed SET last_id = COALESCE((SELECT MAX(id) FROM `+batch+`), last_id)`, indexBatch)
	}
	return err
}

// narrow splits a search for a text, newest part first: the candidates that the
// index finds, and then a walk from the hour at which they became too many.
func (s *Store) narrow(ctx context.Context, p plan) ([]plan, error) {
	if p.Session != "" || p.AfterID != 0 { // which name few entries by themselves
		return []plan{p}, nil
	}
	match, common, err := s.textQuery(ctx, p.Text)
	// The index is slow to skip through a common text, whose next page a walk soon fills.
	if err != nil || match == "" || common && p.Before != 0 {
		return []plan{p}, err
	}
	// These come first, so that none is missed if it is indexed meanwhile.
	ids, err := collect(ctx, s.db, scanValue[int64], `SELECT id FROM entries WHERE id > (SELECT last_id FROM indexed) LIMIT $1`, maxCandidates)
	if err != nil || len(ids) == maxCandidates {
		return []plan{p}, err
	}
	end := int64(math.MaxInt64)
	if !p.Until.IsZero() {
		end = (hourOf(p.Until) + 1) << idBits
	}
	rows, err := collect(ctx, s.db, scanValue[int64], `SELECT rowid FROM trigrams WHERE trigrams MATCH $1 AND rowid < $2
		AND rowid < COALESCE((SELECT created_at / 3600000 + 1 << $3 FROM entries WHERE id = $4), $2) ORDER BY rowid DESC LIMIT $5`,
		match, end, idBits, p.Before, maxCandidates)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		ids = append(ids, row&(1<<idBits-1))
	}
	newer, older := p, p
	newer.among, err = json.Marshal(ids)
	if err != nil || len(rows) < maxCandidates {
		return []plan{newer}, err
	}
	cut := time.Unix((rows[len(rows)-1]>>idBits+1)*3600, 0)
	if cut.After(p.Since) {
		newer.Since = cut
	}
	if p.Until.IsZero() || cut.Before(p.Until) {
		older.Until = cut
	}
	return []plan{newer, older}, nil
}

// textQuery returns a full-text query that each entry with the words of a text
// matches, or nothing. It leaves out a trigram that one in ten of the latest
// entries has, which would cost more than it narrows, unless all are so common.
func (s *Store) textQuery(ctx context.Context, text string) (match string, common bool, err error) {
	trigrams := trigramsOf(text)
	if len(trigrams) == 0 || !s.dialect.Trigrams {
		return "", false, nil
	}
	list, err := json.Marshal(trigrams)
	if err != nil {
		return "", false, err
	}
	rare, err := collect(ctx, s.db, scanValue[string], `SELECT value FROM json_each($1) WHERE (SELECT last_id FROM indexed) - 2000 >
		COALESCE((SELECT rowid & (1 << $2) - 1 FROM trigrams WHERE trigrams MATCH value ORDER BY rowid DESC LIMIT 1 OFFSET 200), 0)`, string(list), idBits)
	if len(rare) > 0 {
		trigrams = rare
	}
	return strings.Join(trigrams, " "), len(rare) == 0, err
}

// trigramsOf returns each run of three characters in the words of a text, in quotes.
func trigramsOf(text string) (quoted []string) {
	for word := range strings.FieldsSeq(searchable(storable(text))) {
		for letters := []rune(word); len(letters) >= 3 && len(quoted) < maxTrigrams; letters = letters[1:] {
			quoted = append(quoted, `"`+strings.ReplaceAll(string(letters[:3]), `"`, `""`)+`"`)
		}
	}
	slices.Sort(quoted)
	return slices.Compact(quoted)
}
