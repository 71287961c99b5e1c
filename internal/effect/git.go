package effect

// Git is the part of a git command whose consequence depends on the repository.
type Git struct {
	Act GitAct
	// Saved reports that an earlier step of the call has certainly stashed or
	// committed the changes to tracked files.
	Saved bool
}

// GitAct is what a git command does to the repository.
type GitAct uint8
