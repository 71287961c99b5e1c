// Package effect is stile's vocabulary: a [Call] has effects, each [Effect]
// gets a [Verdict] from a [Rule], and the strictest, once settled, makes the [Decision].
package effect

import (
	"github.com/stile/stile/internal/sys/paths"
)

// Kind is the broad sort of an effect.
type Kind string

// The kinds of effect.
const (
	List    Kind = "list" // sees names and sizes, not content
	Read    Kind = "read"
	Write   Kind = "write"
	Delete  Kind = "delete"
	Run     Kind = "run"
	Fetch   Kind = "fetch"
	Send    Kind = "send"
	Remote  Kind = "remote" // changes a remote system
	Unknown Kind = "unknown"
)

// Effect is one thing that a call may do. Analysis describes it, and the look for
// losses adds what the disk and git say about it. The policy only reads it.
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

	// Rule is set by analysis where the program alone settles it, and is left
	// empty for plain file effects, whose place decides.
	Rule Rule `json:"rule"`

	// Commands are the resolved commands the effect belongs to, outermost first.
	Commands []Command `json:"-"`
	// Script is the text of the script or task that Source is a part of, if that is not the call's own.
	Script string `json:"-"`
	// Client is set for an effect of a client that can be run on a confined call's behalf.
	Client *Client `json:"-"`
	// Tree is set when the effect reaches everything under Path.
	Tree *Tree `json:"-"`
	// Pattern is the absolute glob that Path came from, if any.
	Pattern string `json:"-"`
	// Replaces marks a write that drops the old content, unlike an edit.
	Replaces bool `json:"-"`
	// Preserves marks a write that keeps all of the old content, as appending does.
	Preserves bool `json:"-"`
	// Into is where a deleted file is moved to, with symlinks resolved.
	Into string `json:"-"`
	// Search narrows what a read reveals.
	Search *Search `json:"-"`
	// Glimpse is set if the search does not look for Secrets, and only happens to match in them.
	Glimpse Glimpse `json:"-"`
	// Absent reports that a written path does not exist yet.
	Absent bool `json:"-"`
	// Git is what a git command would throw away or push.
	Git *Git `json:"-"`
	// GitVerb is the subcommand of a git command, which its words alone do not tell from a path or a branch.
	GitVerb string `json:"-"`
	// Summarises marks a git query that prints names and counts in place of a patch.
	Summarises bool `json:"-"`
	// Changeable marks a known program that is, or loads, code which the agent can change.
	Changeable bool `json:"-"`
	// ToolOption marks unknown code that is only an unknown flag or variable of one of the project's tools.
	ToolOption bool `json:"-"`
	// ReadsEnvFile marks code whose only sign of harm is that it reads a .env file, and InFile code that the call does not spell out.
	ReadsEnvFile, InFile bool `json:"-"`
	// AsksRegistry marks a query for a package's public facts, which works through the sandbox's proxy.
	AsksRegistry bool `json:"-"`
	// Named marks a path that unknown code is handed, and so may change as well.
	Named bool `json:"-"`
	// Garbles marks a program that cuts up or encodes the text that it is given, and Encodes one that leaves none of it readable.
	Garbles, Encodes bool `json:"-"`
	// OfTool marks the change that a described MCP tool is for, as against a hazard in its arguments.
	OfTool bool `json:"-"`
	// Needs is the grant whose family the effect belongs to, if any. The policy says whether that is enough.
	Needs Grant `json:"-"`
	// Plan is the text that [PlanSubmit] puts to a person.
	Plan string `json:"-"`
}

// Of returns an effect settled by rule. The detail may be empty.
func Of(rule Rule, detail string) Effect {
	return Effect{Kind: rule.Info().Kind, Rule: rule, Detail: detail}
}

// Location returns the path that the kernel would really use.
func (e *Effect) Location() string {
	if e.Real != "" {
		return e.Real
	}
	return e.Path
}

