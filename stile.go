// Package stile judges the tool calls of a coding agent before they run.
//
// A [Guard] works out what a [Call] would do and what would be lost, and gives
// a [Decision] under the user's configuration. It reads text and looks at the
// disk; it never runs the call. Whatever it cannot establish is not allowed,
// and neither is a call that it fails to judge.
//
//	call := stile.Call{Session: session, ID: id, Dir: dir, Tool: "shell", Op: stile.OpShell, Command: command, Approver: askTheUser}
//	err := guard.Do(ctx, call, func(stile.Decision) error { return runShell(command) })
//
// A tool that stile cannot see into has no Op, and may declare a [Risk] instead.
package stile

import "github.com/stile/stile/internal/effect"

type (
	// Call is one use of a tool by an agent.
	Call = effect.Call
	// Change replaces one text in a file by another.
	Change = effect.Change
	// Risk is what a tool declares of itself: low, medium, high or critical.
	Risk = effect.Risk
	// Op is what a tool does, whatever its host calls it.
	Op = effect.Op
	// Decision is the verdict on a call. The zero value refuses.
	Decision = effect.Decision
	// Judgment is one judge's entry on a call.
	Judgment = effect.Judgment
	// Conversation gives a judge what the user has asked of the agent.
	Conversation = effect.Conversation
	// Wrapper lets a shell call run in the sandbox in place of a question.
	Wrapper = effect.Wrapper
	// Approver puts a question to a person. An error refuses the call.
	Approver = effect.Approver
	// Question is a call that only a person can settle.
	Question = effect.Question
	// Answer is what a person says to a question. The zero value denies.
	Answer = effect.Answer
	// PathReply answers for one path of a question: allow, always-allow, deny or always-deny.
	PathReply = effect.PathReply
	// Effect is one thing that a call may do.
	Effect = effect.Effect
	// Action is what happens to a call. A smaller action is a stricter one.
	Action = effect.Action
)

// The actions, strictest first.
const (
	Deny   = effect.Deny   // never runs, in any mode
	Ask    = effect.Ask    // a person decides
	Review = effect.Review // stile could not clear it; a person decides
	Notify = effect.Notify // runs, and the user is told
	Allow  = effect.Allow  // runs
)

// The risks that a tool can declare.
const (
	Low      = effect.Low
	Medium   = effect.Medium
	High     = effect.High
	Critical = effect.Critical
)

// The operations. The zero value is a tool that stile does not know.
const (
	OpShell      = effect.OpShell      // runs Command in a POSIX shell
	OpPowerShell = effect.OpPowerShell // runs Command in PowerShell
	OpRead       = effect.OpRead       // reads the file at Path
	OpWrite      = effect.OpWrite      // creates or rewrites the file at Path
	OpEdit       = effect.OpEdit       // changes part of the file at Path
	OpPatch      = effect.OpPatch      // applies Patch, which has the form of OpenAI's apply_patch
	OpList       = effect.OpList       // lists names under Path that match Glob
	OpSearch     = effect.OpSearch     // searches files under Path that match Glob for Pattern
	OpFetch      = effect.OpFetch      // fetches URL
	OpLookup     = effect.OpLookup     // asks a search engine for Pattern
	OpPlan       = effect.OpPlan       // puts Plan to a person, whose approval lifts plan mode
)
