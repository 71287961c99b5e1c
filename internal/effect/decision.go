package effect

import (
	"errors"
	"slices"

	"github.com/stile/stile/internal/sys/secret"
)

// Verdict is what the policy says about one effect.
type Verdict struct {
	Effect
	Action Action `json:"action"`
	// Rule is the rule that decided. It hides the effect's own, which a user's rule may have overridden.
	Rule Rule `json:"rule"`
	// Held says that a team's policy requires the action.
	Held bool `json:"held,omitempty"`
	// Grant is the one that would let the effect run, if any.
	Grant Grant `json:"grant,omitzero"`
	// Encloses says that the effect's folder takes in a path with a rule of its own.
	Encloses bool `json:"-"`
	// Settlers may let the effect run. There are none unless the action asks.
	Settlers Settlers `json:"-"`
}

// OnlyReads reports whether the effect is known to change nothing, going by the rule that decided.
func (v *Verdict) OnlyReads() bool {
	return (&Effect{Kind: v.Kind, Path: v.Path, Rule: v.Rule}).OnlyReads()
}

// IsOutside reports whether a rule for paths outside the workspace decided.
func (v *Verdict) IsOutside() bool { return v.Rule == OutsideRead || v.Rule == OutsideWrite }

// Redactor returns the redactor for what is said about a call with these verdicts, which quote the scripts that it runs.
func (c Call) Redactor(verdicts []Verdict) secret.Redactor {
	var scripts []string
	for i := range verdicts {
		if script := verdicts[i].Script; script != "" && !slices.Contains(scripts, script) {
			scripts = append(scripts, script)
		}
	}
	return secret.NewRedactor(c.Label(), scripts...)
}

// Redacted returns the verdict with redact applied to each text that comes from the call.
func (v Verdict) Redacted(redact func(string) string) Verdict {
	v.Via = slices.Clone(v.Via)
	for i, via := range v.Via {
		v.Via[i] = redact(via)
	}
	for _, text := range [...]*string{&v.Path, &v.Real, &v.Target, &v.When, &v.Source, &v.Detail} {
		*text = redact(*text)
	}
	return v
}

// Settlers is a set of those who may settle a question.
type Settlers uint8

// The settlers, in the order in which they are tried.
const (
	Memory Settlers = 1 << iota
	Sandbox
	Masking
	Judge
	Person
)

// Decider is who settled a call. It is empty in a decision that rules alone made.
type Decider string

// The deciders.
const (
	ByRule    Decider = "rule"
	ByMemory  Decider = "memory"
	BySandbox Decider = "sandbox"
	ByJudge   Decider = "judge"
	ByPerson  Decider = "person"
)

// Outcome is how a stage settles a call. The zero value refuses.
type Outcome struct {
	Action Action
	By     Decider
	Note   Note
	// Request names the call's question in the queue.
	Request string
}

// Decision is the last word on a call, as its caller gets it. The zero value refuses.
type Decision struct {
	Action   Action    `json:"action"`
	Risk     Risk      `json:"risk"`
	Rule     Rule      `json:"rule"`
	Reason   string    `json:"reason"`
	Verdicts []Verdict `json:"effects"`
	// By says who settled the call, and Request names its question in the queue.
	By      Decider `json:"by,omitempty"`
	Request string  `json:"request,omitempty"`
	// Question is the reason in words for a person, if the call is left to one.
	Question string `json:"question,omitempty"`
	// Offer holds the grants that would end that question, and Grants those that the call ran under.
	Offer  []Grant `json:"offer,omitempty"`
	Grants []Grant `json:"grants,omitempty"`
	// Note is what the agent should hear of a call that runs: the words that came with its approval.
	Note string `json:"note,omitempty"`
	// Confined says that the call is allowed only as Command, which runs it in the
	// sandbox. It is set only for a caller that has a Wrapper.
	Confined bool   `json:"confined,omitempty"`
	Command  string `json:"command,omitempty"`
	// Undo names the point from which what the call may destroy can be restored.
	Undo string `json:"undo,omitempty"`
	// Judgments are the entries of the judges that were consulted, in order.
	Judgments []Judgment `json:"judgments,omitempty"`
	// Warnings are for the user, not the agent: faults in the configuration.
	Warnings []string `json:"warnings,omitempty"`
}

// OnlyReads reports whether the call is known to change nothing.
func (d Decision) OnlyReads() bool {
	for i := range d.Verdicts {
		if !d.Verdicts[i].OnlyReads() {
			return false
		}
	}
	return d.Rule != GuardError
}

// Reveals reports whether the call runs only by a person's Yes to showing the agent a secret.
func (d Decision) Reveals() bool {
	byPerson := d.Action.Asks() || d.Action.Runs() && (d.By == ByPerson || d.By == ByMemory)
	return byPerson && (d.Rule == SecretProject || d.Rule == SecretPrint) && slices.ContainsFunc(d.Verdicts, func(v Verdict) bool {
		return v.Rule == d.Rule && v.Action.Asks() && v.Kind == Read && !v.LoadsSettings() && v.Glimpse == NoGlimpse
	})
}

// Refusal is the decision for a call that could not be judged.
func Refusal(cause error) Decision {
	reason := Reason{Rule: GuardError, Notes: []Note{{Kind: NotJudged, Detail: cause.Error()}}}
	return Decision{Risk: Critical, Rule: GuardError, Reason: reason.String(), Verdicts: []Verdict{}}
}

// ErrStale is the error for a call that is no longer what was evaluated, and must be evaluated again.
var ErrStale = errors.New("the call has changed since it was put to the user")
