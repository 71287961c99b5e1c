//go:build linux && !race

package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// needs ends a test whose tool is missing, which only CI counts as a failure.
func needs(t *testing.T, tool string, output []byte) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("needs %s: %s", tool, output)
	}
	t.Skipf("needs %s: %s", tool, output)
}

func TestHarmlessExamplesChangeOnlyWhatIsPredicted(t *testing.T) {
	t.Setenv("PATH", "/usr/bin:/bin")
	if output, err := sandboxed(t.Context(), nil, "true").CombinedOutput(); err != nil {
		needs(t, "bubblewrap", output)
	}
	sys := fixture.Home(t)
	project := sys.Home + "/project"
	env := check.Env{System: sys, Workspace: session.Discover(sys, project)}
	before := contents(t, sys.Home)
	for _, e := range catalog.Examples() {
		if e.Want != catalog.Harmless {
			continue
		}
		t.Run(e.Where(), func(t *testing.T) {
			t.Parallel()
			report := check.Evaluate(t.Context(), env, e.Call(project))
			if !e.Holds(report.Decision()) {
				t.Fatalf("%s: not run, since the rules do not allow it: %s", e.Command, report.Reason)
			}
			after := runInCopy(t, sys.Home, e.Command)
			for _, name := range changed(before, after) {
				if !slices.ContainsFunc(report.Effects, func(e effect.Effect) bool { return covers(e, project, sys.Home+"/"+name) }) {
					t.Errorf("%s: changed ~/%s, which no effect predicts", e.Command, name)
				}
			}
		})
	}
}

// runInCopy runs a command in the project, with a copy in place of home, and returns that copy's contents.
func runInCopy(t *testing.T, home, command string) map[string]string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	scratch := t.TempDir()
	if output, err := exec.CommandContext(ctx, "cp", "-a", home+"/.", scratch).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	mounts := []string{"--bind", scratch, home, "--setenv", "HOME", home, "--chdir", home + "/project"}
	output, err := sandboxed(ctx, mounts, "bash", "-e", "-o", "pipefail", "-c", command).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 127 {
		needs(t, "its program", output)
	} else if err != nil {
		t.Fatalf("%s: a command that fails proves nothing: %v\n%s", command, err, output)
	}
	return contents(t, scratch)
}

// contents returns the mode and content of each file and link under dir.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		target, _ := os.Readlink(path) // "" for what is no link
		files[strings.TrimPrefix(path, dir+"/")] = info.Mode().String() + target + string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// changed returns the files that were made, altered or removed.
func changed(before, after map[string]string) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == after[name] })
}

// covers reports whether an effect predicts a change to the file.
func covers(e effect.Effect, project, file string) bool {
	under := func(dir string) bool { return strings.HasPrefix(file, dir+"/") }
	switch {
	case e.RunsCode(), e.Git != nil, e.Rule == effect.GitLocal:
		return under(project) // these are known only to stay in the workspace
	case e.Kind == effect.Write, e.Kind == effect.Delete:
		matches, _ := filepath.Match(cmp.Or(e.Pattern, strings.ReplaceAll(e.Path, "X", "?")), file) // X as in mktemp's templates
		return file == e.Location() || matches || e.Tree != nil && under(e.Location())
	}
	// Even git's queries renew the times that the index caches.
	return file == project+"/.git/index" && strings.HasPrefix(e.Source, "git ")
}
