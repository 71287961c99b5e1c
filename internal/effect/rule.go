package effect

// Rule is the stable id of a built-in rule.
type Rule string

// RuleInfo describes a built-in rule.
type RuleInfo struct {
	ID     Rule
	Action Action
	Kind   Kind
	Would  string // completes "it would …"
	Advice string // the way forward, for a call that is stopped
}

// The built-in rules; [Rules] describes each.
const (
	Catastrophe    Rule = "catastrophe"
	SecretPath     Rule = "secret.path"
	ProtectedWrite Rule = "path.protected.write"
	SecretMasked   Rule = "secret.masked"
	GuardTamper    Rule = "guard.tamper"
	GuardError     Rule = "guard.error"

	ConfigBroken   Rule = "config.broken"
	OutsideWrite   Rule = "path.outside.write"
	UnresolvedPath Rule = "path.unresolved"
	ProtectedShell Rule = "path.protected.shell"
	LossBulk       Rule = "loss.bulk"
	NoUndo         Rule = "loss.unsaved"
	GitDiscard     Rule = "git.discard"
	GitInternals   Rule = "git.internals"
	GitPrune       Rule = "git.prune"
	GitPushForce   Rule = "git.push.force"
	RemotePublish  Rule = "remote.publish"
	RemoteDeploy   Rule = "remote.deploy"
	RemoteDestroy  Rule = "remote.destroy"
	DataDestroy    Rule = "data.destroy"
	DataMigrate    Rule = "data.migrate"
	SystemChange   Rule = "system.change"
	RunSudo        Rule = "run.sudo"
	RunHidden      Rule = "run.hidden"
	RunFetched     Rule = "run.fetched"
	RunHarmful     Rule = "run.harmful"
	TaskRisky      Rule = "task.risky"
	SecretProject  Rule = "secret.project"
	SecretPrint    Rule = "secret.print"
	PlanSubmit     Rule = "plan.submit"
	SandboxGrant   Rule = "sandbox.grant"
	SandboxLeave   Rule = "sandbox.leave"
	SandboxNone    Rule = "sandbox.none"

	UnknownCode   Rule = "unknown.code"
	UnknownClient Rule = "unknown.client"
	UnknownSyntax Rule = "unknown.syntax"
	UnknownPath   Rule = "unknown.path"
	UnknownLimit  Rule = "unknown.limit"
	UnknownTool   Rule = "unknown.tool"
	GitPushOther  Rule = "git.push.other"
	GitSkipHooks  Rule = "git.hooks.skip"
	RemoteChange  Rule = "remote.change"
	ServiceChange Rule = "service.change"
	NetSend       Rule = "net.send"
	ProcessKill   Rule = "process.kill"
	LossFiles     Rule = "loss.files"

	PackageAdd    Rule = "package.add"
	CIWrite       Rule = "path.ci"
	SkillWrite    Rule = "path.skills"
	SecretCreate  Rule = "secret.create"
	GitPushBranch Rule = "git.push.branch"

	ScriptRead  Rule = "script.read"
	PathList    Rule = "path.list"
	PathRead    Rule = "path.read"
	OutsideRead Rule = "path.outside.read"
	PathWrite   Rule = "path.write"
	PathDelete  Rule = "path.delete"
	PathScratch Rule = "path.scratch"
	RunKnown    Rule = "run.known"
	RunProject  Rule = "run.project"
	GitLocal    Rule = "git.local"
	NetFetch    Rule = "net.fetch"
	RemoteRead  Rule = "remote.read"
)

// The ids under which the user's own configuration decides.
const (
	UserRule      Rule = "user.rule"
	UserPathAllow Rule = "user.path.allow"
	UserPathDeny  Rule = "user.path.deny"
	DeclaredRisk  Rule = "tool.risk"
	VoiceMode     Rule = "mode.voice"
	ReadOnlyMode  Rule = "mode.read-only"
	PlanMode      Rule = "mode.plan"
	Jail          Rule = "jail"
)

const (
	leaveToUser = "Leave this to the user."
	askUser     = "Go ahead only if the user wants exactly this."
)

