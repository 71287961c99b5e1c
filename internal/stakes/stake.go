package stakes

import (
	"fmt"
	"path"
	"slices"

	"github.com/stile/stile/internal/effect"
)

// Stake is what must be saved for a call to be undone. The zero value is nothing.
type Stake struct {
	Scopes    []Scope
	Histories []History
}

// Scope is a file, or a folder with the files that its Tree takes in.
type Scope struct {
	Path string
	effect.Tree
	// SparesGit says that the repositories in it keep their history.
	SparesGit bool `json:",omitempty"`
	// Verbatim takes in every file, even one that git or a build would bring back.
	Verbatim bool `json:",omitempty"`
}

// Everything returns the scopes of code that may change any file, but not git.
func Everything(w effect.Workspace) []Scope {
	var scopes []Scope
	for _, root := range w.Roots {
		scopes = append(scopes, Scope{Path: root, SparesGit: true})
	}
	return scopes
}

func (s Scope) reach() reach { return reach{s.Path, s.Tree} }

// takesGit reports whether the history of a repository in the scope goes with it.
func (s Scope) takesGit() bool { return !s.SparesGit && !s.Tracked && !s.Shallow && !s.SkipsHidden }

// Covering returns a test of whether any of the scopes takes in a tracked file.
func Covering(scopes []Scope) func(file string) bool {
	at := map[string][]Scope{}
	for _, scope := range scopes {
		at[scope.Path] = append(at[scope.Path], scope)
	}
	return func(file string) bool {
		for dir, below := file, ""; dir != below; dir, below = path.Dir(dir), dir {
			if slices.ContainsFunc(at[dir], func(scope Scope) bool { return scope.reach().covers(file) }) {
				return true
			}
		}
		return false
	}
}

// stakeOn notes what an effect that has just been assessed puts at stake, besides
// the reaches that were searched for it.
func (a *assessor) stakeOn(e *effect.Effect) {
	switch {
	case e.Git != nil && e.Loss != nil:
		a.stakeRepository(e)
	case e.Rewrites && e.Kind == effect.Write && !e.Absent:
		a.stakeFiles(e.Location())
	case e.Git != nil, !e.Destroys(), e.Absent:
	case e.Path == "":
		if e.Rule == effect.UnresolvedPath {
			a.stake.Scopes, a.atRisk = append(a.stake.Scopes, Everything(a.Workspace)...), true
		}
	case e.Loss != nil:
		a.atRisk = true
	case e.Tree != nil:
		for _, root := range a.Workspace.Roots {
			if root != e.Location() && a.System.Within(root, e.Location()) {
				a.stake.Scopes, a.atRisk = append(a.stake.Scopes, Scope{Path: root, Tree: *e.Tree}), true
			}
		}
	}
}

func (a *assessor) stakeReach(r reach) {
	a.stake.Scopes = append(a.stake.Scopes, Scope{Path: r.root, Tree: r.Tree})
}

func (a *assessor) stakeFiles(files ...string) {
	for _, file := range files {
		a.stakeReach(reach{root: file})
		a.atRisk = true
	}
}

// atStake keeps to the workspace, and is nothing unless some only copy may go.
func (a *assessor) atStake() Stake {
	if !a.atRisk {
		return Stake{}
	}
	seen := map[string]bool{}
	return Stake{
		Scopes: slices.DeleteFunc(a.stake.Scopes, func(s Scope) bool {
			key := fmt.Sprint(s)
			repeated := seen[key]
			seen[key] = true
			return repeated || !a.inWorkspace(s.Path)
		}),
		Histories: slices.DeleteFunc(a.stake.Histories, func(h History) bool { return !a.inWorkspace(h.Top) }),
	}
}
