package effect

import "context"

// Approver puts a question to a person. An error refuses the call.
type Approver func(ctx context.Context, q Question) (Answer, error)

// Question is a call that only a person can settle.
type Question struct {
	Call Call
	// Reason says what would happen, and Verdicts are those that need the answer.
	Reason   string
	Verdicts []Verdict
	// Paths are the places outside the workspace that can be answered one by one.
	Paths []string
	// Grants would end this question, and others like it.
	Grants []Grant
}

// Answer is what a person says to a [Question]. The zero value denies.
type Answer struct {
	Approve bool
	Reason  string // for the agent
	// Always gives the same call the same answer until the session ends.
	Always bool
	// Paths answer the question's paths. One that is denied denies the call.
	Paths []PathReply
	// Grant, with an approval, makes the question's grants for a session or a project.
	Grant Scope
}

// Scope is where an answer holds.
type Scope string

// The scopes, narrowest first.
const (
	InSession Scope = "session"
	InProject Scope = "project"
	Global    Scope = "global"
)

// PathReply is the answer for one of a question's paths, or for a folder above it.
type PathReply struct {
	Path   string     `json:"path"`
	Answer PathAnswer `json:"answer"`
}

// PathAnswer is one of the four answers for a path.
type PathAnswer string

// The "always" answers hold for the path and all under it, until the session ends.
const (
	AllowPath       PathAnswer = "allow"
	AlwaysAllowPath PathAnswer = "always-allow"
	DenyPath        PathAnswer = "deny"
	AlwaysDenyPath  PathAnswer = "always-deny"
)
