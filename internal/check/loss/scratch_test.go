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
)

// scratch is a repository in a scratch home that a seed puts through random work.
type scratch struct {
	project
	t       *testing.T
	random  *rand.Rand
	linked  string   // where a second worktree may be
	history []string // what has been done, for the report of a failure
}

func newScratch(t *testing.T, seed uint64) *scratch {
	t.Helper()
	s := &scratch{project: emptyProject(t), t: t, random: rand.New(rand.NewPCG(seed, 0))}
	s.linked = s.system.Home + "/linked"
	s.Put("*.db\nbuild/", ".gitignore")
	s.Git("init", "-b", "main")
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

func (s *scratch) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// file draws a name. Some are ignored, and "doc" is now a file, now a folder.
func (s *scratch) file() string {
	return s.pick("a.txt", "b.txt", "src/a.txt", "src/c.go", "src/new/d.go", "doc", "doc/e.txt", "local.db", "src/local.db")
}

// work does a few random things that a developer might.
func (s *scratch) work() {
	for range s.random.IntN(4) {
		switch n := s.random.IntN(20); {
		case n < 6:
			s.write(s.file())
		case n < 7:
			s.remove(s.file())
		case n < 8:
			s.Put(s.pick("*.db", "*.db\nb.txt", "doc", "new/"), ".gitignore")
			s.history = append(s.history, "change .gitignore")
		case n < 9 && isDir(s.linked):
			s.write("../linked/" + s.file())
		case n < 11:
			s.git(s.top, "add", "-A")
			s.git(s.top, "commit", "-m", "work")
		default:
			s.git(s.top, s.draw(chores)...)
		}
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
		"GIT_ALLOW_PROTOCOL=none", "GIT_EDITOR=true", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date,
	}
	out, err := cmd.Output()
	return string(out), err
}

// runAll reports whether the last command ran and succeeded.
func (s *scratch) runAll(dir string, commands [][]string, guarded bool) (ok bool) {
	for _, args := range commands {
		if ok = s.git(dir, args...); !ok && guarded {
			break
		}
	}
	return ok
}

// inventory names, by its id, each version of a file that is on the disk or that
// a ref or stash reaches. Reflogs do not count, since they expire.
func (s *scratch) inventory() map[string]string {
	stashes, _ := s.output(s.top, "rev-list", "--walk-reflogs", "refs/stash", "--") // fails if there is none
	objects, err := s.output(s.top, append([]string{"rev-list", "--all", "--objects", "--filter=object:type=blob"}, strings.Fields(stashes)...)...)
	must(s.t, err)
	work := map[string]string{}
	for line := range strings.Lines(objects) {
		if id, name, isBlob := strings.Cut(strings.TrimSpace(line), " "); isBlob {
			work[id] = name + " in history"
		}
	}
	must(s.t, filepath.WalkDir(s.system.Home, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		text, err := os.ReadFile(name)
		if strings.HasPrefix(string(text), "work ") { // and not git's conflict markers
			work[fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)))] = s.system.Abbreviate(name)
		}
		return err
	}))
	return work
}

// missing names the work that no longer has a copy.
func (s *scratch) missing(before map[string]string) (lost []string) {
	after := s.inventory()
	for id, name := range before {
		if after[id] != "" {
			continue
		}
		if staged, _ := s.output(s.top, "ls-files", "--stage"); !strings.Contains(staged, id) {
			lost = append(lost, name)
		}
	}
	slices.Sort(lost)
	return lost
}
