package effect

import "encoding/json"

// Op is what a tool does, whatever its host calls it.
type Op string

// The operations. The zero value is a tool that stile does not know.
const (
	OpShell      Op = "shell"      // runs Command in a POSIX shell
	OpPowerShell Op = "powershell" // runs Command in PowerShell
	OpRead       Op = "read"       // reads the file at Path
	OpWrite      Op = "write"      // creates or rewrites the file at Path
	OpEdit       Op = "edit"       // changes part of the file at Path
	OpList       Op = "list"       // lists names under Path that match Glob
	OpSearch     Op = "search"     // searches files under Path that match Glob for Pattern
	OpFetch      Op = "fetch"      // fetches URL
	OpLookup     Op = "lookup"     // asks a search engine for Pattern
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

	Command string
	Path    string
	Glob    string
	Pattern string
	URL     string
}

// Decision is the verdict on a call. The zero value refuses.
type Decision struct {
	Action  Action   `json:"action"`
	Risk    Risk     `json:"risk"`
	Rule    Rule     `json:"rule"`
	Reason  string   `json:"reason"`
	Effects []Effect `json:"effects"`
	// Warnings are for the user, not the agent: faults in the configuration.
	Warnings []string `json:"warnings,omitempty"`
}

// Refusal is the decision for a call that could not be judged.
func Refusal(cause error) Decision {
	return Decision{
		Risk:    Critical,
		Rule:    GuardError,
		Reason:  "stile could not judge this call: " + cause.Error() + ". " + GuardError.Info().Advice + " [" + string(GuardError) + "]",
		Effects: []Effect{},
	}
}
