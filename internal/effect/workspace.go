package effect

import "github.com/stile/stile/internal/sys/paths"

// Workspace is the folders that an agent works in, pinned when its session is first seen.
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

// Contains reports whether a path, with its symlinks resolved, is or lies under one of the roots.
func (w Workspace) Contains(sys paths.System, path string) bool {
	return sys.Innermost(path, w.Roots) != ""
}
