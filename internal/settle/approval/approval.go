// Package approval settles the calls that rules leave to a person: by an answer
// that was remembered, or by a request that waits in the queue.
package approval

import (
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

// Case is a call that is open, with the decision so far.
type Case struct {
	System    paths.System
	Workspace effect.Workspace
	Mode      effect.Mode
	Call      effect.Call
	Decision  effect.Decision
	// Digest identifies what an answer to the case is an answer to. See [Digest].
	Digest string
	// Remote says that the call is for another machine, whose files cannot be shown.
	Remote bool
	// Redigest works the digest out anew, since the disk may change during a wait.
	Redigest func() string
	// Expire is how long its request waits in a queue.
	Expire time.Duration
}

// Refused is the outcome of a question that nobody answered.
func Refused(why effect.NoteKind) *effect.Outcome {
	return &effect.Outcome{Action: effect.Deny, By: effect.ByRule, Note: effect.Note{Kind: why}}
}

// answered is the outcome of a person's answer.
func answered(answer store.Answer) *effect.Outcome {
	note := effect.Note{Kind: effect.Denied, Who: answer.Approver, Detail: answer.Note}
	if answer.Status == store.Denied {
		return &effect.Outcome{Action: effect.Deny, By: effect.ByPerson, Note: note}
	}
	note.Kind = effect.Approved
	return &effect.Outcome{Action: effect.Allow, By: effect.ByPerson, Note: note}
}
