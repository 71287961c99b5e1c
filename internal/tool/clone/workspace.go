// Package clone makes, compares and removes isolated workspaces: clones of a
// repository that share nothing with it.
//
// The folder of clones holds
//
//	PROJECT-HASH/NAME        a clone
//	PROJECT-HASH/.NAME.json  what it began with
//	.scratch/ID              a clone that is being made or removed
//
// A workspace exists while it has both its folder and a [session.Profile]. An
// agent controls what is in the folder, so git only meets it through [git.Repo].
package clone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Original is the name by which a link means the repository itself.
const Original = "original"

const (
	branchPrefix = "stile/"
	maxName      = 64
	alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// Project is a repository, as the original of its workspaces.
type Project struct {
	Top string
	store
}

// Workspace is one clone.
type Workspace struct {
	Name   string
	Root   string
	Origin string   // the original's top level
	Links  []string // the other roots that it may change
	store
}

// Open returns the project that dir is in, or that it is in a clone of. It
// clears away what a killed command left.
func Open(ctx context.Context, sys paths.System, dir string) (Project, error) {
	s, dir := storeOf(sys), sys.Real(dir)
	s.sweep(ctx)
	if rel, _ := sys.Rel(dir, s.folder); strings.Contains(rel, "/") {
		parts := strings.Split(rel, "/")
		profile, err := session.LoadProfile(sys, path.Join(s.folder, parts[0], parts[1]))
		if err == nil && profile.Origin == "" {
			err = fmt.Errorf("%s is among the workspaces, but stile has no record of it", profile.Root)
		}
		return Project{profile.Origin, s}, err
	}
	repo, ok := git.Find(dir)
	if !ok {
		return Project{}, fmt.Errorf("%s is not in a git repository", dir)
	}
	return Project{repo.Top, s}, nil
}

// All returns the workspaces of every project.
func All(ctx context.Context, sys paths.System) ([]Workspace, error) {
	s := storeOf(sys)
	s.sweep(ctx)
	return s.all()
}

func (s store) all() ([]Workspace, error) {
	profiles, err := session.Profiles(s.sys)
	var all []Workspace
	for _, profile := range profiles {
		if profile.Origin != "" && exists(profile.Root) {
			all = append(all, s.workspace(profile))
		}
	}
	slices.SortFunc(all, func(a, b Workspace) int { return cmp.Compare(a.Root, b.Root) })
	return all, err
}

func (s store) workspace(p session.Profile) Workspace {
	return Workspace{path.Base(p.Root), p.Root, p.Origin, p.Links, s}
}

// List returns the project's workspaces, in the order of their names.
func (p Project) List() ([]Workspace, error) {
	all, err := p.all()
	return slices.DeleteFunc(all, func(w Workspace) bool { return !p.sys.Equal(w.Origin, p.Top) }), err
}

// Get returns the project's workspace of that name.
func (p Project) Get(name string) (Workspace, error) {
	if err := checkName(name); err != nil {
		return Workspace{}, err
	}
	profile, err := session.LoadProfile(p.sys, p.root(name))
	if err == nil && (profile.Origin == "" || !exists(profile.Root)) {
		err = fmt.Errorf("%s has no workspace named %s: `stile workspace list` shows those it has", p.sys.Abbreviate(p.Top), name)
	}
	return p.workspace(profile), err
}

func (p Project) root(name string) string {
	return path.Join(p.folder, path.Base(p.Top)+"-"+textfile.Name(p.sys.Key(p.Top))[:8], name)
}

// checkName admits what is good as both a folder and a branch.
func checkName(name string) error {
	switch {
	case strings.EqualFold(name, Original):
		return fmt.Errorf("%q names the repository itself, not a workspace", name)
	case name == "" || len(name) > maxName || strings.Trim(name, alphanumeric+"._-") != "" || !strings.Contains(alphanumeric, name[:1]):
		return fmt.Errorf("%q cannot name a workspace: use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit", name, maxName)
	case strings.Contains(name, "..") || strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock") || !filepath.IsLocal(name):
		return fmt.Errorf("%q cannot name a workspace: git or the system reserves it", name)
	}
	return nil
}

// Branch is the branch that the workspace began on, and that it is fetched into.
func (w Workspace) Branch() string { return branchPrefix + w.Name }

func (w Workspace) repo() (git.Repo, error) {
	repo, ok := git.At(w.Root)
	if !ok || !w.sys.Within(w.sys.Real(repo.Common), w.Root) {
		return git.Repo{}, fmt.Errorf("%s no longer has a repository of its own", w.Name)
	}
	return repo, nil
}

func originalAt(top string) (git.Repo, error) {
	repo, ok := git.At(top)
	if !ok {
		return git.Repo{}, fmt.Errorf("the original is no longer at %s", top)
	}
	return repo, nil
}

// headOf returns the current commit, or "" before the first.
func headOf(ctx context.Context, repo git.Repo) (string, error) {
	ids, err := repo.Commits(ctx, "HEAD")
	return ids[0], err
}

// exists takes a file that cannot be looked at to be there.
func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// Environ returns this process's environment for a program that starts in the workspace,
// without the variables that would lead git, or an agent, back to where the command was typed.
func (w Workspace) Environ() []string {
	dropped := []string{
		"PWD", "OLDPWD", "CLAUDE_PROJECT_DIR", "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX",
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, name)
	})
	return append(env, "PWD="+paths.Native(w.Root))
}
