//go:build unix

package clone

import (
	"context"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stile/stile/internal/state/session"
)

// leftovers lists all that is kept about workspaces, and does not sweep.
func (s scene) leftovers() string {
	var names []string
	for _, folder := range []string{s.sys.Clones, s.sys.Clones + "/.scratch", s.sys.State + "/workspaces"} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.Name() != ".lock" && entry.Name() != ".scratch" {
				names = append(names, entry.Name())
			}
		}
	}
	return strings.Join(names, " ")
}

func (s scene) links(name string) string {
	s.t.Helper()
	w, err := s.open(s.top).Get(name)
	must(s.t, err)
	for i, root := range w.Links {
		w.Links[i] = path.Base(root)
	}
	return strings.Join(w.Links, " ")
}

func TestAnInterruptedCloneLeavesNothing(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var progress Progress
	go func() {
		for progress.Done.Load() == 0 && ctx.Err() == nil {
			runtime.Gosched()
		}
		cancel()
	}()
	_, err := s.open(s.top).New(ctx, "a", &progress)
	fails(t, err, "context canceled")
	equal(t, "leftovers", s.leftovers(), "")
}

func TestTheNextCommandSweepsUpAfterAKill(t *testing.T) {
	s := newScene(t)
	project := s.open(s.top)
	s.at(project.scratchFolder()).Put("", "copying/lock", "copying/tree/file", "unlocked/tree/file")
	must(t, session.Profile{Root: project.root("a"), Origin: s.top}.Save(s.sys))
	must(t, record{}.save(project.root("a")))
	s.open(s.top)
	equal(t, "leftovers", s.leftovers(), "")
}

func TestASweepSparesACloneBeingMade(t *testing.T) {
	s := newScene(t)
	must(t, s.open(s.top).withScratch(t.Context(), func(tree string) error {
		s.at(tree).Put("", "file")
		s.open(s.top)
		equal(t, "kept", exists(tree+"/file"), true)
		return nil
	}))
}

func TestOneOfSeveralClonesGetsTheName(t *testing.T) {
	s := newScene(t)
	project := s.open(s.top)
	var racers sync.WaitGroup
	var made atomic.Int32
	for i := range 6 {
		racers.Go(func() {
			if _, err := project.New(t.Context(), fmt.Sprint("w", i%2), new(Progress)); err == nil {
				made.Add(1)
			} else {
				contains(t, err.Error(), "already a workspace")
			}
		})
	}
	racers.Wait()
	equal(t, "made", made.Load(), 2)
	all, err := project.List()
	must(t, err)
	equal(t, "listed", len(all), 2)
	for _, w := range all {
		equal(t, "unsaved", s.unsaved(w), "")
		must(t, w.Remove(t.Context()))
	}
	equal(t, "leftovers", s.leftovers(), "")
}

func TestLinks(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	a, b, c := s.clone("a"), s.clone("b"), s.clone("c")
	project := s.open(a.Root + "/src")
	for _, link := range [][2]string{{"a", "b"}, {"a", "b"}, {"b", "c"}, {"a", Original}} {
		must(t, project.Link(ctx, link[0], link[1]))
	}
	equal(t, "a", s.links("a"), "b project")
	equal(t, "b", s.links("b"), "c")
	equal(t, "c", s.links("c"), "")
	fails(t, project.Link(ctx, "a", "a"), "itself")
	fails(t, project.Link(ctx, "a", "d"), "no workspace named d")
	fails(t, project.Link(ctx, Original, "a"), "not a workspace")
	fails(t, project.Unlink(ctx, "b", "a"), "no link")
	must(t, project.Unlink(ctx, "a", Original))

	must(t, os.RemoveAll(c.Root))
	s.clone("c")
	equal(t, "after c was deleted by hand", s.links("b"), "")
	must(t, b.Remove(ctx))
	s.clone("b")
	equal(t, "after b was removed", s.links("a"), "")
}

func TestProjectsOfOneNameKeepApart(t *testing.T) {
	s := newScene(t)
	first := s.clone("a")
	s.git(s.sys.Home, "clone", "project", "other/project")
	s.top = s.sys.Home + "/other/project"
	second := s.clone("a")
	for _, w := range []Made{first, second} {
		listed, err := s.open(w.Root).List()
		must(t, err)
		if len(listed) != 1 || listed[0].Root != w.Root {
			t.Errorf("%s lists %v", w.Root, listed)
		}
	}
}
