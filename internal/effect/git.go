package effect

// Git is the part of a git command whose consequence depends on the repository.
// Its words are as the command gives them, and may contain a [Hole].
type Git struct {
	Act GitAct
	// Saved reports that an earlier step of the call has certainly stashed or
	// committed the changes to tracked files.
	Saved bool

	// Revision is where files come from, or where a branch or HEAD moves to.
	Revision string
	// Paths are pathspecs. With none, the act covers the whole working tree.
	Paths []string
	// Swept reports that the shell made Paths from a glob or a listing.
	Swept bool
	// Refs are full ref names, stashes or refspecs, as the act says.
	Refs   []string
	Remote string
	// Options are the flags of `git clean` that choose what it removes.
	Options []string
	// Base is set if the current branch may move, and is the revision up to
	// which it keeps its commits.
	Base string

	Saves     bool // stashes or commits all changes to tracked files
	Force     bool // overwrites what git would otherwise refuse to
	Detach    bool // leaves HEAD on no branch
	Conflicts bool // takes a side of a conflict, or brings the conflict back
	Rewrites  bool // may replace files, though its act is not meant to lose any
	Removes   bool // deletes Paths, with the working trees of submodules
	Recurse   bool // is told to enter submodules, or those nested in them
	NoRecurse bool // is told not to, whatever the configuration says
}

// GitAct is what a git command does to the repository.
type GitAct uint8

// The acts. Those up to GitAddWorktree are not meant to lose anything, but change
// what a later step of the same call would lose or push.
const (
	GitRework      GitAct = iota // may leave any file with the only copy of some work
	GitStage                     // changes Paths in the index
	GitPull                      // brings in commits that a remote holds
	GitCommit                    // adds commits, made from Refs, to the branch Revision or else the current one
	GitStash                     // adds a stash of Paths, or else of the whole working tree
	GitRewire                    // changes what a push would send, or where
	GitAddWorktree               // makes another folder share the repository

	GitCheckout       // GitSwitch or GitRestore, as Paths[0] is a revision or not
	GitSwitch         // moves HEAD to Revision, or to a branch Refs[0] put there
	GitRestore        // overwrites Paths from Revision, or else from the index
	GitReset          // moves the current branch to Revision
	GitAbort          // gives up a merge or pick, or with Force a rebase, or with a Revision one step of it
	GitClean          // removes untracked files
	GitDropRefs       // deletes Refs, or moves them to Revision
	GitRename         // renames the branch Revision, or else the current one, to Refs[0]
	GitDropStash      // drops the stash Refs[0], or else all
	GitSparsify       // narrows the working tree to the folders Paths, and unless Force the present ones
	GitSubmodules     // moves the submodules at Paths to what Revision, or else the index, records
	GitRemoveWorktree // removes the working tree Paths[0]
	GitPush           // pushes Refs to Remote; either may be left to the configuration
)
