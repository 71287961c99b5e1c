package stile

import (
	"context"

	"github.com/stile/stile/internal/effect"
)

// Approver puts a question to a person. An error refuses the call.
type Approver func(ctx context.Context, q Question) (Answer, error)

// Question is a call that only a person can settle.
type Question struct {
	Call Call
	// Reason says what would happen, and Effects are those that need the answer.
	Reason  string
	Effects []Effect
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
	// Grant, with an approval, makes the question's grants: [ForSession] or [ForProject].
	Grant Scope
}

// Scope is how long a grant holds.
type Scope = effect.Scope

// The scopes.
const (
	ForSession = effect.InSession
	ForProject = effect.InProject
)

type (
	// PathReply gives the Answer for a Path of a question, or for a folder above it.
	PathReply = effect.PathReply
	// PathAnswer is one of the four answers for a path.
	PathAnswer = effect.PathAnswer
)

// The "always" answers hold for the path and all under it, until the session ends.
const (
	AllowPath       = effect.AllowPath
	AlwaysAllowPath = effect.AlwaysAllowPath
	DenyPath        = effect.DenyPath
	AlwaysDenyPath  = effect.AlwaysDenyPath
)
