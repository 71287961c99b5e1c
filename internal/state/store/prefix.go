package store

import (
	"context"
	"fmt"
)

// ShortID is the start of an id, which is enough for a person to name it by.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// RequestID completes the start of a request's id.
func (s *Store) RequestID(ctx context.Context, prefix string) (string, error) {
	return s.complete(ctx, "request", `SELECT id FROM requests`, prefix)
}

// MemoryID completes the start of a memory's id.
func (s *Store) MemoryID(ctx context.Context, prefix string) (string, error) {
	return s.complete(ctx, "memory", `SELECT id FROM memories`, prefix)
}

// ForgottenID completes the start of a forgotten memory's id.
func (s *Store) ForgottenID(ctx context.Context, prefix string) (string, error) {
	return s.complete(ctx, "forgotten memory", `SELECT id FROM forgotten`, prefix)
}

func (s *Store) complete(ctx context.Context, noun, selectIDs, prefix string) (string, error) {
	ids, err := collect(ctx, s.db, scanValue[string], selectIDs+` WHERE substr(id, 1, length($1)) = $1 LIMIT 2`, prefix)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0 || prefix == "": // an unset variable must not pick whatever is there
		return "", fmt.Errorf("%s %q: %w", noun, prefix, ErrNotFound)
	case len(ids) > 1:
		return "", fmt.Errorf("more than one %s starts with %q: give more of the id", noun, prefix)
	}
	return ids[0], nil
}
