package effect

// Workspace is the ground an agent works on, pinned when its session is first seen.
type Workspace struct {
	// Roots are the top level and the repository's other worktrees, with
	// symlinks resolved. A session begun in home or above has none.
	Roots []string `json:"roots"`
	// Remotes maps each git remote's name to the address it pushes to.
	Remotes map[string]string `json:"remotes,omitempty"`
}

// Root returns the top level, or "" if there is no workspace.
func (w Workspace) Root() string {
	if len(w.Roots) == 0 {
		return ""
	}
	return w.Roots[0]
}
