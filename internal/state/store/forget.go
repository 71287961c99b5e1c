package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/display"
)

const selectForgotten = `SELECT ` + memoryColumns + ` FROM forgotten `

// Forgotten returns the memories that [Store.Restore] can bring back, the last forgotten first.
func (s *Store) Forgotten(ctx context.Context) ([]Memory, error) {
	return collect(ctx, s.db, scanMemory, selectForgotten+`ORDER BY forgotten_at DESC, id`)
}

// Forget takes a memory out of force, and audits that under an approver's name.
func (s *Store) Forget(ctx context.Context, approver, id string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		m, err := takeMemory(ctx, tx, "memories", id)
		if err != nil {
			return err
		}
		if _, err := change(ctx, tx, `INSERT INTO forgotten (`+memoryColumns+`, forgotten_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`, append(m.columns(), now())...); err != nil {
			return err
		}
		return auditMemory(ctx, tx, approver, ActionForget, m)
	})
}

// Restore takes back a [Store.Forget], unless the same thing has been answered anew.
func (s *Store) Restore(ctx context.Context, approver, id string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		m, err := takeMemory(ctx, tx, "forgotten", id)
		if err != nil {
			return err
		}
		restored, err := change(ctx, tx, insertMemory+`ON CONFLICT DO NOTHING`, m.columns()...)
		if err != nil {
			return err
		}
		if restored == 0 {
			return fmt.Errorf("a newer answer to the same %s %w: forget that one first", m.Subject, ErrTaken)
		}
		return auditMemory(ctx, tx, approver, ActionRestore, m)
	})
}

func takeMemory(ctx context.Context, tx *sql.Tx, table, id string) (Memory, error) {
	m, err := first(collect(ctx, tx, scanMemory, `DELETE FROM `+table+` WHERE id = $1 RETURNING `+memoryColumns, id))
	if err != nil {
		return m, fmt.Errorf("memory %q: %w", id, err)
	}
	return m, nil
}

func auditMemory(ctx context.Context, tx *sql.Tx, approver, action string, m Memory) error {
	if m.Subject == OfGrant {
		return auditGrants(ctx, tx, approver, map[string]string{ActionForget: ActionRevokeGrant, ActionRestore: ActionGrant}[action], []Memory{m})
	}
	where := strings.Join(strings.Fields(string(m.Scope)+" "+m.Owner+" "+m.Agent), " ")
	return auditChange(ctx, tx, approver, action, "memory", display.Clip(fmt.Sprintf("%s: %s (%s, memory %s)", m.Describe(), m.Object(), where, ShortID(m.ID)), journal.MaxText))
}
