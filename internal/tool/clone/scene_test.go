//go:build unix

package clone

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A scene is a made-up home with a project in the middle of a day's work.
type scene struct {
	t   *testing.T
	sys paths.System
	top string
}

func newScene(t *testing.T) scene {
	t.Helper()
	sys := fixture.Home(t)
	return scene{t, sys, sys.Home + "/project"}
}

func (s scene) at(dir string) fixture.Folder { return fixture.At(s.t, dir) }

func (s scene) open(dir string) Project {
	s.t.Helper()
	project, err := Open(s.t.Context(), s.sys, dir)
	must(s.t, err)
	return project
}

func (s scene) clone(name string) Made {
	s.t.Helper()
	made, err := s.open(s.top).New(s.t.Context(), name, new(Progress))
	must(s.t, err)
	return made
}

func (s scene) try(dir string, args ...string) (string, error) {
	git := exec.CommandContext(s.t.Context(), "git", append([]string{"-c", "protocol.file.allow=always"}, args...)...)
	git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.sys.Home, "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0"}
	out, err := git.CombinedOutput()
	return strings.TrimSuffix(string(out), "\n"), err
}

func (s scene) git(dir string, args ...string) string {
	s.t.Helper()
	out, err := s.try(dir, args...)
	if err != nil {
		s.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

// commit adds one file in a commit with its name for a subject.
func (s scene) commit(dir, name string) string {
	s.t.Helper()
	s.at(dir).Put(name, name)
	s.git(dir, "add", name)
	s.git(dir, "commit", "-m", name, name)
	return s.git(dir, "rev-parse", "HEAD")
}

// addSubmodule commits a submodule at vendored.
func (s scene) addSubmodule() {
	s.t.Helper()
	upstream := s.sys.Home + "/library"
	s.git(s.sys.Home, "init", "-b", "main", upstream)
	s.commit(upstream, "lib.c")
	s.git(s.top, "submodule", "add", upstream, "vendored")
	s.git(s.top, "commit", "-m", "Add a library")
}

func (s scene) diff(w Workspace) string {
	s.t.Helper()
	var out strings.Builder
	must(s.t, w.Diff(s.t.Context(), &out, Patch))
	return out.String()
}

func (s scene) unsaved(w Workspace) string {
	s.t.Helper()
	u, err := w.Unsaved(s.t.Context())
	must(s.t, err)
	for i, commit := range u.Commits {
		_, u.Commits[i], _ = strings.Cut(commit, " ")
	}
	return strings.Join(slices.Concat(u.Commits, u.Stashes, u.Files), "; ")
}

// picture describes all that is under top, but for folders with the name skip.
func picture(t *testing.T, top, skip string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		switch rel := strings.TrimPrefix(name, top); {
		case entry.Name() == skip && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == skip:
		case entry.Type().IsRegular():
			files[rel] = fmt.Sprintf("%v %v %x", info.Mode(), info.ModTime(), digest(name))
		default:
			target, _ := os.Readlink(name)
			files[rel] = fmt.Sprint(info.Mode(), target)
		}
		return nil
	}))
	return files
}

func samePicture(t *testing.T, got, want map[string]string) {
	t.Helper()
	names := maps.Clone(got)
	maps.Copy(names, want)
	for name := range names {
		if got[name] != want[name] {
			t.Errorf("%s is %q, want %q", name, got[name], want[name])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	contains(t, err.Error(), want)
}