// Destroys reports whether the effect removes content that was there before.
func (e *Effect) Destroys() bool { return e.Kind == Delete || e.Replaces }

// RunsProjectCode reports whether a known tool runs code that the agent can change, as in a build, a test or an install.
func (e *Effect) RunsProjectCode() bool {
	return e.Rule == RunProject || e.Rule == PackageAdd || e.Changeable
}

// RunsCode reports whether the effect is the project's code or unknown code, which only the sandbox can hold.
func (e *Effect) RunsCode() bool { return e.RunsProjectCode() || e.Rule == UnknownCode }

// IsTool reports whether the effect stands for the call's tool as a whole, so that what the user says of the tool settles it.
func (e *Effect) IsTool() bool { return e.Rule == UnknownTool || e.OfTool }

// LoadsSettings reports whether the effect reads a file only to fill the environment, as `source` and `--env-file` do.
func (e *Effect) LoadsSettings() bool {
	return e.Kind == Read && e.Tree == nil && e.Client == nil && WildcardAny(e.Source, "source *", ". *", "* --env-file*")
}

// IsFileEffect reports whether the effect is a plain use of a file.
func (e *Effect) IsFileEffect() bool {
	return e.Git == nil && (e.Kind == List || e.Kind == Read || e.Kind == Write || e.Kind == Delete)
}

// OnlyReads reports whether the effect is known to change nothing.
func (e *Effect) OnlyReads() bool {
	switch e.Kind {
	case List, Read:
		return true
	case Write:
		return paths.System{}.IsStream(e.Path)
	case Run, Fetch:
		return e.Rule == RunKnown || e.Rule == NetFetch || e.Rule == RemoteRead
	default:
		return false
	}
}

// Command is a command with its words expanded, as the user's rules see it.
type Command struct {
	Program string
	Text    string // the program and its arguments, joined by spaces
	// Wraps is set when the next command is spelled out in this one's
	// arguments (sudo, xargs, sh -c) and not read from a script or task.
	Wraps bool
}

// Search describes a read that shows only part of a file.
type Search struct {
	// Patterns select the lines shown. With none, only counts or sums are shown.
	Patterns []string
	Inverted bool
	// AnyCase says that case may be ignored, and Context that lines near a match may be shown.
	AnyCase, Context bool
	// Names says that each line is shown, but only up to its first equals sign.
	Names bool
	// Except are globs for the names of files that are left out.
	Except []string
}

// Glimpse says what can keep a secret out of the output of a search that happens to match it.
type Glimpse uint8

// The glimpses. What serves for one serves for those after it.
const (
	NoGlimpse       Glimpse = iota
	GarbledGlimpse          // nothing, since the call cuts up or encodes the real value
	OutsideGlimpse          // nothing, since the file is not the workspace's
	ConfinedGlimpse         // the sandbox
	MaskedGlimpse           // masking
)

// Loss is work that exists nowhere else.
type Loss struct {
	Files   int `json:"files,omitempty"`
	Stashes int `json:"stashes,omitempty"`
	Commits int `json:"commits,omitempty"`
	// Names holds the first few files, stashes or commits.
	Names []string `json:"names,omitempty"`
	// More holds the names after those, up to [MaxLossNames] in all.
	More []string `json:"more,omitempty"`
	// Bulk is false only when the call names a few files one by one.
	Bulk bool `json:"bulk,omitempty"`
	// Unsure says why looking could not finish, so that loss is assumed.
	Unsure string `json:"unsure,omitempty"`
}

// MaxLossNames is how many names a loss keeps.
const MaxLossNames = 200

// Name adds the name of a file, a stash or a commit, if there is room for it.
func (l *Loss) Name(name string) {
	const few = 3
	if len(l.Names) < few {
		l.Names = append(l.Names, name)
	} else if few+len(l.More) < MaxLossNames {
		l.More = append(l.More, name)
	}
}
