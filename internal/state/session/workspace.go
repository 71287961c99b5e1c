package session

import (
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// Discover returns the workspace of a session that begins in dir: the git top
// level with the repository's other worktrees, or else dir itself. Home and the
// folders above it are never part of one.
func Discover(sys paths.System, dir string) effect.Workspace {
	ws := effect.Workspace{Roots: []string{}}
	home := sys.Real(sys.Home)
	add := func(root string) bool {
		root = sys.Real(root)
		if sys.Within(home, root) || sys.Within(sys.Home, root) || sys.Dir(root) == root {
			return false
		}
		if !slices.Contains(ws.Roots, root) {
			ws.Roots = append(ws.Roots, root)
		}
		return true
	}
	// A home that is itself a repository, as for dotfiles, does not count as one.
	repo, ok := git.Find(sys.Real(dir))
	if !ok || !add(repo.Top) {
		add(dir)
		return ws
	}
	for _, worktree := range repo.Worktrees() {
		add(worktree)
	}
	ws.Remotes = repo.Remotes()
	return ws
}
