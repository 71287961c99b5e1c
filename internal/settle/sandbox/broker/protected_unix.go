//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// A baseline is a repository's state before a command. Commands that overlap
// share one, so that none takes another's forgery for the user's work.
type baseline struct {
	tips     map[string]string
	staged   string // as ls-files lists it
	commands int
}

// A forgeryCheck finds the versions of protected files that git has been made to store, but that
// are not on the disk. Git has too many ways to store one for a command's words to tell.
type forgeryCheck struct {
	*baseline
	repo git.Repo
	// protected are relative to top, the working tree in which confined code cannot change them.
	top       string
	protected []string
}

// checkForgery returns a function that takes back what a command has forged, which a later checkout or push would carry.
// What the call spells out has been judged as the agent's own, but a commit also takes what its hooks have staged.
func (b *Broker) checkForgery(ctx context.Context, call *invocation) (takeBack func() (forged []string, err error), err error) {
	f := forgeryCheck{repo: call.repo, top: call.repo.Top}
	if f.repo.Dir != f.repo.Common && !slices.Contains(b.Workspace.Roots, f.top) { // a new worktree
		f.top = path.Dir(f.repo.Common)
	}
	for _, p := range b.Protected {
		if name, ok := strings.CutPrefix(p, f.top+"/"); ok {
			f.protected = append(f.protected, name)
		}
	}
	if !call.local || f.protected == nil || call.written != nil && call.git.verb != "commit" {
		return func() ([]string, error) { return nil, nil }, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if f.baseline = b.baselines[f.repo.Common]; f.baseline == nil || f.commands == 0 {
		tips, tipsErr := f.refs(ctx)
		staged, err := f.git(ctx, append([]string{"ls-files", "-z", "--stage", "--"}, f.protected...)...)
		if err := cmp.Or(tipsErr, err); err != nil {
			return nil, err
		}
		f.baseline = &baseline{tips: tips, staged: staged}
		b.baselines[f.repo.Common] = f.baseline
	}
	f.commands++
	return func() ([]string, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		f.commands--
		return f.takeBack(context.WithoutCancel(ctx)) // or else leaving early would keep it
	}, nil
}

func (f forgeryCheck) git(ctx context.Context, args ...string) (string, error) {
	return f.repo.Run(ctx, f.repo.Top, append([]string{"--literal-pathspecs"}, args...)...)
}

// refs returns the id of each ref, and of HEAD.
func (f forgeryCheck) refs(ctx context.Context) (map[string]string, error) {
	tips, tipsErr := f.repo.Tips(ctx)
	others := []string{"HEAD", git.Stash}
	ids, err := f.repo.Commits(ctx, others...)
	for i, id := range ids {
		if id != "" {
			tips[others[i]] = id
		}
	}
	return tips, cmp.Or(tipsErr, err)
}

func (f forgeryCheck) takeBack(ctx context.Context) (forged []string, err error) {
	tips, err := f.refs(ctx)
	for _, ref := range slices.Backward(slices.Sorted(maps.Keys(tips))) { // HEAD comes last, since it may follow a branch
		if tips[ref] == f.tips[ref] {
			continue
		}
		names, failure := f.forgedIn(ctx, slices.AppendSeq([]string{"log", "--format=", "--full-history", "--root", "-c", ref, "--not", "--remotes"}, maps.Values(f.tips)))
		if names != nil {
			_, failure = f.git(ctx, "update-ref", ref, cmp.Or(f.tips[ref], f.tips["HEAD"], strings.Repeat("0", len(tips[ref]))))
		}
		forged, err = append(forged, names...), errors.Join(err, failure)
	}
	names, failure := f.forgedIn(ctx, []string{"diff", "--cached", "--diff-filter=u"})
	if names != nil {
		_, failure = f.git(ctx, append([]string{"reset", "--quiet", "--"}, names...)...)
	}
	return append(forged, names...), errors.Join(err, failure)
}

// forgedIn returns the protected files that a log or a diff leaves neither as they were staged, nor as they are on the disk.
func (f forgeryCheck) forgedIn(ctx context.Context, query []string) (names []string, err error) {
	out, err := f.git(ctx, slices.Concat(query, []string{"--raw", "-z", "--no-abbrev", "--no-renames", "--no-follow", "--"}, f.protected)...)
	for _, change := range regexp.MustCompile(`(\w+) [A-Z]+\x00([^\x00]+)`).FindAllStringSubmatch(out, -1) {
		blob, name := change[1], change[2]
		gone := strings.Trim(blob, "0") == "" && !strings.Contains(f.staged, "\t"+name+"\x00")
		if !gone && !strings.Contains(f.staged, blob+" 0\t"+name+"\x00") && !f.isOnDisk(ctx, name, blob) {
			names = append(names, name)
		}
	}
	return names, err
}

// isOnDisk overlooks line ends, which git may convert.
func (f forgeryCheck) isOnDisk(ctx context.Context, name, blob string) bool {
	stored, absent := f.git(ctx, "cat-file", "blob", blob)
	text, err := os.Readlink(f.top + "/" + name)
	if err != nil {
		var data []byte
		data, err = textfile.ReadRegular(f.top + "/" + name)
		text = string(data)
	}
	return (absent == nil) == (err == nil) && strings.ReplaceAll(stored, "\r\n", "\n") == strings.ReplaceAll(text, "\r\n", "\n")
}
