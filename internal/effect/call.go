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

	Command string
	Shell   Shell // which runs Command
	Path    string
	Glob    string
	Pattern string
	URL     string
	Plan    string
	Patch   string
	// Does is the effect of a host's own tool that no operation describes, and Uploads are the files that it takes in.
	Does    *Effect
	Uploads []string
	// OpenInput says that the agent can go on to type into the running command, unseen.
	OpenInput bool
	// Changes are what a write or an edit puts in the file, for the person who is asked.
	Changes []Change
}

// Change replaces one text in a file by another. For a write, Old is empty.
type Change struct {
	Old, New string
	All      bool   // replaces each occurrence of Old
	Cell     string // the id of the notebook's cell that New replaces, or deletes if it is empty
}

// ToolID tells apart the tools of two apps that share a name.
func (c Call) ToolID() string {
	if c.App == "" || strings.HasPrefix(c.Tool, "mcp__"+c.App+"__") {
		return c.Tool
	}
	return c.App + "/" + c.Tool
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
