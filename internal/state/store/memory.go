package store

import (
	"context"
	"database/sql"

	"github.com/stile/stile/internal/effect"
)

// Subject is the sort of thing that a memory is about.
type Subject string

// The subjects.
const (
	OfCall  Subject = "call"  // one exact call, by its digest
	OfTool  Subject = "tool"  // an unknown tool, whatever its arguments
	OfPath  Subject = "path"  // a path and all under it, for one rule
	OfGrant Subject = "grant" // a capability
)

// Scope is where a memory holds.
type Scope = effect.Scope

// The scopes, narrowest first.
const (
	InSession = effect.InSession
	InProject = effect.InProject
	Global    = effect.Global
)

// Memory is a remembered answer.
type Memory struct {
	ID      string      `json:"id"`
	Subject Subject     `json:"subject"`
	Key     string      `json:"key"`            // the digest, the tool's name, the path or the grant
	Rule    effect.Rule `json:"rule,omitempty"` // the question that a path's memory answers
	Scope   Scope       `json:"scope"`
	Owner   string      `json:"owner,omitempty"` // the session's id or the workspace's top level
	Agent   string      `json:"agent,omitempty"` // on a team's server, the one whose calls it answers
	// Action is Allow or Deny, or Ask to keep asking where a wider memory allows.
	Action    effect.Action `json:"action"`
	Reason    string        `json:"reason,omitempty"`
	Preview   string        `json:"preview"` // the call that was answered, or a grant's project
	CreatedAt int64         `json:"createdAt"`
	// Meaning is what [Memory.Describe] says, for readers of the JSON. It is not stored.
	Meaning string `json:"meaning,omitempty"`
}

// Describe says exactly what the memory does, as a sentence that its [Memory.Object] ends.
func (m Memory) Describe() string {
	verb := map[effect.Action]string{effect.Allow: "Allows", effect.Ask: "Keeps asking about", effect.Deny: "Denies"}[m.Action]
	switch grant, ok := m.Grant(); {
	case ok:
		return "Lets the agent " + grant.Lets() + ", by the grant"
	case m.Subject == OfCall:
		return verb + " exactly this call"
	case m.Subject == OfTool && m.Action == effect.Allow:
		return verb + " any input that holds no hazard to the tool"
	case m.Subject == OfTool:
		return verb + " every call of the tool"
	}
	return verb + " " + m.Access() + " in and under"
}

// Access says what a path's memory is an answer to.
func (m Memory) Access() string {
	switch {
	case m.Action == effect.Deny:
		return "reading, writing and deleting"
	case m.Rule == effect.OutsideWrite:
		return "reading and changes that lose nothing"
	}
	return "only reading"
}

// Object is the call, the tool, the path or the grant that the memory is about.
func (m Memory) Object() string {
	if m.Subject == OfCall {
		return m.Preview
	}
	return m.Key
}

const (
	memoryColumns  = `id, subject, key, rule, scope, owner, agent, action, reason, preview, created_at`
	selectMemories = `SELECT ` + memoryColumns + ` FROM memories `
	insertMemory   = `INSERT INTO memories (` + memoryColumns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) `
)

// columns returns the values of memoryColumns.
func (m Memory) columns() arguments {
	return arguments{m.ID, m.Subject, m.Key, m.Rule, m.Scope, m.Owner, m.Agent, m.Action.String(), m.Reason, m.Preview, m.CreatedAt}
}

func scanMemory(rows *sql.Rows) (Memory, error) {
	var m Memory
	var action []byte
	if err := rows.Scan(&m.ID, &m.Subject, &m.Key, &m.Rule, &m.Scope, &m.Owner, &m.Agent, &action, &m.Reason, &m.Preview, &m.CreatedAt); err != nil {
		return m, err
	}
	err := m.Action.UnmarshalText(action)
	m.Meaning = m.Describe()
	return m, err
}

// Remember stores memories. Each replaces any about the same thing in its scope.
func (s *Store) Remember(ctx context.Context, memories []Memory) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return remember(ctx, tx, "", memories) })
}

func remember(ctx context.Context, tx *sql.Tx, approver string, memories []Memory) error {
	for _, m := range memories {
		m.CreatedAt = now()
		_, err := change(ctx, tx, insertMemory+`ON CONFLICT (key, subject, rule, scope, owner, agent)
			DO UPDATE SET action = $8, reason = $9, preview = $10, created_at = $11`, m.columns()...)
		if err != nil {
			return err
		}
	}
	return auditGrants(ctx, tx, approver, ActionGrant, memories)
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

// ForgetSession removes the memories of one session for good.
func (s *Store) ForgetSession(ctx context.Context, session string) error {
	const ofSession = ` WHERE scope = 'session' AND owner = $1 AND $2 IN ('', agent)`
	return s.transact(ctx, func(tx *sql.Tx) error {
		if _, err := change(ctx, tx, `DELETE FROM forgotten`+ofSession, session, s.agent); err != nil {
			return err
		}
		ended, err := collect(ctx, tx, scanMemory, `DELETE FROM memories`+ofSession+` RETURNING `+memoryColumns, session, s.agent)
		if err != nil {
			return err
		}
		return auditGrants(ctx, tx, "", ActionEndGrant, ended)
	})
}
