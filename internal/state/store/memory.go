package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/stile/stile/internal/effect"
)

// Subject is the sort of thing that a memory is about.
type Subject string

// The subjects.
const (
	OfCall Subject = "call" // one exact call, by its digest
	OfTool Subject = "tool" // an unknown tool, whatever its arguments
	OfPath Subject = "path" // a path and all under it, for one rule
)

// Scope is where a memory holds.
type Scope string

// The scopes, narrowest first.
const (
	InSession Scope = "session"
	InProject Scope = "project"
	Global    Scope = "global"
)

// Memory is a remembered answer.
type Memory struct {
	ID      string      `json:"id"`
	Subject Subject     `json:"subject"`
	Key     string      `json:"key"`            // the digest, the tool's name or the path
	Rule    effect.Rule `json:"rule,omitempty"` // the question that a path's memory answers
	Scope   Scope       `json:"scope"`
	Owner   string      `json:"owner,omitempty"` // the session's id or the workspace's top level
	Agent   string      `json:"agent,omitempty"` // on a team's server, the one whose calls it answers
	// Action is Allow or Deny, or Ask to keep asking where a wider memory allows.
	Action    effect.Action `json:"action"`
	Reason    string        `json:"reason,omitempty"`
	Preview   string        `json:"preview"` // the call that was answered
	CreatedAt int64         `json:"createdAt"`
}

const selectMemories = `SELECT id, subject, key, rule, scope, owner, agent, action, reason, preview, created_at FROM memories `

func scanMemory(rows *sql.Rows) (Memory, error) {
	var m Memory
	var action []byte
	if err := rows.Scan(&m.ID, &m.Subject, &m.Key, &m.Rule, &m.Scope, &m.Owner, &m.Agent, &action, &m.Reason, &m.Preview, &m.CreatedAt); err != nil {
		return m, err
	}
	err := m.Action.UnmarshalText(action)
	return m, err
}

// Remember stores memories. Each replaces any about the same thing in its scope.
func (s *Store) Remember(ctx context.Context, memories []Memory) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return remember(ctx, tx, memories) })
}

func remember(ctx context.Context, tx *sql.Tx, memories []Memory) error {
	for _, m := range memories {
		_, err := change(ctx, tx, `INSERT INTO memories (id, subject, key, rule, scope, owner, action, reason, preview, created_at, agent)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (key, subject, rule, scope, owner, agent) DO UPDATE SET action = $7, reason = $8, preview = $9, created_at = $10`,
			m.ID, m.Subject, m.Key, m.Rule, m.Scope, m.Owner, m.Action.String(), m.Reason, m.Preview, now(), m.Agent)
		if err != nil {
			return err
		}
	}
	return nil
}

// Memories returns every memory, newest first.
func (s *Store) Memories(ctx context.Context) ([]Memory, error) {
	return collect(ctx, s.db, scanMemory, selectMemories+`ORDER BY created_at DESC, id`)
}

// Recall returns the memories in force for a call, narrowest scope first: those
// of its digest, and those of any tool or path.
func (s *Store) Recall(ctx context.Context, digest, session, project string) ([]Memory, error) {
	return collect(ctx, s.db, scanMemory, selectMemories+`WHERE (subject <> 'call' OR key = $1)
		AND (scope = 'global' OR scope = 'session' AND owner = $2 OR scope = 'project' AND owner = $3) AND agent = $4
		ORDER BY scope <> 'session', scope <> 'project', subject`, digest, session, project, s.agent)
}

// Forget removes the memory with the id.
func (s *Store) Forget(ctx context.Context, id string) error {
	forgotten, err := change(ctx, s.db, `DELETE FROM memories WHERE id = $1`, id)
	if err == nil && forgotten == 0 {
		err = fmt.Errorf("memory %q: %w", id, ErrNotFound)
	}
	return err
}

// ForgetSession removes the memories of one session.
func (s *Store) ForgetSession(ctx context.Context, session string) error {
	_, err := change(ctx, s.db, `DELETE FROM memories WHERE scope = 'session' AND owner = $1 AND $2 IN ('', agent)`, session, s.agent)
	return err
}
