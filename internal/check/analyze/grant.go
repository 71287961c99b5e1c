package analyze

import (
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/check/analyze/task"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// grantFor returns the grant that covers a command, or none if its place cannot be established.
func (a *analysis) grantFor(cmd shell.Command, scope catalog.Scope) effect.Grant {
	switch {
	case scope.Family == "":
		return effect.Grant{}
	case scope.Place != "":
		return scope.Family.In(git.WithoutKnownHost(scope.Place, a.Workspace.Remotes))
	case cmd.Dir == "":
		return effect.Grant{}
	case scope.Family == effect.Containers:
		return a.containersGrant(cmd.Dir, scope.Files)
	}
	repo, ok := git.Find(a.System.Real(cmd.Dir))
	_, err := os.Stat(cmd.Dir) // a folder that the call makes may be a clone of anything
	if !ok || err != nil || a.repointed || slices.ContainsFunc(cmd.Env, steersGit) {
		return effect.Grant{}
	}
	return scope.Family.In(git.WithoutKnownHost(repo.Upstream(), a.Workspace.Remotes))
}

func steersGit(v effect.Var) bool {
	return v.Name == "GIT_DIR" || v.Name == "GIT_COMMON_DIR" || strings.HasPrefix(v.Name, "GIT_CONFIG")
}

func (a *analysis) containersGrant(dir string, files []string) effect.Grant {
	changed := false
	read := func(file string) (string, bool) {
		changed = changed || a.disk.rewritten(a.System.Real(file))
		text, err := textfile.Read(file)
		return string(text), err == nil
	}
	inside := func(file string) bool {
		resolved := a.System.Real(file)
		return a.Workspace.Contains(a.System, resolved) && !a.disk.rewritten(resolved) && !strings.Contains(resolved+"/", "/.git/")
	}
	place := task.Compose(a.System.Real(dir), files, read, inside)
	if changed {
		return effect.Grant{}
	}
	return effect.Containers.In(place)
}

// onlyReadsOpenly reports whether a finding on another machine reads at most files that do not look secret.
func onlyReadsOpenly(f *finding) bool {
	name := f.Path + f.Target
	if f.Kind != effect.Read && f.Rule != effect.UnknownPath {
		return f.OnlyReads() && f.Rule != effect.NetFetch // which would reach into that machine's network
	}
	hidden := strings.Contains("/"+strings.TrimPrefix(name, "./"), "/.") || strings.Contains(name, "…")
	return f.Tree == nil && !hidden && !slices.ContainsFunc(secretFileWords, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// secretFileWords stand in for the look at the disk, which another machine does not allow.
var secretFileWords = []string{"secret", "credential", "token", "passw", "shadow", "private", "key", ".env", ".pem", ".p12", "id_", "tfstate", "config"}
