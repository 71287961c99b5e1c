package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Submodule is one that is checked out, with the commit that the index records for it.
type Submodule struct {
	Repo
	Commit string
}

// Submodules returns those that match the pathspecs, which are taken from dir.
func (r Repo) Submodules(ctx context.Context, dir string, pathspecs []string) ([]Submodule, error) {
	entries, err := r.entries(ctx, dir, "--stage", WithoutExclusions(pathspecs))
	var found []Submodule
	for _, entry := range slices.DeleteFunc(entries, func(e Entry) bool { return !e.IsSubmodule() }) {
		if repo, ok := r.submoduleAt(entry.Path); ok {
			found = append(found, Submodule{repo, entry.Blob})
		}
	}
	return found, err
}

// Recorded returns the commit that a revision records for the submodule, or "".
func (r Repo) Recorded(ctx context.Context, revision string, sub Submodule) (string, error) {
	return r.find(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+":"+r.rel(sub.Top))
}

// Declared returns the top levels of the submodules that .gitmodules names and
// that are checked out, and whether those are all that it names.
func (r Repo) Declared(nested bool) (tops []string, complete bool) {
	text, err := readFile(r.Top + "/.gitmodules")
	if err != nil {
		return nil, os.IsNotExist(err)
	}
	settings, err := parseConfig(text)
	complete = err == nil
	for _, s := range settings {
		if !strings.HasPrefix(s.Key, "submodule.") || !strings.HasSuffix(s.Key, ".path") {
			continue
		}
		sub, ok := r.submoduleAt(join(r.Top, s.Value))
		if !ok {
			complete = false
			continue
		}
		tops = append(tops, sub.Top)
		if nested {
			inner, all := sub.Declared(true)
			tops, complete = append(tops, inner...), complete && all
		}
	}
	return tops, complete
}

// submoduleAt follows no link and looks only below r, so that nesting has an end.
func (r Repo) submoduleAt(top string) (Repo, bool) {
	resolved, err := filepath.EvalSymlinks(top)
	if err != nil || filepath.ToSlash(resolved) != top || !strings.HasPrefix(top, r.abs("")) {
		return Repo{}, false
	}
	return At(top)
}
