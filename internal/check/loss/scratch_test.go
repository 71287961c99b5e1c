package loss_test

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/session"
)

// scratch is a repository in a scratch home that a seed puts through random work.
type scratch struct {
	project
	t       *testing.T
	random  *rand.Rand
	store   undo.Store
	linked  string   // where a second worktree may be
	patch   string   // where a patch may be
	nested  bool     // whether it began with a submodule, which has one of its own
	history []string // what has been done, for the report of a failure
}

func newScratch(t *testing.T, seed uint64) *scratch {
	t.Helper()
	s := scratchOf(t, emptyProject(t))
	s.random, s.nested = rand.New(rand.NewPCG(seed, 0)), seed%2 == 1
	s.Put("*.db\nbuild/\nlib/", ".gitignore")
	s.Git("init", "-b", "main")
	// The filter keeps a notebook's output out of git.
	s.Put("*.ipynb filter=strip", ".git/info/attributes")
	s.Git("config", "filter.strip.clean", "head -n 1")
	if s.nested {
		s.addSubmodules()
		s.Git("config", "submodule.recurse", s.pick("true", "false", "false"))
	}
	for _, branch := range []string{"topic", "spike"} {
		for range 3 {
			s.write(s.file())
		}
		s.git(s.top, "add", "-A", s.pick("-f", "--"))
		s.git(s.top, "commit", "-m", "work")
		s.git(s.top, "switch", "-c", branch)
	}
	return s
}

func scratchOf(t *testing.T, p project) *scratch {
	t.Helper()
	store := undo.At(p.system, config.Undo{MaxSize: 1 << 30, MaxAge: time.Hour})
	return &scratch{project: p, t: t, store: store, linked: p.system.Home + "/linked", patch: p.top + "/rival.patch"}
}

// addSubmodules checks out sub, and within it sub/inner, each on no branch.
func (s *scratch) addSubmodules() {
	for _, name := range []string{"inner", "sub"} {
		origin := s.system.Home + "/" + name
		s.Put("*.db", "../"+name+"/.gitignore")
		s.Put("text", "../"+name+"/a.txt")
		s.git(origin, "init", "-b", "main")
		s.git(origin, "add", "-A")
		if name == "sub" {
			s.git(origin, "submodule", "add", "../inner")
		}
		s.git(origin, "commit", "-m", "Start")
	}
	s.git(s.top, "submodule", "add", "../sub")
	s.git(s.top, "submodule", "update", "--init", "--recursive")
	s.git(s.top+"/sub", "switch", "--detach")
}

func (s *scratch) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// file draws a name. Some are ignored, one is filtered, and "doc" is now a file, now a folder.
func (s *scratch) file() string {
	return s.pick("a.txt", "b.txt", "src/a.txt", "src/c.go", "src/new/d.go", "doc", "doc/e.txt",
		"local.db", "src/local.db", "src/lib/api.ts", "plot.ipynb")
}

// work does a few random things that a developer might, and reports whether one stopped halfway.
func (s *scratch) work() (stopped bool) {
	if s.nested && s.random.IntN(3) > 0 {
		s.workInSubmodule()
	}
	for range s.random.IntN(4) {
		switch n := s.random.IntN(22); {
		case n < 6:
			s.write(s.file())
		case n < 7:
			s.remove(s.file())
		case n < 8:
			s.Put(s.pick("*.db\nlib/", "*.db\nb.txt", "doc", "new/"), ".gitignore")
			s.history = append(s.history, "change .gitignore")
		case n < 9 && isDir(s.linked):
			s.write("../linked/" + s.file())
		case n < 11:
			s.commitAll(s.top)
		case n < 13:
			s.stopHalfway()
			return true
		default:
			s.git(s.top, s.draw(chores)...)
		}
	}
	return false
}

func (s *scratch) commitAll(dir string) {
	s.git(dir, "add", "-A")
	s.git(dir, "commit", "-m", "work")
}

