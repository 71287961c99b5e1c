// Package git looks at a repository without disturbing it or trusting it.
//
// [Find] and the methods that take no context only read files. Those that take
// one start the real git through [Repo.Run], which takes no lock and runs
// nothing that the repository configures.
package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/textfile"
)

// Repo is a working tree and the folders that hold its history. Its paths are
// absolute and use forward slashes.
type Repo struct {
	Top    string // the top level of the working tree
	Dir    string // the git folder of this working tree
	Common string // the git folder that all its worktrees share

	index   string // a scratch index to use in place of the repository's
	objects string // likewise, a scratch folder for new objects
}

// Find returns the repository whose working tree holds dir, which is absolute,
// has its symlinks resolved, and need not exist.
func Find(dir string) (Repo, bool) {
	for {
		if repo, ok := At(dir); ok {
			return repo, true
		}
		parent := filepath.ToSlash(filepath.Dir(dir))
		if parent == dir {
			return Repo{}, false
		}
		dir = parent
	}
}

// At returns the repository whose top level is exactly top.
func At(top string) (Repo, bool) {
	dir := join(top, ".git")
	info, err := os.Stat(dir)
	if err != nil {
		return Repo{}, false
	}
	if !info.IsDir() {
		target, ok := strings.CutPrefix(firstLine(dir), "gitdir: ")
		if !ok {
			return Repo{}, false
		}
		dir = join(top, target)
	}
	if !IsGitDir(dir) {
		return Repo{}, false
	}
	return Repo{Top: join(top, "."), Dir: dir, Common: join(dir, firstLine(dir+"/commondir"))}, true
}

// WithIndex returns the repository with another file as its index.
func (r Repo) WithIndex(file string) Repo {
	r.index = file
	return r
}

// IsGitDir reports whether dir is a git folder or a bare repository.
func IsGitDir(dir string) bool {
	head := firstLine(dir + "/HEAD")
	return strings.HasPrefix(head, "ref:") || isID(head)
}

func isID(text string) bool { return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "" }

// Worktrees returns the top level of every working tree, starting with r.Top.
// Another tree counts only if the repository and the tree point at each other,
// so that one edited file cannot claim a folder.
func (r Repo) Worktrees() []string {
	var linked []string
	entries, _ := os.ReadDir(r.Common + "/worktrees") // absent until a worktree is added
	for _, entry := range entries {
		dir := r.Common + "/worktrees/" + entry.Name()
		top := join(join(dir, firstLine(dir+"/gitdir")), "..")
		if other, ok := At(top); ok && sameFile(other.Dir, dir) {
			linked = append(linked, top)
		}
	}
	self := slices.IndexFunc(linked, func(top string) bool { return sameFile(top, r.Top) })
	switch {
	case r.Dir == r.Common:
		return append([]string{r.Top}, linked...)
	case self < 0:
		return []string{r.Top}
	}
	tops := []string{r.Top}
	if main, ok := At(join(r.Common, "..")); ok && sameFile(main.Dir, r.Common) {
		tops = append(tops, main.Top)
	}
	return append(tops, slices.Delete(linked, self, self+1)...)
}

// HasHooks reports whether git may run a hook in the repository.
func (r Repo) HasHooks() bool {
	config, err := r.Config()
	hooks, _ := os.ReadDir(r.Common + "/hooks") // it need not be there
	isLive := func(hook os.DirEntry) bool { return filepath.Ext(hook.Name()) != ".sample" }
	return err != nil || config.All("core.hookspath") != nil || config.Hooks() != nil || slices.ContainsFunc(hooks, isLive)
}

func join(dir, p string) string {
	if !filepath.IsAbs(p) {
		p = filepath.Join(dir, p)
	}
	return filepath.ToSlash(filepath.Clean(p))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

const maxFileSize = 4 << 20

// readFile reads one of git's own files. It refuses a pipe, which would block.
func readFile(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case info.Mode()&os.ModeCharDevice != 0:
		return "", nil // /dev/null is the usual way to blank a file
	case !info.Mode().IsRegular() || info.Size() > maxFileSize:
		return "", fmt.Errorf("%s is not a small, plain file", name)
	}
	data, err := textfile.ReadAtOnce(name)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// firstLine returns "" for a file that cannot be read.
func firstLine(name string) string {
	text, _ := readFile(name)
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r")
}
