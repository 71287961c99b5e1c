package catalog

import (
	"slices"
	"strings"
)

// role is what an argument is to its program. The zero value is a flag with no value.
type role string

const (
	roleText          role = "text"
	roleList          role = "list"
	roleCount         role = "count"
	roleRead          role = "read"
	roleTouch         role = "touch"
	roleWrite         role = "write"
	roleReplace       role = "replace"
	roleDelete        role = "delete"
	roleUnpack        role = "unpack"
	roleSource        role = "source"
	roleTarget        role = "target"
	roleDir           role = "dir"
	rolePattern       role = "pattern"
	roleInclude       role = "include"
	roleExclude       role = "exclude"
	roleURL           role = "url"
	rolePage          role = "page"
	roleTab           role = "tab"
	roleSent          role = "sent"
	rolePackage       role = "package"
	roleCommand       role = "command"
	roleTool          role = "tool"
	roleRemoteCommand role = "remote-command"
	roleShell         role = "shell"
	roleScript        role = "script"
	roleProgram       role = "program"
	roleProject       role = "project"
	roleOptions       role = "options"
	roleFlag          role = "flag"
	roleSetting       role = "setting"
	roleMode          role = "mode"
	roleTask          role = "task"
	roleTaskFile      role = "task-file"
	roleArgument      role = "argument"
	rolePID           role = "pid"
	roleVariable      role = "variable"
	roleCodeFile      role = "code-file"
)

var roles = []role{
	roleText, roleList, roleCount, roleRead, roleTouch, roleWrite, roleReplace, roleDelete, roleUnpack,
	roleSource, roleTarget, roleDir, rolePattern, roleInclude, roleExclude, roleURL, rolePage, roleTab, roleSent, rolePackage,
	roleCommand, roleTool, roleRemoteCommand, roleShell, roleScript, roleProgram, roleProject, roleOptions,
	roleFlag, roleSetting, roleMode, roleTask, roleTaskFile, roleArgument, rolePID, roleVariable,
}

func (r role) valid() bool {
	_, _, isLanguage := r.language()
	return isLanguage || slices.Contains(roles, r)
}

// takesRest reports whether all later arguments belong to the value.
func (r role) takesRest() bool {
	return r == roleCommand || r == roleTool || r == roleRemoteCommand || r == roleScript || r == roleCodeFile
}

// inert reports whether a value in this role can neither change nor reveal anything.
func (r role) inert() bool {
	return r == "" || r == roleText || r == roleExclude || r == roleList || r == roleArgument
}

func (r role) language() (language Language, inFile, ok bool) {
	name, inFile := strings.CutSuffix(string(r), "-file")
	return Language(name), inFile, slices.Contains(languages, Language(name))
}

// Language is a notation that a program takes as an argument.
type Language string

// The languages. Code is any general-purpose one.
const (
	Code       Language = "code"
	Sed        Language = "sed"
	Awk        Language = "awk"
	JQ         Language = "jq"
	SQL        Language = "sql"
	Redis      Language = "redis"
	Mongo      Language = "mongo"
	GraphQL    Language = "graphql"
	Patch      Language = "patch"
	ApplyPatch Language = "apply-patch" // OpenAI's form of a patch
	Proposal   Language = "plan"        // an agent's plan, for a person to read
)

var languages = []Language{Code, Sed, Awk, JQ, SQL, Redis, Mongo, GraphQL, Patch, ApplyPatch, Proposal}

// trait is a set of the properties that a trait line gives a program.
type trait uint64

const (
	traitClient trait = 1 << iota
	traitSingleDash
	traitDashless
	traitStop
	traitRaw
	traitAssigns
	traitRecursive
	traitSkipsHidden
	traitSkipsIgnored
	traitTracked
	traitFollowsLinks
	traitInverted
	traitFoldsCase
	traitContext
	traitQuiet
	traitInPlace
	traitCopy
	traitMove
	traitLink
	traitSymlink
	traitInto
	traitOnto
	traitNoClobber
	traitKeepsName
	traitKeepsPath
	traitSlashedNames
	traitSlashFlags
	traitUnread
	traitFallsBack
	traitSaves
	traitLoadsCode
	traitQuickActions
	traitRepoints
	traitOnPage
	traitReportsPage
	traitNested
	traitAnyWord
	traitAnyCase
	traitInteractive
	traitSignals
	traitChainsDirs
	traitEach
	traitRegistry
	traitCuts
	traitEncodes
)

// traitNames is in the order of the constants.
var traitNames = []string{
	"client", "single-dash", "dashless", "stop", "raw", "assigns",
	"recursive", "skips-hidden", "skips-ignored", "tracked", "follows-links",
	"inverted", "folds-case", "context", "quiet", "in-place", "copy", "move", "link", "symlink", "into", "onto", "no-clobber",
	"keeps-name", "keeps-path", "slashed-names", "slash-flags", "unread", "falls-back", "saves", "loads-code", "quick-actions", "repoints",
	"on-page", "reports-page", "nested",
	"any-word", "any-case", "interactive", "signals", "chains-dirs", "each", "registry", "cuts", "encodes",
}

// Form is the shape of what a program prints.
type Form string

// The forms of output; docs/catalog.md describes each.
const (
	Opaque   Form = "opaque"
	Copy     Form = "copy"
	Lines    Form = "lines"
	Part     Form = "part"
	Names    Form = "names"
	Entries  Form = "entries"
	Plain    Form = "plain"
	Flags    Form = "flags"
	Decoded  Form = "decoded"
	Absolute Form = "absolute"
	Toplevel Form = "toplevel"
)

var forms = []Form{Opaque, Copy, Lines, Part, Names, Entries, Plain, Flags, Decoded, Absolute, Toplevel}
