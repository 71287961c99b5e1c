// Package approval settles the calls that rules leave to a person: by an answer
// that was remembered, or by a request that waits in the queue.
package approval

import (
	"cmp"
	"fmt"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
)

// Case is a call as the rules decided it.
type Case struct {
	System    paths.System
	Workspace effect.Workspace
	Mode      effect.Mode
	Call      effect.Call
	Decision  effect.Decision
	// Digest identifies what an answer to the case is an answer to. See [Digest].
	Digest string
	// Remote says that the call is another machine's, so that no file here is one of its own.
	Remote bool
}

// Unasked is the refusal for a user who wants no questions.
func (c *Case) Unasked() effect.Decision {
	return c.refused(effect.ByRule, "This needs the user's approval, and the user has chosen not to be asked.")
}

// Unreached is the refusal for a question that only the team's server could have taken.
func (c *Case) Unreached() effect.Decision {
	return c.refused(effect.ByRule, "This needs approval, and the team's server cannot be asked now. Go on with other work, and try again later.")
}

// approved and denied name the approver where a team's server knows one.
func (c *Case) approved(approver, note string) effect.Decision {
	d := c.allowed(effect.ByPerson, saying(cmp.Or(approver, "The user")+" approved this", note))
	if note != "" {
		d.Note = d.Reason
	}
	return d
}

func (c *Case) denied(approver, note string) effect.Decision {
	return c.refused(effect.ByPerson, saying(cmp.Or(approver, "The user")+" denied this", note))
}

// allowed and refused keep the rule and the risk, which say why there was a question.
func (c *Case) allowed(by effect.Decider, because string) effect.Decision {
	d := c.Decision
	d.Action, d.By, d.Reason = effect.Allow, by, because
	for i := range d.Effects {
		// Nobody has looked at this call, so the user is still owed its notice.
		if e := &d.Effects[i]; e.Action == effect.Notify && by == effect.ByMemory {
			d.Action = effect.Notify
			d.Reason += fmt.Sprintf(" It would also %s. [%s]", cmp.Or(e.Detail, e.Rule.Info().Would), e.Rule)
			break
		}
	}
	return d
}

func (c *Case) refused(by effect.Decider, because string) effect.Decision {
	d := c.Decision
	d.Action, d.By, d.Reason = effect.Deny, by, because+" "+d.Reason
	return d
}

// saying ends a sentence with the person's own words, if there are any.
func saying(sentence, note string) string {
	if note == "" {
		return sentence + "."
	}
	return sentence + `, saying: "` + note + `".`
}