func (s *scratch) workInSubmodule() {
	sub := s.pick("sub", "sub", "sub/inner")
	if _, err := os.Stat(s.top + "/" + sub + "/.git"); err != nil {
		s.git(s.top, "checkout", "main", "--", ".gitmodules", "sub")
		s.git(s.top, "submodule", "update", "--init", "--recursive")
		return
	}
	s.write(sub + "/" + s.pick("a.txt", "b.txt", "local.db"))
	if s.random.IntN(3) == 0 {
		s.commitAll(s.top + "/" + sub)
	} else {
		s.git(s.top+"/"+sub, s.draw("status | status | add -A | switch main")...)
	}
}

// stopHalfway brings about a conflict or a pause, and may go on to resolve and commit.
func (s *scratch) stopHalfway() {
	file := s.pick("a.txt", "src/a.txt")
	s.git(s.top, "rebase", "--quit")
	s.commitAll(s.top)
	s.git(s.top, "switch", "-C", "rival")
	s.write(file)
	s.write(s.file())
	s.commitAll(s.top)
	s.git(s.top, "switch", "-")
	s.write(file)
	s.commitAll(s.top)
	s.git(s.top, "format-patch", "-1", "rival", "--output", s.patch)
	s.git(s.top, s.draw(stops)...)
	steps := []func(){
		func() { s.write(file) },
		func() { s.git(s.top, "add", file) },
		func() { s.git(s.top, "commit", "-m", "work") },
	}
	for _, step := range steps[:s.random.IntN(len(steps)+1)] {
		step()
	}
}

// write gives a file content that no other has had.
func (s *scratch) write(name string) {
	if parent := filepath.Dir(name); !isDir(s.top + "/" + parent) {
		s.remove(parent)
	}
	if isDir(s.top + "/" + name) {
		s.remove(name)
	}
	s.history = append(s.history, "write "+name)
	s.Put(fmt.Sprint("work ", len(s.history)), name)
	if filepath.Ext(name) == ".ipynb" {
		s.Put(fmt.Sprint("work ", len(s.history), "\noutput"), name)
		earlier := time.Now().Add(-time.Hour) // so that git takes it for unchanged once it is staged
		must(s.t, os.Chtimes(s.top+"/"+name, earlier, earlier))
	}
}

func (s *scratch) remove(name string) {
	if _, err := os.Lstat(s.top + "/" + name); err == nil {
		s.history = append(s.history, "remove "+name)
		must(s.t, os.RemoveAll(s.top+"/"+name))
	}
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// git reports whether the command succeeds. Many random ones do not.
func (s *scratch) git(dir string, args ...string) bool {
	_, err := s.output(dir, args...)
	s.history = append(s.history, fmt.Sprintf("%s: git %s (%v)", filepath.Base(dir), strings.Join(args, " "), err))
	return err == nil
}

// output keeps git to the scratch home, and off the network.
func (s *scratch) output(dir string, args ...string) (string, error) {
	const date = "2020-01-01T00:00:00Z"
	cmd := exec.CommandContext(s.t.Context(), "git", args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.system.Home, "GIT_CEILING_DIRECTORIES=" + s.system.Home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=file", "GIT_EDITOR=true", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
	}
	out, err := cmd.Output()
	return string(out), err
}

// runAll reports whether the last command ran and succeeded.
func (s *scratch) runAll(dir string, commands [][]string, guarded bool) (ok bool) {
	for _, args := range commands {
		ok = s.git(dir, args...)
		if !ok && guarded {
			break
		}
	}
	return ok
}

// protect saves what the call puts at stake, and reports whether stile would ask about it.
func (s *scratch) protect(dir, command string) (point string, asks bool) {
	workspace := session.Discover(s.system, s.top)
	effects := analyze.Call(effect.Call{Op: effect.OpShell, Dir: dir, Command: command}, analyze.Env{System: s.system, Workspace: workspace})
	stake := loss.Assess(s.t.Context(), effects, loss.Env{System: s.system, Workspace: workspace})
	asks = slices.ContainsFunc(effects, func(e effect.Effect) bool {
		return e.Loss != nil || e.Rule != "" && e.Rule.Info().Action != effect.Allow
	})
	s.history = append(s.history, fmt.Sprintf("%s, asking: %t", command, asks))
	if len(stake.Scopes)+len(stake.Histories) == 0 {
		return "", asks
	}
	saved, err := s.store.Save(s.t.Context(), workspace, stake, command)
	if err != nil {
		s.t.Errorf("no point: %v, after:\n%s", err, strings.Join(s.history, "\n"))
	}
	return saved.ID, asks
}

// restore first prunes what only the reflogs hold, so that the point must have it.
func (s *scratch) restore(id string) error {
	for _, log := range []string{"HEAD", "refs/heads"} {
		must(s.t, os.RemoveAll(s.top+"/.git/logs/"+log))
	}
	s.git(s.top, "prune")
	point, err := s.store.Find(id)
	if err == nil {
		s.history = append(s.history, "restore "+id)
		_, _, err = s.store.Restore(s.t.Context(), point, nil)
	}
	return err
}

// inventory maps the id of each version of a file that is on the disk, staged, or
// reached by a ref or stash to where it is, or to "" if it is only git's own doing.
// Reflogs do not count, since they expire.
type inventory map[string]string

func (v inventory) add(id, place string) { v[id] = max(v[id], place) }

func blobID(text string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)))
}

