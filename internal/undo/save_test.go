package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOnlyWhatNothingElseHoldsIsCopied(t *testing.T) {
	p := busyProject(t)
	p.Put("rows", "build/cache.sqlite", "logs/run.log")
	files, err := p.Store.files(p.point(p.saveAll()).List)
	p.must(err)
	copied := map[string]bool{}
	for _, f := range files {
		copied[strings.TrimPrefix(f.Path, p.top+"/")] = f.Kind == Regular
	}
	for name, want := range map[string]bool{
		"src/main.go": true, "notes/design-ideas.md": true, "local.db": true, ".env": true, "build/cache.sqlite": true, "logs/run.log": true,
		"README.md": false, "build/main.o": false, "dist/app.js": false, "node_modules/left/index.js": false, ".git/HEAD": false,
	} {
		if copied[name] != want {
			t.Errorf("%s is copied: %v, want %v", name, copied[name], want)
		}
	}
}

func TestSavingLeavesTheRepositoryAlone(t *testing.T) {
	p := busyProject(t)
	p.Git("add", "src/app.ts")
	p.must(os.Chtimes(p.top+"/README.md", time.Time{}, time.Now().Add(-time.Hour))) // which tempts git to refresh the index
	files, history := p.files(), p.stateOf(p.top+"/.git")
	p.saveAll()
	id := p.saveBefore("git reset --hard; git stash clear; git branch -D spike")
	p.Put("edited", "LICENSE")
	p.must(p.Compare(t.Context(), p.point(id), nil, func(Plan) error { return nil }))
	p.Put("text", "LICENSE")
	p.same(p.files(), files)
	p.same(p.stateOf(p.top+"/.git"), history)
}

func TestTheStoreIsPrivate(t *testing.T) {
	p := busyProject(t)
	id, err := p.trySaveAll("API_TOKEN=hunter2hunter2 ./run")
	if p.must(err); strings.Contains(p.point(id).Command, "hunter2") {
		t.Error("the command keeps its secret")
	}
	p.must(filepath.WalkDir(p.path(), func(name string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(name)
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		return err
	}))
}

func TestContentIsStoredOnce(t *testing.T) {
	p := emptyProject(t)
	p.Put("the same", "a", "b", "sub/c")
	first := p.saveAll()
	if again := p.saveAll(); again != first {
		t.Errorf("a repeated call made point %s beside %s", again, first)
	}
	p.Put("the same", "d")
	if p.saveAll(); p.count("points") != 2 || p.count("objects") != 3 {
		t.Errorf("%d points and %d objects, want two, with their lists and one content", p.count("points"), p.count("objects"))
	}
}

func TestAChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := emptyProject(t)
	p.travel(time.Minute) // so that stamps are relied on
	p.Put("one", "a")
	info, err := os.Stat(p.top + "/a")
	p.must(err)
	p.saveAll()
	for stamp := stampOf(p.top+"/a", p.now()); stamp == stampOf(p.top+"/a", p.now()); {
		p.Put("two", "a")
		p.must(os.Chtimes(p.top+"/a", time.Time{}, info.ModTime()))
	}
	want, id := p.files(), p.saveAll()
	p.remove("a")
	p.restore(id)
	p.same(p.files(), want)
}

