package effect

// Caller is what the program that submits a [Call] can do about it. None of it changes what the rules find.
type Caller struct {
	// Unattended says that the caller cannot put a question to a person itself.
	Unattended bool
	// PassesOn says that a question may be settled by someone who never sees its words, so that a Yes makes no grant.
	PassesOn bool
	// DialogUnwraps says that a Yes in the caller's own dialog runs the call as it was written, without its sandbox.
	DialogUnwraps bool
	// Approver, if set, is asked in place of returning a question to the caller.
	Approver Approver
	// Wrapper is nil unless the caller will run the decision's Command in place of its own.
	Wrapper Wrapper
	// Sandboxed says that the caller runs the call in a sandbox of its own, which is enough for the project's tools.
	Sandboxed bool
	Masks     Masks
	// Conversation is nil if the user's messages are not known, as for a subagent's call.
	Conversation Conversation
	// Models are what the caller lends to a judge whose api is "host".
	Models Models
	// Guidance are the files of which the first that is there holds the user's guidance for this agent.
	Guidance []string
	// TrustsProject, if set, reports whether the user has told the agent to trust the project, so that a judge may read its guidance.
	TrustsProject func() bool
	// StartDir is where the session began, if not in the call's own folder. It
	// gives the workspace of a session that is seen for the first time.
	StartDir string
}

// Wrapper puts a shell call in the sandbox, in the way that its caller's shell needs.
type Wrapper interface {
	// Program returns the absolute path of the stile program.
	Program() string
	// Wrap returns a command line that runs the call under launcher, which is
	// "stile run" and its flags. It reports false if this call must not be rewritten.
	Wrap(launcher []string) (command string, ok bool)
}

// Masks says when a caller masks known secrets in a tool's output before a model sees it.
type Masks uint8

// The times, from the fewest.
const (
	MasksNever Masks = iota
	MasksOnSuccess
	MasksAlways
)