func (s *scratch) inventory() inventory {
	versions := inventory{}
	for _, dir := range []string{".git", ".git/modules/sub", ".git/modules/sub/modules/inner"} {
		if isDir(s.top + "/" + dir) {
			s.addHistory(versions, dir)
		}
	}
	s.addFiles(versions, s.top)
	if isDir(s.linked) {
		s.addFiles(versions, s.linked)
	}
	delete(versions, blobID(""))
	return versions
}

func (s *scratch) addHistory(versions inventory, dir string) {
	ask := func(args ...string) string {
		out, err := s.output(s.top, append([]string{"--git-dir=" + dir, "--work-tree=."}, args...)...)
		if err != nil {
			s.t.Fatalf("git %v: %v, after:\n%s", args, err, strings.Join(s.history, "\n"))
		}
		return out
	}
	revisions := []string{"rev-list", "--all", "--objects", "--filter=object:type=blob"}
	stashes, _ := os.ReadFile(s.top + "/" + dir + "/logs/refs/stash") // there may be none
	for line := range strings.Lines(string(stashes)) {
		revisions = append(revisions, strings.Fields(line)[1])
	}
	for line := range strings.Lines(ask(revisions...)) {
		if id, name, isBlob := strings.Cut(strings.TrimSpace(line), " "); isBlob {
			versions.add(id, name+" in the history of "+dir)
		}
	}
	for line := range strings.Lines(ask("ls-files", "--stage")) {
		switch entry := strings.Fields(line); {
		case entry[0] == "160000": // a submodule
		case entry[2] == "0":
			versions.add(entry[1], entry[3]+" in the index of "+dir)
		default:
			versions.add(entry[1], "")
		}
	}
}

func (s *scratch) addFiles(versions inventory, top string) {
	must(s.t, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		data, err := os.ReadFile(name)
		text := string(data)
		versions.add(blobID(text), "")
		versions.add(blobID(strings.TrimSuffix(text, "output\n")), "") // as the filter leaves it
		if strings.HasPrefix(text, "work ") {
			versions.add(blobID(text), s.system.Abbreviate(name))
		}
		return err
	}))
}

// missing names the work that no longer has a copy.
func (s *scratch) missing(before inventory) (lost []string) {
	after := s.inventory()
	for id, place := range before {
		if _, kept := after[id]; !kept && place != "" {
			lost = append(lost, place)
		}
	}
	slices.Sort(lost)
	return lost
}
