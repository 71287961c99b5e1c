package loss

import (
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// maxAppended is the size beyond which a file, such as a log, is not saved before it is added to.
const maxAppended = 1 << 20

// Stake is what must be saved for a call to be undone. The zero value is nothing.
type Stake struct {
	Scopes    []Scope
	Histories []History
	// Sweeps says that code, or an edit of a whole folder, may change any file in some scope.
	Sweeps bool
}

// Scope is a file, or a folder with the files that its Tree takes in.
type Scope struct {
	Path string
	effect.Tree
	// SparesGit says that the repositories in it keep their history. Such a scope is
	// that of code or an edit, which may leave any file in it as it is.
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

// takes reports whether a git folder under the scope's path goes with the scope.
func (s Scope) takes(gitDir string) bool {
	return !s.SparesGit && !s.Tracked && !s.Shallow && s.reach().covers(gitDir)
}

// With returns the stake with those of the scopes that it lacks.
func (s Stake) With(scopes []Scope) Stake {
	for _, scope := range scopes {
		if !slices.ContainsFunc(s.Scopes, func(held Scope) bool { return reflect.DeepEqual(held, scope) }) {
			s.Scopes = append(slices.Clip(s.Scopes), scope)
		}
	}
	return s
}

// Dooms reports whether the call is known to remove or rewrite something at a path that is at stake.
func (s Stake) Dooms(sys paths.System, name string) bool {
	return slices.ContainsFunc(s.Scopes, func(scope Scope) bool {
		return sys.Within(scope.Path, name) || !scope.SparesGit && sys.Within(name, scope.Path)
	})
}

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
	case e.Git != nil, e.Absent:
	case e.Rule == effect.RunProject && a.inWorkspace(e.Location()):
		a.stakeSweep(Scope{Path: a.rootOf(e.Location()), SparesGit: true})
	case mayChangeAnyFile(e):
		a.stakeSweep(Everything(a.Workspace)...)
	case e.Path == "":
	case !e.Destroys():
		a.stakeEdit(e)
	case e.Loss != nil:
		a.atRisk = true
	case e.Tree != nil:
		for _, root := range a.Workspace.Roots {
			if root != e.Location() && a.System.Within(root, e.Location()) {
				a.stakeScopes(Scope{Path: root, Tree: *e.Tree})
			}
		}
	}
}

// mayChangeAnyFile reports whether an effect stands for code, or a change, that stile could not follow.
func mayChangeAnyFile(e *effect.Effect) bool {
	switch e.Rule {
	case effect.UnknownCode, effect.UnknownSyntax, effect.UnknownLimit, effect.UnknownTool, effect.UnresolvedPath,
		effect.RunProject, effect.PackageAdd, effect.TaskRisky, effect.RunHidden, effect.RunFetched, effect.RunHarmful:
		return true
	default:
		return false
	}
}

// stakeEdit notes a write that is no loss, but that the user may want to take back.
func (a *assessor) stakeEdit(e *effect.Effect) {
	if e.Kind != effect.Write || e.Rule != "" || !a.inWorkspace(e.Location()) {
		return
	}
	switch info, _ := lstat(e.Location()); {
	case info == nil, e.Preserves && (info.IsDir() || info.Size() > maxAppended):
	case !info.IsDir():
		a.stakeFiles(e.Location())
	case e.Tree != nil:
		a.stakeSweep(Scope{Path: e.Location(), Tree: *e.Tree, SparesGit: true})
	}
}

func (a *assessor) stakeSweep(scopes ...Scope) {
	a.stakeScopes(scopes...)
	a.stake.Sweeps = true
}

func (a *assessor) stakeScopes(scopes ...Scope) {
	a.stake.Scopes, a.atRisk = append(a.stake.Scopes, scopes...), true
}

func (a *assessor) stakeReach(r reach) {
	a.stake.Scopes = append(a.stake.Scopes, Scope{Path: r.root, Tree: r.Tree})
}

func (a *assessor) stakeFiles(files ...string) {
	for _, file := range files {
		a.stakeScopes(Scope{Path: file})
	}
}

// atStake keeps to the workspace, and is nothing unless some of it must be saved.
func (a *assessor) atStake() Stake {
	if !a.atRisk {
		return Stake{}
	}
	seen := map[string]bool{}
	return Stake{
		Sweeps: a.stake.Sweeps,
		Scopes: slices.DeleteFunc(a.stake.Scopes, func(s Scope) bool {
			key := fmt.Sprint(s)
			repeated := seen[key]
			seen[key] = true
			return repeated || !a.inWorkspace(s.Path)
		}),
		Histories: slices.DeleteFunc(a.stake.Histories, func(h History) bool { return !a.inWorkspace(h.Top) }),
	}
}
