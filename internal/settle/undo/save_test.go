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
	p.Put("\x7fELF", "build/util.o")
	files, err := p.Store.files(p.point(p.saveAll()).List)
	p.must(err)
	copied := map[string]bool{}
	for _, f := range files {
		copied[strings.TrimPrefix(f.Path, p.top+"/")] = f.Kind == Regular
	}
	for name, want := range map[string]bool{
		"src/main.go": true, "notes/design-ideas.md": true, "local.db": true, ".env": true, "build/cache.sqlite": true, "logs/run.log": true,
		"build/main.o": true, "dist/app.js": true, "README.md": false, "build/util.o": false, "node_modules/left/index.js": false, ".git/HEAD": false,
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
	if again, _ := p.trySaveAll("another script"); again != first || p.point(again).Command != "another script" {
		t.Errorf("with nothing changed, a call made point %s beside %s", again, first)
	}
	p.Put("the same", "d")
	if p.saveAll(); p.count("points") != 2 || p.count("objects") != 3 {
		t.Errorf("%d points and %d objects, want two, with their lists and one content", p.count("points"), p.count("objects"))
	}
}

func TestADamagedCopyIsNeverReused(t *testing.T) {
	for name, age := range map[string]time.Duration{"of a fresh file": 0, "of a file with a stamp": time.Minute} {
		t.Run(name, func(t *testing.T) {
			p := emptyProject(t)
			p.travel(age)
			p.Put("one", "a")
			p.saveAll()
			object := p.path("objects", hashOf("one\n"))
			info, err := os.Stat(object)
			p.must(err)
			p.overwrite(object, "ONE\n", info.ModTime())
			want, id := p.files(), p.saveAll()
			p.remove("a")
			p.restore(id)
			p.same(p.files(), want)
		})
	}
}

func TestAnEditOfACommittedFileCostsNoCopy(t *testing.T) {
	p := busyProject(t)
	want, id := p.files(), p.saveBefore("sed -ni s/a/b/ README.md")
	if p.point(id).Files != 0 {
		t.Errorf("%d files were copied", p.point(id).Files)
	}
	p.Put("", "README.md")
	p.restore(id)
	p.same(p.files(), want)
}

func TestWhatAFilterKeepsFromGitComesBack(t *testing.T) {
	p := busyProject(t)
	p.Git("config", "filter.strip.clean", "grep -v output")
	p.Put("*.ipynb filter=strip", ".gitattributes")
	p.Put("code\noutput", "nb.ipynb")
	p.must(os.Chtimes(p.top+"/nb.ipynb", time.Time{}, time.Now().Add(-time.Hour))) // so that git takes it as unchanged
	p.Git("add", ".gitattributes", "nb.ipynb")
	p.Git("commit", "-m", "Add a notebook")
	want, id := p.files(), p.saveBefore("rm nb.ipynb")
	p.remove("nb.ipynb")
	p.restore(id)
	p.same(p.files(), want)
}

func TestAChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := emptyProject(t)
	p.travel(time.Minute) // so that stamps are relied on
	p.Put("one", "a")
	info, err := os.Stat(p.top + "/a")
	p.must(err)
	p.saveAll()
	p.overwrite(p.top+"/a", "two\n", info.ModTime())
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

func TestAPointOfTheFirstReleaseRestores(t *testing.T) {
	p := emptyProject(t)
	p.must(p.prepare())
	const content = "only copy\n"
	list := fmt.Sprintf("d 755 0   %q\nf 640 10 %s 1f.a.17f0.17f0 %q\n", p.top+"/notes", hashOf(content), p.top+"/notes/a.md")
	for name, text := range map[string]string{
		"objects/" + hashOf(content): content, "objects/" + hashOf(list): list, "ledger": `{"size":16384,"swept":"2020-01-01T00:00:00Z"}`,
		"points/k3v7qa2m": fmt.Sprintf(`{"version":1,"id":"k3v7qa2m","time":"2020-01-01T00:00:00Z","command":"rm -r notes","roots":[%q],"files":1,"size":10,`+
			`"scopes":[{"Path":%q,"Names":null,"Shallow":false}],"list":%q,"state":"0"}`, p.top, p.top+"/notes", hashOf(list)),
	} {
		p.must(p.write([]byte(text), name))
	}
	p.Put("newer", "b.md")
	p.saveAll() // which sweeps
	p.restore("k3v7")
	if text, err := os.ReadFile(p.top + "/notes/a.md"); string(text) != content {
		t.Errorf("restored %q, %v", text, err)
	}
}

func TestANewerFormatIsNamedAndKept(t *testing.T) {
	p := emptyProject(t)
	p.Put("work", "a")
	p.saveAll()
	p.must(p.write([]byte(`{"version":2,"list":[]}`), "points", "future"))
	p.must(p.write([]byte(`{"vers`), "points", "torn"))
	if points, readErrs := p.Points(); len(points) != 1 || len(readErrs) != 2 || !errors.Is(readErrs[0], errNewer) || !errors.Is(readErrs[1], errDamaged) {
		t.Errorf("got %d points, and %v", len(points), readErrs)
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
