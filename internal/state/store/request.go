package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/stile/stile/internal/effect"
)

// Status is how far a request has come.
type Status string

// A request is pending until it is approved, denied or expired. An approval
// that a call has used is executing, and then succeeded or failed.
const (
	Pending   Status = "pending"
	Approved  Status = "approved"
	Denied    Status = "denied"
	Expired   Status = "expired"
	Executing Status = "executing"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
)

// Request is a call that waits, or waited, for a person. Its text is redacted,
// and its times are milliseconds since the epoch.
type Request struct {
	ID        string `json:"id"`
	Session   string `json:"runId"`
	Digest    string `json:"actionDigest"`
	Status    Status `json:"status"`
	CreatedAt int64  `json:"createdAt"`
	ExpiresAt int64  `json:"expiresAt"`
	DecidedAt *int64 `json:"decidedAt"`
	// Note is what the person who answered told the agent, as typed and not redacted.
	Note string `json:"note,omitempty"`
	// Agent and Approver name the tokens that asked and answered, on a team's server.
	Agent    string `json:"agent,omitempty"`
	Approver string `json:"approver,omitempty"`
	// Obsolete says why an approval has had, or would have, no effect.
	Obsolete string `json:"obsolete,omitempty"`
	Question
}

// Why a request is obsolete.
const (
	superseded = "the agent has sent a newer plan"
	changed    = "the call had changed, so it was judged anew"
	revoked    = "the machine's token is revoked"
)

// Question is the part of a request that never changes.
type Question struct {
	Host      string          `json:"source"`
	Call      string          `json:"toolCallId"`
	ToolID    string          `json:"toolId"`   // the host's name for the tool
	ToolName  string          `json:"toolName"` // the same, without its app
	Args      json.RawMessage `json:"args"`
	Mode      effect.Mode     `json:"mode"`
	InProject bool            `json:"projectScope"`
	Project   string          `json:"projectId"` // the workspace's top level
	// Preview is the whole command, path, address or input.
	Preview   string    `json:"preview"`
	Kind      string    `json:"operationKind"` // an [effect.Op], or [KindTool]
	Operation Operation `json:"operationPayload"`

	Risk    effect.Risk      `json:"risk"`
	Rule    effect.Rule      `json:"rule"`
	Reason  string           `json:"reason"`
	Effects []effect.Verdict `json:"effects"`
	// Paths are those that can each be given an answer of their own.
	Paths []PathQuestion `json:"paths"`
	// Grants are those that an approval can also make, for the session or the project.
	Grants []GrantQuestion `json:"grants,omitempty"`
}

// GrantQuestion is a grant, with the words that complete "the agent may …".
type GrantQuestion struct {
	Grant effect.Grant `json:"grant"`
	Lets  string       `json:"lets"`
}

// KindTool is the kind of a call to a tool that stile cannot see into.
const KindTool = "tool"

// Operation says where a call would run and, for a file tool, what it would change.
type Operation struct {
	Dir  string `json:"dir"`
	Diff string `json:"diff,omitempty"` // in the unified format
}

// PathQuestion is a path outside the workspace, with the rule that asks about it.
type PathQuestion struct {
	Path string      `json:"path"`
	Rule effect.Rule `json:"rule"`
}

// SettledError is the error for an answer that came too late.
type SettledError struct {
	Status   Status
	Obsolete string
}

func (e *SettledError) Error() string {
	switch e.Status {
	case Expired:
		if e.Obsolete != "" {
			return e.Obsolete
		}
		return "the request has expired"
	case Denied:
		return "the request is already denied"
	default:
		return "the request is already approved"
	}
}

func now() int64 { return time.Now().UnixMilli() }

const selectRequests = `SELECT id, session, digest, status, created_at, expires_at, decided_at, note, agent, approver, obsolete, question FROM requests `

func scanRequest(rows *sql.Rows) (Request, error) {
	var r Request
	var question []byte
	if err := rows.Scan(&r.ID, &r.Session, &r.Digest, &r.Status, &r.CreatedAt, &r.ExpiresAt, &r.DecidedAt, &r.Note, &r.Agent, &r.Approver, &r.Obsolete, &question); err != nil {
		return r, err
	}
	r.Status = statusNow(r.Status, r.ExpiresAt)
	err := json.Unmarshal(question, &r.Question)
	return r, err
}

// statusNow lets a request expire whether or not anything has swept it.
func statusNow(stored Status, expiresAt int64) Status {
	if stored == Pending && expiresAt <= now() {
		return Expired
	}
	return stored
}

// Request returns the request with the id.
func (s *Store) Request(ctx context.Context, id string) (Request, error) {
	r, err := first(collect(ctx, s.db, scanRequest, selectRequests+`WHERE id = $1 AND $2 IN ('', agent)`, id, s.agent))
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("request %q: %w", id, err)
	}
	return r, err
}

// LatestLike returns the newest request since a time whose digest matches an SQL pattern.
func (s *Store) LatestLike(ctx context.Context, pattern string, since time.Time) (Request, error) {
	return first(collect(ctx, s.db, scanRequest, selectRequests+`WHERE digest LIKE $1 AND created_at >= $2 ORDER BY created_at DESC, id LIMIT 1`,
		pattern, since.UnixMilli()))
}

// Status is the part of [Store.Request] that is cheap enough to poll.
func (s *Store) Status(ctx context.Context, id string) (Status, error) {
	var status Status
	var expiresAt int64
	err := s.db.QueryRowContext(ctx, `SELECT status, expires_at FROM requests WHERE id = $1`, id).Scan(&status, &expiresAt)
	return statusNow(status, expiresAt), err
}

// Pending returns the requests that can still be answered, newest first.
func (s *Store) Pending(ctx context.Context) ([]Request, error) {
	return collect(ctx, s.db, scanRequest, selectRequests+`WHERE status = 'pending' AND expires_at > $1 AND $2 IN ('', agent)
		ORDER BY created_at DESC, id`, now(), s.agent)
}

// PendingIDs is the part of [Store.Pending] that is cheap enough to poll.
func (s *Store) PendingIDs(ctx context.Context) ([]string, error) {
	return collect(ctx, s.db, scanValue[string], `SELECT id FROM requests WHERE status = 'pending' AND expires_at > $1 ORDER BY created_at DESC, id`, now())
}

// CountPending counts the requests that can still be answered.
func (s *Store) CountPending(ctx context.Context) (int, error) {
	return scalar[int](ctx, s.db, `SELECT COUNT(*) FROM requests WHERE status = 'pending' AND expires_at > $1`, now())
}

// Latest returns the newest requests, whatever their status.
func (s *Store) Latest(ctx context.Context, limit int) ([]Request, error) {
	return collect(ctx, s.db, scanRequest, selectRequests+`ORDER BY created_at DESC, id LIMIT $1`, limit)
}

// ExpireStale closes the pending requests that are past their time or older
// than maxAge, and counts them.
func (s *Store) ExpireStale(ctx context.Context, maxAge time.Duration) (int, error) {
	at := now()
	return change(ctx, s.db, `UPDATE requests SET status = 'expired', decided_at = $1
		WHERE status = 'pending' AND (expires_at <= $1 OR created_at <= $2)`, at, at-maxAge.Milliseconds())
}
