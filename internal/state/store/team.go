package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
)

// Token is a named key to a team's server. Only its hash is stored.
type Token struct {
	Name      string `json:"name"`
	Role      string `json:"role"`
	CreatedAt int64  `json:"createdAt"`
	RevokedAt *int64 `json:"revokedAt"`
}

const selectTokens = `SELECT name, role, created_at, revoked_at FROM tokens `

func scanToken(rows *sql.Rows) (t Token, err error) {
	err = rows.Scan(&t.Name, &t.Role, &t.CreatedAt, &t.RevokedAt)
	return t, err
}

// A secret is random and long, so a slow hash would add nothing.
func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Issue makes a token and returns its secret. The name of a revoked one can be used again.
func (s *Store) Issue(ctx context.Context, admin, name, role string) (secret string, err error) {
	secret = "stile_" + rand.Text()
	return secret, s.transact(ctx, func(tx *sql.Tx) error {
		made, err := change(ctx, tx, `INSERT INTO tokens (name, role, hash, created_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET role = $2, hash = $3, created_at = $4, revoked_at = NULL WHERE tokens.revoked_at IS NOT NULL`,
			name, role, hashOf(secret), now())
		if err == nil && made == 0 {
			err = fmt.Errorf("the name %q %w: revoke that token first", name, ErrTaken)
		}
		if err == nil { // the new token takes over the name's requests
			err = markObsolete(ctx, tx, name, revoked, "")
		}
		if err != nil {
			return err
		}
		return auditChange(ctx, tx, admin, ActionIssue, "token:"+name, name+" as "+role)
	})
}

// Revoke ends a token.
func (s *Store) Revoke(ctx context.Context, admin, name string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		ended, err := change(ctx, tx, `UPDATE tokens SET revoked_at = $1 WHERE name = $2 AND revoked_at IS NULL`, now(), name)
		if err == nil && ended == 0 {
			err = fmt.Errorf("token %q: %w", name, ErrNotFound)
		}
		if err == nil {
			err = markObsolete(ctx, tx, name, "", revoked)
		}
		if err != nil {
			return err
		}
		return auditChange(ctx, tx, admin, ActionRevoke, "token:"+name, name)
	})
}

// markObsolete changes what an agent's open requests say of their use.
func markObsolete(ctx context.Context, tx *sql.Tx, agent, from, to string) error {
	_, err := change(ctx, tx, `UPDATE requests SET obsolete = $1 WHERE obsolete = $2 AND agent = $3 AND status IN ('pending', 'approved')`, to, from, agent)
	return err
}

// Identity returns a random text that no other database has.
func (s *Store) Identity(ctx context.Context) (string, error) {
	return scalar[string](ctx, s.db, `SELECT id FROM identity`)
}

// Tokens returns every token, by name.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return collect(ctx, s.db, scanToken, selectTokens+`ORDER BY name`)
}

// Bearer returns the token in use that has the secret, or [ErrNotFound].
func (s *Store) Bearer(ctx context.Context, secret string) (Token, error) {
	return first(collect(ctx, s.db, scanToken, selectTokens+`WHERE hash = $1 AND revoked_at IS NULL`, hashOf(secret)))
}

// Policy is one version of a team's policy. Version 0 is the empty one.
type Policy struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
}

// Policy returns the version in force.
func (s *Store) Policy(ctx context.Context) (p Policy, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT version, text FROM policies ORDER BY version DESC LIMIT 1`).Scan(&p.Version, &p.Text)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return p, err
}

// SetPolicy puts a text in force, and keeps the earlier ones.
func (s *Store) SetPolicy(ctx context.Context, admin, text string) (p Policy, err error) {
	p.Text = text
	err = s.transact(ctx, func(tx *sql.Tx) error {
		p.Version, err = scalar[int](ctx, tx, `INSERT INTO policies (version, text)
			VALUES ((SELECT COALESCE(MAX(version), 0) + 1 FROM policies), $1) RETURNING version`, text)
		if err != nil {
			return err
		}
		return auditChange(ctx, tx, admin, ActionPolicy, "policy", fmt.Sprint("version ", p.Version))
	})
	return p, err
}
