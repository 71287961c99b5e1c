package undo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestFilesComeBackWithModesAndLinks(t *testing.T) {
	p := busyProject(t)
	p.Put("#!/bin/sh", "tools/run", "odd/-a b\n\"c\"", "odd/é")
	p.Link("../nowhere", "tools/dangling")
	p.must(os.WriteFile(p.top+"/tools/__init__.py", nil, 0o640))
	p.must(os.MkdirAll(p.top+"/private/empty", 0o700))
	p.must(os.Chmod(p.top+"/.env", 0o600))
	want, id := p.everything(), p.saveAll()

	p.remove("tools", "odd", "private", ".env", "src", "scripts", "docs-link")
	p.Put("spoilt", "README.md", "local.db")
	p.must(os.Chmod(p.top+"/docs/plan.md", 0o777))
	p.restore(id)
	p.same(p.everything(), want)
}

func TestANameNeedNotBeText(t *testing.T) {
	const name = "caf\xe9 \x00"
	p := emptyProject(t)
	p.Put("work", "a")
	p.saveAll()
	list := encode([]File{{Path: name, Kind: Absent}})
	p.must(p.write([]byte(list), "objects", hashOf(list)))
	if files, err := p.Store.files(hashOf(list)); err != nil || files[0].Path != name {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestOnlyTheNamedFilesComeBack(t *testing.T) {
	p := busyProject(t)
	want, id := p.files(), p.saveAll()
	p.remove("src", "notes", "assets")
	p.restore(id, "src/models", "src/util.go", "assets/raw/take1.wav")
	for _, name := range []string{"src/main.go", "src/main.ts", "src/app.ts", "src/server.go", "src/build.environment.ts", "notes", "notes/design-ideas.md"} {
		delete(want, name)
	}
	p.same(p.files(), want)
}

func TestARestoreCanBeUndoneAndSparesNewFiles(t *testing.T) {
	p := busyProject(t)
	id := p.saveAll()
	p.remove("docs/plan.md")
	p.Put("later work", "src/main.go", "README.md", "new.txt", "docs/plan.md/node_modules/kept.js")
	later := p.files()
	replaced := p.restore(id)
	if now := p.files(); now["new.txt"] != later["new.txt"] || now["README.md"] == later["README.md"] {
		t.Errorf("after the restore: %q", now)
	}
	p.restore(replaced)
	p.same(p.files(), later)
}

func TestNothingIsRestoredIfWhatItReplacesCannotBeSaved(t *testing.T) {
	p := emptyProject(t)
	p.limits.MaxSize = 1 << 20
	p.Put("small", "a", "b")
	id := p.saveAll()
	p.remove("a")
	p.Put(strings.Repeat("x", 600<<10), "b")
	want := p.files()
	if _, _, err := p.Restore(t.Context(), p.point(id), nil); err == nil {
		t.Error("the restore went ahead")
	}
	p.same(p.files(), want)
}

func TestARestoreFollowsNoLink(t *testing.T) {
	p := busyProject(t)
	want, id := p.files(), p.saveAll()
	p.remove("notes", "photos", "scripts", "local.db")
	p.Link("../outside", "notes")
	p.Link(".git/info", "photos")
	p.Link(".git/info", "scripts")
	p.Link("../outside/a.txt", "local.db")
	outside, history := p.stateOf(p.sys.Home+"/outside"), p.stateOf(p.top+"/.git")
	p.restore(id)
	p.same(p.files(), want)
	p.same(p.stateOf(p.sys.Home+"/outside"), outside)
	p.same(p.stateOf(p.top+"/.git"), history)

	p.must(os.Rename(p.top, p.top+".moved"))
	p.must(os.Symlink("outside", p.top))
	if _, _, err := p.Restore(t.Context(), p.point(id), nil); err == nil {
		t.Error("restored into the folder that took the workspace's place")
	}
	p.same(p.stateOf(p.sys.Home+"/outside"), outside)
}

func TestADamagedCopyReplacesNothingAndCostsNoOtherFile(t *testing.T) {
	p := emptyProject(t)
	p.Put("one", "a")
	p.Put("two", "b")
	want, id := p.files(), p.saveAll()
	p.must(p.write([]byte("eno\n"), "objects", hashOf("one\n")))
	p.Put("later", "a", "b")
	want["a"] = p.files()["a"]
	if _, _, err := p.Restore(t.Context(), p.point(id), nil); !errors.Is(err, errDamaged) {
		t.Errorf("got %v", err)
	}
	p.same(p.files(), want)
}

func TestAFolderComesBackWithItsRepository(t *testing.T) {
	p := busyProject(t)
	inner := fixture.At(t, p.top+"/inner")
	inner.Put("committed", "a.txt")
	inner.Git("init", "-b", "build")
	inner.Git("add", "-A")
	inner.Git("commit", "-m", "Only here")
	want, history := p.files(), p.stateOf(p.top+"/inner/.git")
	id := p.saveBefore("rm -rf inner")
	p.remove("inner")
	p.restore(id)
	p.same(p.files(), want)
	p.same(p.stateOf(p.top+"/inner/.git"), history)
}

func TestAPointHoldsOnlyWhatItsCallReached(t *testing.T) {
	p := busyProject(t)
	want, id := p.files(), p.saveBefore("rm -r src")
	p.remove("src")
	p.Put("later work", "README.md", "docs/plan.md")
	want["README.md"], want["docs/plan.md"] = p.files()["README.md"], p.files()["docs/plan.md"]
	p.restore(id)
	p.same(p.files(), want)
}

func TestWhatGitCannotGiveBackIsNamed(t *testing.T) {
	p := busyProject(t)
	p.Put("LICENSE filter=lfs", ".gitattributes")
	p.Git("add", ".gitattributes")
	p.Git("commit", "-m", "Filter")
	id := p.saveAll()
	p.remove("LICENSE", "notes")
	for _, want := range []string{"LICENSE", "the repository is gone"} {
		plan, _, err := p.Restore(t.Context(), p.point(id), nil)
		if p.must(err); len(plan.Gaps) != 1 || !strings.Contains(plan.Gaps[0], want) || !exists(p.top+"/notes/design-ideas.md") {
			t.Errorf("got gaps %q, want %s", plan.Gaps, want)
		}
		p.remove(".git", "notes")
	}
}

// scribble makes random changes, in which a name may be a file, a link or a folder by turns.
func (p *project) scribble(random *rand.Rand) {
	names := []string{"a", "b", "a/x", "a/y", "a/x/z", "b/x", "c.db", "a/c.db"}
	for range 1 + random.IntN(8) {
		name := names[random.IntN(len(names))]
		for _, dir := range []string{path.Dir(path.Dir(name)), path.Dir(name)} {
			if f, _ := look(p.top + "/" + dir); f.Kind != Folder {
				p.remove(dir)
				p.must(os.Mkdir(p.top+"/"+dir, 0o755))
			}
		}
		switch p.remove(name); random.IntN(5) {
		case 0:
		case 1:
			p.Link(names[random.IntN(len(names))], name)
		case 2:
			p.Put(fmt.Sprint("#!", random.Int()), name)
		default:
			p.Put(fmt.Sprint(random.Int()), name)
		}
	}
}

func TestAnyChangeIsUndoneAndSoIsTheUndoing(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p, random := emptyProject(t), rand.New(rand.NewPCG(seed, 0))
			p.Put("*.db", ".gitignore")
			if p.scribble(random); seed%4 > 0 {
				p.Git("init", "-b", "main")
				p.Git("add", "-A")
				p.Git("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-m", "Start")
				p.scribble(random)
			}
			before, id := p.files(), p.saveAll()
			p.scribble(random)
			after := p.files()
			replaced := p.restore(id)
			if p.holds(p.files(), before); replaced != "" {
				p.restore(replaced)
			}
			p.holds(p.files(), after)
		})
	}
}
