package check

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// systemFolders hold what the machine itself runs or obeys.
var systemFolders = []string{"/bin", "/boot", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr", "/Library", "/System", "C:/Windows"}

// folderMakers mean a folder by a path that they make without writing to it, where touch and >> mean a file.
var folderMakers = []string{"mkdir", "gmkdir", "install", "ginstall", "mktemp", "git", "jj", "helm"}

// IsSystemPath reports whether a path lies among the machine's own files.
func IsSystemPath(sys paths.System, p string) bool {
	return !sys.Within(p, sys.Real(sys.Home)) && slices.ContainsFunc(systemFolders, func(dir string) bool { return sys.Within(p, dir) })
}

// Grantable says why a path grant cannot cover a folder, whose symlinks are resolved, or returns nil.
func (env Env) Grantable(dir string) error {
	sys := env.System
	holds := func(p string) bool { return sys.IsAbs(p) && sys.Within(sys.Real(p), dir) }
	if info, err := os.Stat(dir); err == nil && !info.IsDir() || !sys.IsAbs(dir) {
		return errors.New("it is not a folder")
	}
	switch {
	case !policy.GrantsPaths(env.Workspace, env.Config):
		return errors.New("the jail or the configuration rules that out")
	case holds(sys.Home), holds(env.Workspace.Root()):
		return errors.New("it holds your home folder or the workspace")
	case IsSystemPath(sys, dir), strings.Contains(dir+"/", "/.git/"):
		return errors.New("it belongs to the system, or to git")
	case path.Base(dir) == "bin", slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), holds):
		return errors.New("it holds programs that run by their name")
	}
	env.Workspace = effect.Workspace{Roots: env.Workspace.Roots[:min(1, len(env.Workspace.Roots))]}
	all := Decide(env, effect.Call{Op: effect.OpShell}, []effect.Effect{{Kind: effect.Write, Path: dir, Tree: &effect.Tree{}}}).Verdicts[0]
	if all.Rule != effect.OutsideWrite || all.Encloses {
		return errors.New("it is open already, or holds a secret or protected path")
	}
	return nil
}

// markGrants says which grant each change outside the workspace, and an unknown tool, would need.
func (env Env) markGrants(call effect.Call, effects []effect.Effect) {
	grantable := map[string]bool{}
	for i := range effects {
		e := &effects[i]
		changes := e.Rule == effect.GitLocal || e.Rule == "" && e.Kind == effect.Write
		switch at := e.Location(); {
		case e.IsTool() && e.Needs.IsZero() && !env.inputMayHoldHazard(call):
			e.Needs = effect.Grant{Kind: effect.ToolGrant, Value: call.ToolID()}
		case changes && env.Disk == ThisDisk && env.System.IsAbs(at) && !env.Workspace.Contains(env.System, at) && !env.System.IsStream(at):
			for _, dir := range env.foldersOf(e) {
				if _, known := grantable[dir]; !known {
					grantable[dir] = env.Grantable(dir) == nil
				}
				if grantable[dir] {
					e.Needs = effect.Grant{Kind: effect.PathGrant, Value: dir}
					break
				}
			}
		}
	}
}

// foldersOf returns the folders that a grant for a change could name, the best first.
func (env Env) foldersOf(e *effect.Effect) (folders []string) {
	at := e.Location()
	if repo, ok := git.Find(at); ok {
		folders = append(folders, repo.Top)
	}
	folder := env.System.Dir(at)
	makesFolder := e.Preserves && slices.ContainsFunc(e.Commands, func(c effect.Command) bool { return slices.Contains(folderMakers, c.Program) })
	if info, err := os.Stat(at); err == nil && info.IsDir() || e.Absent && (makesFolder || e.Tree != nil) {
		folder = at
	}
	return append(folders, env.outermostNew(folder), folder)
}

// outermostNew returns the first folder that must be made on the way to dir, or else dir.
// It leaves out the home's hidden folders, where other programs would look for their settings.
func (env Env) outermostNew(dir string) string {
	for {
		parent := env.System.Dir(dir)
		hidden := strings.HasPrefix(strings.TrimPrefix(parent, env.System.Home), "/.")
		if _, err := os.Lstat(parent); !errors.Is(err, fs.ErrNotExist) || parent == dir || hidden {
			return dir
		}
		dir = parent
	}
}
