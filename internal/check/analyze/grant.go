package analyze

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/task"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// grantFor returns the grant that covers a command in dir, or none if its place cannot be established.
func (a *analysis) grantFor(dir string, scope catalog.Scope) effect.Grant {
	switch {
	case scope.Family == "":
		return effect.Grant{}
	case scope.Place != "":
		return scope.Family.In(git.WithoutKnownHost(scope.Place, a.Workspace.Remotes))
	case dir == "":
		return effect.Grant{}
	case scope.Family == effect.Containers:
		return a.containersGrant(dir, scope.Files)
	}
	repo, ok := git.Find(a.System.Real(dir))
	// An earlier step may have changed which repository the client takes for the directory's.
	if !ok || slices.ContainsFunc(a.found, func(f *finding) bool {
		return f.Git != nil && f.Git.Act == effect.GitRewire || f.Git == nil && f.Rule == effect.GitLocal && f.Detail != ""
	}) {
		return effect.Grant{}
	}
	return scope.Family.In(git.WithoutKnownHost(repo.Upstream(), a.Workspace.Remotes))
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
		return f.OnlyReads()
	}
	hidden := strings.Contains("/"+strings.TrimPrefix(name, "./"), "/.") || strings.Contains(name, "…")
	return f.Tree == nil && !hidden && !slices.ContainsFunc(secretFileWords, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}

// secretFileWords stand in for the look at the disk, which another machine does not allow.
var secretFileWords = []string{"secret", "credential", "token", "passw", "shadow", "private", "key", ".env", ".pem", ".p12", "id_", "tfstate", "config"}