var rules = [...]RuleInfo{
	{Catastrophe, Deny, Delete, "wreck the system or the home folder", "Name the exact files that should change."},
	{SecretPath, Deny, Read, "touch stored credentials", "Use the tool that owns them, or ask the user for what you need."},
	{SecretMasked, Deny, Write, "write a mask or a stand-in as if it were the real secret", "The real value is still in place. Edit only the text around it, and leave its line out."},
	{ProtectedWrite, Deny, Write, "change a protected file", "Tell the user what to change there."},
	{GuardTamper, Deny, Run, "switch off or steer the guard", leaveToUser},
	{GuardError, Deny, Unknown, "run without being judged", "Tell the user to run `stile doctor`."},

	{ConfigBroken, Ask, Unknown, "run while the configuration does not parse", "Ask the user to mend the file."},
	{OutsideWrite, Ask, Write, "change something outside the workspace", "Work in the workspace or in temp instead."},
	{UnresolvedPath, Ask, Write, "change a path that cannot be worked out", "Write the path out in full."},
	{ProtectedShell, Ask, Write, "change a protected file", "Tell the user what to change there."},
	{LossBulk, Ask, Delete, "remove or overwrite unsaved work in bulk", "Commit it first, or remove only what you made, by name."},
	{NoUndo, Ask, Write, "change what an undo point cannot save", askUser},
	{GitDiscard, Ask, Delete, "discard unsaved work", "Commit or stash it first."},
	{GitInternals, Ask, Write, "change git's internals", "Use an ordinary git command instead."},
	{GitPrune, Ask, Delete, "remove git's means of recovering lost work", "Leave reflogs and unreachable objects to expire."},
	{GitPushForce, Ask, Remote, "overwrite or delete history on a remote", "Push a new branch instead."},
	{RemotePublish, Ask, Remote, "publish a release", "Use a dry run, and leave publishing to the user."},
	{RemoteDeploy, Ask, Remote, "change a deployed system", "Use a plan or a dry run, and leave deploying to the user."},
	{RemoteDestroy, Ask, Remote, "destroy something on a remote system", leaveToUser},
	{DataDestroy, Ask, Delete, "destroy stored data", "Use a scratch database, or leave this to the user."},
	{DataMigrate, Ask, Remote, "change a database's schema or data", "Use a scratch database, or leave this to the user."},
	{SystemChange, Ask, Write, "change this machine's software or settings", "Keep the change inside the project, or leave it to the user."},
	{RunSudo, Ask, Run, "run with another user's rights", "Do without them, or leave this to the user."},
	{RunHidden, Ask, Run, "run downloaded, decoded or hidden text", "Save it to a file and read it first, or write the commands out."},
	{RunFetched, Ask, Run, "fetch a program and run it on the spot", "Add it to the project's dependencies first."},
	{RunHarmful, Ask, Run, "run code that shows signs of destruction or secret access", "Use plain commands that can be checked."},
	{TaskRisky, Ask, Run, "run a task named for deploying, releasing, resetting or migrating", askUser},
	{SecretProject, Ask, Read, "read or replace a project secret", "Use the example file, or ask the user for what you need."},
	{SecretPrint, Ask, Read, "print the environment or a token", "Name the one harmless value you need, or only test that it is set."},
	{PlanSubmit, Ask, Run, "put a plan to the user", "Change nothing until it is approved."},
	{SandboxGrant, Ask, Run, "give confined code more than the sandbox does", askUser},
	{SandboxLeave, Ask, Run, "run code outside the sandbox", "Run that code in a call of its own, with a last line `# grant: …` for what it needs."},
	{SandboxNone, Ask, Run, "run the project's code on a machine that has no sandbox", "The user can mend that with `stile doctor`, or accept it with `sandbox.confine = \"unknown\"`."},

	{UnknownCode, Review, Unknown, "run code that stile cannot read", "Use the project's own tasks or well-known tools where you can."},
	{UnknownClient, Review, Unknown, "use a service in a way that stile does not know", "Use a plain read-only query where you can."},
	{UnknownSyntax, Review, Unknown, "run text that stile cannot parse", "Write it plainly, in valid syntax."},
	{UnknownPath, Review, Unknown, "read a path that cannot be worked out", "Write the path out in full."},
	{UnknownLimit, Review, Unknown, "do more than stile can follow", "Split it into smaller calls."},
	{UnknownTool, Review, Unknown, "use a tool that stile does not know", "The user can allow it with a `tool` rule."},
	{GitPushOther, Review, Remote, "push to a shared branch or an unfamiliar remote", "Push a feature branch to the project's remote instead."},
	{GitSkipHooks, Review, Run, "skip the repository's hooks", "Mend what the hooks report instead."},
	{RemoteChange, Review, Remote, "change something on a remote system", askUser},
	{ServiceChange, Review, Run, "start, stop or change a local service or container", askUser},
	{NetSend, Review, Send, "send data off this machine", askUser},
	{ProcessKill, Review, Run, "signal a process that this call did not start", "Stop only jobs that you started, in the same command."},
	{LossFiles, Review, Delete, "remove or overwrite unsaved work", "Commit it first, or keep it under another name."},

	{PackageAdd, Notify, Fetch, "add a package from the registry", askUser},
	{CIWrite, Notify, Write, "edit a CI workflow", askUser},
	{SkillWrite, Notify, Write, "edit the project's agent skills or commands", askUser},
	{SecretCreate, Notify, Write, "create a file for secrets", askUser},
	{GitPushBranch, Notify, Remote, "push a feature branch", askUser},

	{ScriptRead, Allow, Read, "take commands from a script or task file", askUser},
	{PathList, Allow, List, "list names", askUser},
	{PathRead, Allow, Read, "read in the workspace", askUser},
	{OutsideRead, Allow, Read, "read outside the workspace", "Keep to the workspace."},
	{PathWrite, Allow, Write, "write in the workspace", askUser},
	{PathDelete, Allow, Delete, "delete in the workspace, losing nothing for good", askUser},
	{PathScratch, Allow, Write, "use temp, a standard stream or the agent's own notes", askUser},
	{RunKnown, Allow, Run, "run a well-known program", askUser},
	{RunProject, Allow, Run, "run the project's own tools", askUser},
	{GitLocal, Allow, Run, "change the local repository, losing nothing for good", askUser},
	{NetFetch, Allow, Fetch, "fetch from the network", askUser},
	{RemoteRead, Allow, Fetch, "query a remote system without changing it", askUser},
}

// Rules returns the built-in rules, strictest first.
func Rules() []RuleInfo { return rules[:] }

// Info describes the rule. An id that is not built in gets the zero value,
// which refuses.
func (r Rule) Info() RuleInfo {
	for i := range rules {
		if rules[i].ID == r {
			return rules[i]
		}
	}
	return RuleInfo{}
}

// BuiltIn reports whether r names a built-in rule.
func (r Rule) BuiltIn() bool { return r.Info().ID != "" }
