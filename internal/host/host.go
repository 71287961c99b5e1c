// Package host is the driver for all coding agents. It reads an event, translates
// the tool's input into a call, has the guard judge it, and replies. It also installs
// the hook. Each agent is a [Host]: a table, in a package below, with its quirks beside it.
package host

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
)

// Host is the table for one coding agent. The functions in it are for what data cannot say.
type Host struct {
	// Name is the word for the host on the command line and its program's name. Title is its full name.
	Name, Title string
	// Paths are the host's credentials and settings, which the policy guards.
	Paths *agentpaths.Paths
	// Marker is the file under home that shows the host to be on this machine, if its folder does not.
	Marker string
	// Guidance are the files under home, of which the first that is there holds the user's guidance for the agent.
	Guidance []string
	// LendsLLM and LendsQuick say for which judges Prepare sets the caller's Models.
	LendsLLM, LendsQuick bool

	Fields Fields
	// Hooks are the events that stile answers, the one before a call first. Unlisted stands for all others.
	Hooks    []Hook
	Unlisted Hook
	// Parse, if set, amends the call that Fields have given.
	Parse func(e *Event)
	// Guests are the hosts that also run this one's hooks. Sent reports whether such a hook's event is the guest's.
	Guests []*Host
	Sent   func(e *Event) bool
	// Adopts says that a subagent has a session id of its own, which the table passes to [Event.Adopt].
	Adopts bool

	// Tools are those that stile knows. Any other is judged as unknown.
	Tools map[string]Tool
	// Ignored are the tools that only keep the host's own records, open one of its
	// dialogs, or start an agent whose own calls come to the hook. AlsoIgnores, if set, finds more.
	Ignored     []string
	AlsoIgnores func(call effect.Call) bool
	// Resolve, if set, reads a path in a tool's input as the host does.
	Resolve Resolver
	// NameServer, if set, finds the MCP server of a tool that is not named mcp__SERVER__TOOL.
	NameServer func(u *Use)

	// Prepare fills in the caller, and amends the call by what the event tells. It sees ignored tools too.
	Prepare func(ctx context.Context, u *Use) error
	// Result reads how a call ended. It may amend the id in e.Call.
	Result func(e *Event) Result
	// Masking is how the secrets in a tool's output are kept from the model.
	Masking Masking
	// Encode returns a reply in the host's format, or nil to say nothing.
	Encode func(e *Event, r Reply) []byte
	// Answer, if set, replaces [Event.Answer], for a host with more to say than a Reply holds.
	Answer func(ctx context.Context, e *Event) ([]byte, error)
	// Talk, if set, serves `stile hook NAME --talk`, where the hook may send requests before its reply.
	Talk func(ctx context.Context, in io.Reader, out io.Writer) error

	// HookFile is where the hooks are registered, unless the host needs a Plugin.
	HookFile HookFile
	Plugin   Plugin
	// Advise, if set, returns the step that is left to the user after an install, or why there can be none.
	Advise func(h *Host, sys paths.System, planned Setup) (string, error)
	// CheckSettings, if set, returns why else the host would not run the hook when it is started in dir.
	CheckSettings func(h *Host, sys paths.System, dir string) error
	Probe         Probe
}

// Fields are the paths, in gjson's syntax, to the parts of an event. A part that the host lacks is empty.
type Fields struct {
	Event, Session, CallID, Dir, Tool, Input string
	// Source is "resume" when an old session starts again.
	Source string
}

// Kind is the point in a session's life cycle that an event marks.
type Kind uint8

// The kinds. A failure refuses the call at the first two, and is only reported at the others.
const (
	Unknown Kind = iota
	BeforeCall
	AfterCall
	SessionStart
	SessionEnd
	HostSpecific
)

// A Hook is one of a host's events, and how stile answers it.
type Hook struct {
	Name string
	Kind Kind
	// Handle, if set, replaces the driver's step for the kind, which it may call.
	Handle func(ctx context.Context, e *Event) (Reply, error)
	// Refuse, if set, replaces the driver's reply to a failure.
	Refuse func(e *Event, cause error) Reply

	// OnFailure is what the hook file tells the host to do if the hook fails, and Suffix follows stile's command there.
	OnFailure, Suffix string
	// Optional says that the host is guarded without this hook.
	Optional bool
}

// Present reports whether the agent seems to be on this machine.
func (h *Host) Present(sys paths.System) bool {
	_, err := exec.LookPath(h.Name)
	return err == nil || h.Configured(sys)
}

// Configured reports whether the agent has its folder here, as it does once it has run.
func (h *Host) Configured(sys paths.System) bool {
	return slices.ContainsFunc(h.Paths.Places(sys, cmp.Or(h.Marker, h.Paths.Folder)), Exists)
}

// Exists reports whether p leads to a file or folder.
func Exists(p string) bool {
	_, err := os.Stat(p)
	return err == nil
}

// ProjectFolders returns those in which an agent that is started in dir may find a project's settings.
func ProjectFolders(sys paths.System, dir string) []string {
	if root := session.Discover(sys, dir).Root(); root != "" {
		return slices.Compact([]string{root, sys.Real(dir)})
	}
	return nil
}

// Texts returns the strings in a list.
func Texts(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.Str)
	}
	return texts
}

// TrimSpace is JavaScript's trim, which takes a byte order mark for a space too.
func TrimSpace(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
