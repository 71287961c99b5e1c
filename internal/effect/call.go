package effect

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Op is what a tool does, whatever its host calls it.
type Op string

// The operations. The zero value is a tool that stile does not know.
const (
	OpShell      Op = "shell"      // runs Command in a POSIX shell
	OpPowerShell Op = "powershell" // runs Command in PowerShell
	OpRead       Op = "read"       // reads the file at Path
	OpWrite      Op = "write"      // creates or rewrites the file at Path
	OpEdit       Op = "edit"       // changes part of the file at Path
	OpPatch      Op = "patch"      // applies Patch, which has the form of OpenAI's apply_patch
	OpList       Op = "list"       // lists names under Path that match Glob
	OpSearch     Op = "search"     // searches files under Path that match Glob for Pattern
	OpFetch      Op = "fetch"      // fetches URL
	OpLookup     Op = "lookup"     // asks a search engine for Pattern
	OpPlan       Op = "plan"       // puts Plan to a person
)

// Call is one use of a tool by an agent.
type Call struct {
	Host    string // the agent, such as "claude"
	Session string // the host's id for the conversation
	ID      string // the host's id for this call
	Dir     string // the absolute directory the call starts in

	Tool  string          // the host's name for the tool
	Input json.RawMessage // the tool's input as the host sent it
	Op    Op

	App  string // the MCP server or application that the tool belongs to
	Risk Risk   // the risk that the tool declares, if any
	// Unattended says that the caller cannot put a question to a person itself.
	Unattended bool
	// Courier is the path of the stile program, from a caller whose process ends
	// with the call. Notices are then sent by that program, and not by a goroutine.
	Courier string `json:"-"`
	// Approver, if set, is asked in place of returning a question to the caller.
	Approver Approver `json:"-"`
	// Wrapper is nil unless the caller will run the decision's Command in place of its own.
	Wrapper Wrapper `json:"-"`
	// Conversation is nil if the user's messages are not known, as for a subagent's call.
	Conversation Conversation `json:"-"`
	// Models are what the caller lends to a judge whose api is "host".
	Models Models `json:"-"`

	Command string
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
}

// Wrapper puts a shell call in the sandbox, in the way that its caller's shell needs.
type Wrapper interface {
	// Program returns the absolute path of the stile program.
	Program() string
	// Wrap returns a command line that runs the call under launcher, which is
	// "stile run" and its flags. It reports false if this call must not be rewritten.
	Wrap(launcher []string) (command string, ok bool)
}

// Change replaces one text in a file by another. For a write, Old is empty.
type Change struct {
	Old, New string
	All      bool   // replaces each occurrence of Old
	Cell     string // the id of the notebook's cell that New replaces, or deletes if it is empty
}

// Subject returns the call's command, path, address or query, or an unknown tool's input.
func (c Call) Subject() string {
	switch c.Op {
	case "":
		return string(c.Input)
	case OpPlan:
		return c.Plan
	case OpList, OpSearch:
		return strings.TrimSpace(c.Pattern+" "+c.Glob) + " in " + c.Path
	default:
		return cmp.Or(c.Command, c.Path, c.URL, c.Pattern, c.Patch)
	}
}

// Decision is the verdict on a call. The zero value refuses.
type Decision struct {
	Action  Action   `json:"action"`
	Risk    Risk     `json:"risk"`
	Rule    Rule     `json:"rule"`
	Reason  string   `json:"reason"`
	Effects []Effect `json:"effects"`
	// By says who settled the call, and Request names its question in the queue.
	By      Decider `json:"by,omitempty"`
	Request string  `json:"request,omitempty"`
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
	// Warnings are for the user, not the agent: faults in the configuration.
	Warnings []string `json:"warnings,omitempty"`
}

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

// Refusal is the decision for a call that could not be judged.
func Refusal(cause error) Decision {
	return Decision{
		Risk:    Critical,
		Rule:    GuardError,
		Reason:  "stile could not judge this call: " + cause.Error() + ". " + GuardError.Info().Advice + " [" + string(GuardError) + "]",
		Effects: []Effect{},
	}
}
