package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/stile/stile/internal/effect"
)

// Entry is one line of the audit: a call with its result, or a person's answer.
type Entry struct {
	ID        int64       `json:"id"`
	CreatedAt time.Time   `json:"createdAt"`
	Actor     string      `json:"actor"`    // ai, rest-api or user
	Action    string      `json:"action"`   // tool.execute or approval.decision
	Resource  string      `json:"resource"` // tool:NAME
	Risk      effect.Risk `json:"riskLevel"`
	// Permission is allow, deny or ask for a call, and approve or deny for an answer.
	Permission string `json:"permissionDecision"`
	Confirmed  bool   `json:"confirmedByUser"`
	// Result is success, failure, denied or cancelled for a call, or empty while
	// the host has not said. For an answer it is approved or denied.
	Result    string         `json:"result"`
	Rule      effect.Rule    `json:"rule"`
	DecidedBy effect.Decider `json:"decidedBy"`
	Metadata  Metadata       `json:"metadata"`
}

// Metadata is the rest of what is known of an entry.
type Metadata struct {
	Host    string        `json:"host,omitempty"`
	Session string        `json:"session,omitempty"`
	Call    string        `json:"call,omitempty"`
	Request string        `json:"request,omitempty"`
	Dir     string        `json:"dir,omitempty"`
	Op      effect.Op     `json:"op,omitempty"`
	Subject string        `json:"subject,omitempty"` // the command, path, address or input
	Verdict effect.Action `json:"verdict"`
	Reason  string        `json:"reason,omitempty"`
	Mode    effect.Mode   `json:"mode,omitempty"`
}

// Filter picks entries. A zero field picks all.
type Filter struct {
	Actor, Action, Permission, Result string
	Host, Session, Tool               string
	Risk                              effect.Risk
	Rule                              effect.Rule
	DecidedBy                         effect.Decider
	Text                              string    // a piece of the subject, in any case
	Since, Until                      time.Time // Since is inclusive
	AfterID                           int64
	Limit, Offset                     int
}

// Bucket counts the calls in one span of time by who decided them.
type Bucket struct {
	Start  time.Time              `json:"start"`
	Counts map[effect.Decider]int `json:"counts"`
}

// Entries returns a page of the matching entries, newest first, and how many match.
func (s *Store) Entries(ctx context.Context, f Filter) (page []Entry, total int, err error) {
	return []Entry{}, 0, nil
}

// Deciders counts the calls since a time in spans of step, a whole number of
// hours, oldest first and with no gaps.
func (s *Store) Deciders(ctx context.Context, since time.Time, step time.Duration) ([]Bucket, error) {
	return []Bucket{}, nil
}

func auditAnswer(ctx context.Context, tx *sql.Tx, r Request) error { return nil }