func TestAFreshFileHasNoStamp(t *testing.T) {
	p := emptyProject(t)
	p.travel(-time.Minute)
	p.Put("one", "a")
	if files, err := p.Store.files(p.point(p.saveAll()).List); err != nil || files[0].stamp != "" {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestTooMuchIsRefusedAndCostsNoEarlierPoint(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	p.Put("small", "a")
	id := p.saveAll()
	p.Put(strings.Repeat("x", 600<<10), "data/big.csv")
	if _, err := p.trySaveAll("a script"); err == nil || !strings.Contains(err.Error(), "undo.max_size") || !strings.Contains(err.Error(), "big.csv") {
		t.Errorf("got %v", err)
	}
	p.point(id)
}

func TestTheOldestPointsMakeRoom(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	var ids []string
	for i := range 30 {
		p.Put(strings.Repeat(fmt.Sprintf("%4d", i), 25<<10), "data")
		if ids = append(ids, p.saveAll()); p.stored() > p.limits.MaxSize+2*onDisk(0) { // the lock and the ledger
			t.Fatalf("%d bytes are stored after save %d", p.stored(), i)
		}
	}
	if _, err := p.Find(ids[0]); err == nil {
		t.Error("the oldest point is still there")
	}
	p.restore(ids[26])
	if data, _ := os.ReadFile(p.top + "/data"); !strings.HasPrefix(string(data), "  26") {
		t.Errorf("restored %.8q", data)
	}
}

func TestOldPointsExpireButNotWhatNewOnesShare(t *testing.T) {
	p := emptyProject(t)
	p.Put("shared", "a")
	p.Put("only then", "b")
	old := p.saveAll()
	p.remove("b")
	p.travel(p.limits.MaxAge + time.Hour)
	want, id := p.files(), p.saveAll()
	if _, err := p.Find(old); err == nil || p.has(hashOf("only then\n"), 10) {
		t.Error("the old point or its content is still there")
	}
	p.remove("a")
	p.restore(id)
	p.same(p.files(), want)
}

func TestANewerFormatIsNamedAndKept(t *testing.T) {
	p := emptyProject(t)
	p.Put("work", "a")
	p.saveAll()
	p.must(p.write([]byte(`{"version":2,"list":[]}`), "points", "future"))
	p.must(p.write([]byte(`{"vers`), "points", "torn"))
	if points, unread := p.Points(); len(points) != 1 || len(unread) != 2 || !errors.Is(unread[0], errNewer) || !errors.Is(unread[1], errDamaged) {
		t.Errorf("got %d points, and %v", len(points), unread)
	}
	p.travel(48 * time.Hour)
	if _, err := p.trySaveAll("a script"); !errors.Is(err, errNewer) || p.count("points") != 3 {
		t.Errorf("got %v, with %d points left", err, p.count("points"))
	}
}

func TestConcurrentSavesAreAllWhole(t *testing.T) {
	p := busyProject(t)
	want, ids, errs := p.files(), make([]string, 6), make([]error, 6)
	var saves sync.WaitGroup
	for i := range ids {
		saves.Go(func() { ids[i], errs[i] = p.trySaveAll(fmt.Sprint("script ", i)) })
	}
	saves.Wait()
	p.must(errors.Join(errs...))
	for _, id := range ids {
		p.remove("notes", ".env")
		p.restore(id)
		p.same(p.files(), want)
	}
}

// BenchmarkSave saves a repository of 10,000 committed files, with 20 of them
// edited and 100 untracked, after one more edit each time.
func BenchmarkSave(b *testing.B) {
	p := emptyProject(b)
	p.Put("[gc]\nauto = 0\n[user]\nname = Dev\nemail = dev@example.com", "../.gitconfig")
	p.Put("build/\nnode_modules/", ".gitignore")
	name := func(i int) string { return fmt.Sprintf("src/d%03d/f%02d.txt", i/50, i%50) }
	for i := range 10_000 {
		p.Put(name(i), name(i))
		// Git rereads a file that is as new as the index, which few real ones are.
		p.must(os.Chtimes(p.top+"/"+name(i), time.Time{}, time.Now().Add(-time.Hour)))
	}
	p.Git("init", "-b", "main")
	p.Git("add", "-A")
	p.Git("commit", "-m", "Start")
	p.Put("output", "build/app.js", "node_modules/left/index.js")
	for i := range 100 {
		p.Put(strings.Repeat(name(i), 500), fmt.Sprintf("notes/%d.md", i), name(i%20*500))
	}
	p.travel(time.Minute)
	p.saveAll()
	edits := 0
	for b.Loop() {
		edits++
		p.Put(fmt.Sprint("edit ", edits), name(0))
		p.saveAll()
	}
}
