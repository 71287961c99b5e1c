package undo

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// A project is a workspace in a scratch home, with that home's store.
type project struct {
	fixture.Folder
	Store
	tb  testing.TB
	top string
}

func projectIn(tb testing.TB, sys paths.System) *project {
	tb.Helper()
	top := sys.Home + "/project"
	return &project{fixture.At(tb, top), At(sys, config.Undo{MaxSize: 1 << 30, MaxAge: 240 * time.Hour}), tb, top}
}

// busyProject is a repository in the middle of a day's work.
func busyProject(tb testing.TB) *project { tb.Helper(); return projectIn(tb, fixture.Home(tb)) }

func emptyProject(tb testing.TB) *project { tb.Helper(); return projectIn(tb, fixture.Empty(tb)) }

func (p *project) must(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

func (p *project) workspace() effect.Workspace { return effect.Workspace{Roots: []string{p.top}} }

func (p *project) trySaveAll(command string) (string, error) {
	saved, err := p.Save(p.tb.Context(), p.workspace(), loss.Stake{Scopes: loss.Everything(p.workspace())}, command)
	return saved.ID, err
}

func (p *project) saveAll() string {
	p.tb.Helper()
	id, err := p.trySaveAll("a script")
	p.must(err)
	return id
}

// saveBefore saves what the command puts at stake. The command is only analysed.
func (p *project) saveBefore(command string) string {
	p.tb.Helper()
	effects := analyze.Call(effect.Call{Dir: p.top, Op: effect.OpShell, Command: command}, analyze.Env{System: p.sys, Workspace: p.workspace()})
	stake := loss.Assess(p.tb.Context(), effects, loss.Env{System: p.sys, Workspace: p.workspace()})
	saved, err := p.Save(p.tb.Context(), p.workspace(), stake, command)
	p.must(err)
	return saved.ID
}

func (p *project) point(id string) Point {
	p.tb.Helper()
	point, err := p.Find(id)
	p.must(err)
	return point
}

// restore returns the id of what it replaced.
func (p *project) restore(id string, only ...string) string {
	p.tb.Helper()
	for i := range only {
		only[i] = p.top + "/" + only[i]
	}
	plan, replaced, err := p.Restore(p.tb.Context(), p.point(id), only)
	if p.must(err); len(plan.Gaps) > 0 {
		p.tb.Errorf("gaps: %q", plan.Gaps)
	}
	return replaced
}

func (p *project) remove(names ...string) {
	p.tb.Helper()
	for _, name := range names {
		p.must(os.RemoveAll(p.top + "/" + name))
	}
}

func (p *project) ask(args ...string) string {
	p.tb.Helper()
	out, err := exec.CommandContext(p.tb.Context(), "git", append([]string{"--no-optional-locks", "-C", p.top}, args...)...).Output()
	p.must(err)
	return string(out)
}

// A state describes each path under a folder.
type state map[string]string

func (p *project) stateOf(dir string) state {
	p.tb.Helper()
	found := state{}
	p.must(filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		} else if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		p.must(err)
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(name)
			p.must(err)
			content = hashOf(string(data))
		}
		found[name[len(dir)+1:]] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return found
}

func (p *project) files() state { p.tb.Helper(); return p.stateOf(p.top) }

// everything is the files, and what git says of them and holds.
func (p *project) everything() state {
	p.tb.Helper()
	all := p.files()
	all["the index"], all["the status"] = p.ask("ls-files", "--stage"), p.ask("status", "--porcelain")
	all["the refs"], all["the stashes"] = p.ask("for-each-ref"), p.ask("stash", "list", "--format=%H %gs")
	return all
}

// holds checks that all of want is in got, which may have more.
func (p *project) holds(got, want state) {
	p.tb.Helper()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got[name] != want[name] {
			p.tb.Errorf("%q is %q, want %q", name, got[name], want[name])
		}
	}
}

func (p *project) same(got, want state) {
	p.tb.Helper()
	p.holds(got, want)
	for name := range got {
		if _, ok := want[name]; !ok {
			p.tb.Errorf("%q should not be there", name)
		}
	}
}

func (p *project) stored() (size int64) {
	p.tb.Helper()
	p.must(filepath.WalkDir(p.path(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size += sizeOnDisk(name)
		}
		return err
	}))
	return size
}

func (p *project) count(folder string) int {
	p.tb.Helper()
	names, err := p.names(folder)
	p.must(err)
	return len(names)
}

// travel lets time pass for the store.
func (p *project) travel(by time.Duration) {
	p.setClock(by)
	before := p.uptime
	p.uptime = func() time.Duration { return before() + max(by, 0) }
}

// setClock moves the time of day alone.
func (p *project) setClock(by time.Duration) {
	before := p.now
	p.now = func() time.Time { return before().Add(by) }
}

// beside returns another project that shares the store.
func (p *project) beside(name string) *project {
	top := p.sys.Home + "/" + name
	return &project{fixture.At(p.tb, top), p.Store, p.tb, top}
}

// plan returns what restoring the point would do.
func (p *project) plan(id string) (plan Plan) {
	p.tb.Helper()
	p.must(p.Compare(p.tb.Context(), p.point(id), nil, func(got Plan) error { plan = got; return nil }))
	return plan
}

// overwrite changes a file, and sets its time of modification, once the disk's clock has ticked.
func (p *project) overwrite(name, text string, modified time.Time) {
	p.tb.Helper()
	_, before := StampOf(name)
	for now := before; now.Sub(before) < 10*time.Millisecond; _, now = StampOf(name) {
		p.must(os.WriteFile(name, []byte(text), 0o600))
		p.must(os.Chtimes(name, time.Time{}, modified))
	}
}
