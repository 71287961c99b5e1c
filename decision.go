package stile

import "github.com/stile/stile/internal/effect"

// Decision is the verdict on a call. The zero value refuses.
type Decision struct {
	Action Action `json:"action"`
	Risk   Risk   `json:"risk"`
	// Rule is that of the effect which decided, and Reason is for the agent.
	Rule    Rule     `json:"rule"`
	Reason  string   `json:"reason"`
	Effects []Effect `json:"effects"`
	// By says who settled the call, and Request names its question in the queue.
	By      Decider `json:"by,omitempty"`
	Request string  `json:"request,omitempty"`
	// Question is the reason in words for a person, if the action asks. It says what a Yes
	// gives away, which includes the grants in Offer: [Guard.Ran] makes those for the session.
	Question string  `json:"question,omitempty"`
	Offer    []Grant `json:"offer,omitempty"`
	// Grants are those that the call runs under.
	Grants []Grant `json:"grants,omitempty"`
	// Note is what the agent should hear of a call that runs: the words that came with its approval.
	Note string `json:"note,omitempty"`
	// Confined says that the call is allowed only as Command, which runs it in the
	// sandbox. It is set only for a call that has a Wrapper.
	Confined bool   `json:"confined,omitempty"`
	Command  string `json:"command,omitempty"`
	// Undo names the point from which what the call may destroy can be restored.
	Undo string `json:"undo,omitempty"`
	// Judgments are the entries of the judges that were consulted, in order.
	Judgments []Judgment `json:"judgments,omitempty"`
	// Warnings are for the user, not the agent.
	Warnings []string `json:"warnings,omitempty"`
}

// OnlyReads reports whether the decided call is known to change nothing.
func OnlyReads(decision Decision) bool {
	for i := range decision.Effects {
		if !decision.Effects[i].OnlyReads() {
			return false
		}
	}
	return decision.Rule != effect.GuardError
}

// Effect is one thing that a call may do, with the action that it got.
type Effect struct {
	Kind Kind `json:"kind"`
	// Path is the file as written, made absolute. For a program that works on
	// its directory, such as git or a build tool, it is that directory.
	Path string `json:"path,omitempty"`
	// Real is Path with symlinks resolved, where that differs.
	Real string `json:"real,omitempty"`
	// Target names what is not a file: an address, a branch, a package.
	Target string `json:"target,omitempty"`
	// Estimate marks a path that is one of several possible, or a pattern.
	Estimate bool `json:"estimate,omitempty"`
	// When is the condition that leads here, such as "cd src fails".
	When string `json:"when,omitempty"`
	// Source is the innermost command, as written.
	Source string `json:"source,omitempty"`
	// Via lists the scripts and tasks that lead to Source, outermost first.
	Via []string `json:"via,omitempty"`
	// Detail completes "it would …" where the rule's own words are too general.
	Detail string `json:"detail,omitempty"`
	// Loss is what would be gone for good, or nil.
	Loss *Loss `json:"loss,omitempty"`
	// Secrets lists the project secrets that would be opened or replaced.
	Secrets []string `json:"secrets,omitempty"`

	Action Action `json:"action"`
	Rule   Rule   `json:"rule"`
	// Held says that a team's policy requires the action.
	Held bool `json:"held,omitempty"`
	// Grant is the one that would let the effect run, if any.
	Grant Grant `json:"grant,omitzero"`

	replaces bool
}

// Location returns the path that the kernel would really use.
func (e *Effect) Location() string { return e.internal().Location() }

// Destroys reports whether the effect removes content that was there before.
func (e *Effect) Destroys() bool { return e.internal().Destroys() }

// OnlyReads reports whether the effect is known to change nothing.
func (e *Effect) OnlyReads() bool { return e.internal().OnlyReads() }

func (e *Effect) internal() *effect.Effect {
	return &effect.Effect{Kind: e.Kind, Path: e.Path, Real: e.Real, Rule: e.Rule, Replaces: e.replaces}
}

type (
	// Action is what happens to a call. A smaller action is a stricter one. Its
	// method Runs reports whether the call goes ahead, and Asks whether it is a question.
	Action = effect.Action
	// Rule is the stable id of a rule, such as "git.discard". `stile rules` lists them.
	Rule = effect.Rule
	// Kind is "list", "read", "write", "delete", "run", "fetch", "send", "remote" or "unknown".
	Kind = effect.Kind
	// Decider is "rule", "memory", "sandbox", "judge" or "person". It is empty where the rules alone decided.
	Decider = effect.Decider
	// Grant is one capability in one place: a Kind and a Value, such as port and 5432. Its method Lets words it.
	Grant = effect.Grant
	// Loss counts the Files, Stashes and Commits that exist nowhere else, with the
	// first few Names. Unsure says why looking could not finish, so that loss is assumed.
	Loss = effect.Loss
	// Judgment is one judge's entry on a call: the Judge, its Model and its Verdict,
	// with the sizes and hashes of what it was shown.
	Judgment = effect.Judgment
)

// The actions, strictest first.
const (
	Deny   = effect.Deny   // never runs, in any mode
	Ask    = effect.Ask    // a person decides
	Review = effect.Review // stile could not clear it; the sandbox, a judge or a person decides
	Notify = effect.Notify // runs, and the user is told
	Allow  = effect.Allow  // runs
)

func decisionOf(d effect.Decision) Decision {
	return Decision{
		Action: d.Action, Risk: d.Risk, Rule: d.Rule, Reason: d.Reason, Effects: effectsOf(d.Verdicts), By: d.By, Request: d.Request,
		Question: d.Question, Offer: d.Offer, Grants: d.Grants,
		Note: d.Note, Confined: d.Confined, Command: d.Command, Undo: d.Undo, Judgments: d.Judgments, Warnings: d.Warnings,
	}
}

func effectsOf(verdicts []effect.Verdict) []Effect {
	effects := make([]Effect, len(verdicts))
	for i, v := range verdicts {
		effects[i] = Effect{
			Kind: v.Kind, Path: v.Path, Real: v.Real, Target: v.Target, Estimate: v.Estimate, When: v.When, Source: v.Source, Via: v.Via,
			Detail: v.Detail, Loss: v.Loss, Secrets: v.Secrets, Action: v.Action, Rule: v.Rule, Held: v.Held, Grant: v.Grant, replaces: v.Replaces,
		}
	}
	return effects
}
