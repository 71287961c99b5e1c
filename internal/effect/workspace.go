package effect

// Workspace is the ground an agent works on, pinned when its session is first seen.
type Workspace struct {
	// Roots are the top level, the repository's other worktrees and linked workspaces,
	// with symlinks resolved. A session begun in home or above has none.
	Roots []string `json:"roots"`
	// Remotes maps each git remote's name to the address it pushes to.
	Remotes map[string]string `json:"remotes,omitempty"`
	// Fences are set for an isolated workspace: its original, and the folder of the
	// other clones. No setting lets it change what is in those but not in Roots.
	Fences []string `json:"-"`
}

// Root returns the top level, or "" if there is no workspace.
func (w Workspace) Root() string {
	if len(w.Roots) == 0 {
		return ""
	}
	return w.Roots[0]
}
