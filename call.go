package stile

import (
	"context"
	"encoding/json"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// Call is one use of a tool by an agent, and what the program that submits it can do about it.
type Call struct {
	Host    string // the agent's name, for the audit
	Session string // the id of the conversation
	ID      string // the id of this call
	Dir     string // the absolute directory that the call starts in

	Tool  string          // the agent's name for the tool
	Input json.RawMessage // the tool's input, as the agent sent it
	Op    Op              // what the tool does, which says which of the next fields count

	Command string
	// Shell is the name or path of the shell that runs Command. Without it, Command is read both as bash and as zsh.
	Shell   string
	Path    string
	Glob    string
	Pattern string
	URL     string
	Plan    string
	Patch   string
	// OpenInput says that the agent can go on to type into the running command, unseen.
	OpenInput bool
	// Changes are what a write or an edit puts in the file, for the person who is asked.
	Changes []Change

	App  string // the MCP server or application that the tool belongs to
	Risk Risk   // the risk that the tool declares, if any

	// Unattended says that the caller cannot put a question to a person itself.
	Unattended bool
	// Approver, if set, is asked in place of returning a question to the caller.
	Approver Approver `json:"-"`
	// Wrapper, such as [Sandbox], is nil unless the caller will run the decision's Command in place of its own.
	Wrapper Wrapper `json:"-"`
	// Conversation is nil if the user's messages are not known, as for a subagent's call.
	Conversation Conversation `json:"-"`
	// Models are what the caller lends to a judge whose api is "host".
	Models Models `json:"-"`
	// Courier is the path of the stile program, from a caller whose process ends
	// with the call. Notices are then sent by that program, and not by a goroutine.
	Courier string `json:"-"`
}

// Subject returns the call's command, path, address or query, or an unknown tool's input.
func (c Call) Subject() string { return c.internal().Subject() }

// Label is [Call.Subject], but for a patch only the names of its files.
func (c Call) Label() string { return c.internal().Label() }

func (c Call) internal() effect.Call {
	var changes []effect.Change
	for _, change := range c.Changes {
		changes = append(changes, effect.Change{Old: change.Old, New: change.New})
	}
	return effect.Call{
		Host: c.Host, Session: c.Session, ID: c.ID, Dir: c.Dir, Tool: c.Tool, Input: c.Input, Op: c.Op, App: c.App, Risk: c.Risk,
		Command: c.Command, Path: c.Path, Glob: c.Glob, Pattern: c.Pattern, URL: c.URL, Plan: c.Plan, Patch: c.Patch,
		OpenInput: c.OpenInput, Changes: changes, Shell: c.shell(),
	}
}

func (c Call) shell() effect.Shell {
	if c.Shell == "" {
		return nil
	}
	return effect.Shell{c.Shell}
}

func (c Call) caller() effect.Caller {
	caller := effect.Caller{Unattended: c.Unattended, Wrapper: c.Wrapper, Conversation: c.Conversation, Models: c.Models}
	if w, ok := c.Wrapper.(launch.Wrapper); ok {
		w.Command, w.Shell = c.Command, c.shell()
		caller.Wrapper = w
	}
	if c.Approver != nil {
		caller.Approver = func(ctx context.Context, q effect.Question) (effect.Answer, error) {
			c.Op, c.Plan = q.Call.Op, q.Call.Plan // a command that submits a plan is asked about as that plan
			answer, err := c.Approver(ctx, Question{Call: c, Reason: q.Reason, Effects: effectsOf(q.Verdicts), Paths: q.Paths, Grants: q.Grants})
			return effect.Answer(answer), err
		}
	}
	return caller
}

// Change replaces one text in a file by another. For a write, Old is empty.
type Change struct{ Old, New string }

// Op is what a tool does, whatever its agent calls it.
type Op = effect.Op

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

// Risk is how much harm a tool declares that it can do.
type Risk = effect.Risk

// The risks.
const (
	Low      = effect.Low
	Medium   = effect.Medium
	High     = effect.High
	Critical = effect.Critical
)

// Wrapper lets a shell call run in the sandbox in place of a question. Most callers want [Sandbox].
type Wrapper interface {
	// Program returns the absolute path of the stile program.
	Program() string
	// Wrap returns a command line that runs the call under launcher, which is
	// "stile run" and its flags. It reports false if this call must not be rewritten.
	Wrap(launcher []string) (command string, ok bool)
}

// Sandbox returns the [Wrapper] for a caller that starts a new POSIX shell for
// each call. Program is the absolute path of the stile program. One wrapper serves any number of calls.
func Sandbox(program string) Wrapper { return launch.Wrapper{Binary: program} }

// Conversation gives a judge what the user has asked of the agent.
type Conversation interface {
	// UserMessages returns what the user typed, oldest first: never the agent's
	// text, a tool's result or a notice. It fails unless it can return them all,
	// because a missing message may be the one that forbids the call.
	UserMessages() ([]string, error)
}

type (
	// Models are what a caller lends to a judge whose api is "host": a function
	// Chat for the LLM judge, a function Classify for the quick judge, and the name ChatModel.
	Models = effect.Models
	// ChatRequest is one question to a chat model, which answers by calling one tool.
	// It has a Model, the prompts System and User, and a ToolName, ToolDescription and ToolSchema.
	ChatRequest = effect.ChatRequest
	// ClassifyRequest asks a System One Model some Questions about a State.
	ClassifyRequest = effect.ClassifyRequest
)

// A lent model wraps one of these to say why it failed. No failure allows.
var (
	ErrNoModel = effect.ErrNoModel
	ErrNoLogin = effect.ErrNoLogin
)
