package store

import (
	"database/sql"
	"encoding/json"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
)

// The actions of an entry.
const (
	ActionCall    = "tool.execute"
	ActionAnswer  = "approval.decision"
	ActionForget  = "memory.forget"
	ActionRestore = "memory.restore"
	// A grant is made, and lasts until its session ends or it is revoked.
	ActionGrant       = "grant.create"
	ActionEndGrant    = "grant.end"
	ActionRevokeGrant = "grant.revoke"
	// An admin's changes on a team's server.
	ActionIssue  = "token.create"
	ActionRevoke = "token.revoke"
	ActionPolicy = "policy.update"
)

// The permissions of an entry.
const (
	PermissionAllow   = "allow"
	PermissionDeny    = "deny"
	PermissionAsk     = "ask"     // the call was left to the host's own dialog
	PermissionApprove = "approve" // of an answer
)

// The results of an entry.
const (
	ResultSuccess   = "success"
	ResultFailure   = "failure"
	ResultDenied    = "denied"
	ResultCancelled = "cancelled" // the call's request got no answer in time
	ResultApproved  = "approved"  // of an answer
)

// ToolResource comes before the tool's name in an entry's resource.
const ToolResource = "tool:"

// Entry is one line of the audit: a call with its result, or a person's answer.
type Entry struct {
	ID         int64       `json:"id"`
	CreatedAt  time.Time   `json:"createdAt"`
	Actor      string      `json:"actor"` // ai, rest-api or user
	Action     string      `json:"action"`
	Resource   string      `json:"resource"`
	Risk       effect.Risk `json:"riskLevel"`
	Permission string      `json:"permissionDecision"`
	// Confirmed says that a person approved. It follows from the other fields.
	Confirmed bool `json:"confirmedByUser"`
	// Result is empty while the host has not said.
	Result    string           `json:"result"`
	Rule      effect.Rule      `json:"rule"`
	DecidedBy effect.Decider   `json:"decidedBy"`
	Metadata  journal.Metadata `json:"metadata"`
}

const selectEntries = `SELECT entries.id, created_at, actor, action, resource, risk, permission, result, rule, decided_by, metadata
	FROM entries CROSS JOIN kinds WHERE kinds.id = kind AND `

func scanEntry(rows *sql.Rows) (Entry, error) {
	var e Entry
	var createdAt int64
	var metadata []byte
	if err := rows.Scan(&e.ID, &createdAt, &e.Actor, &e.Action, &e.Resource, &e.Risk, &e.Permission, &e.Result, &e.Rule, &e.DecidedBy, &metadata); err != nil {
		return e, err
	}
	e.CreatedAt = time.UnixMilli(createdAt).UTC()
	// A host never reports the answer in its dialog, but a call that ran was approved.
	e.Confirmed = e.DecidedBy == effect.ByPerson && e.Permission != PermissionDeny && (e.Permission != PermissionAsk || e.Result != "")
	err := json.Unmarshal(metadata, &e.Metadata)
	return e, err
}
