package sandbox

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// noteMade keeps the time at which the program writes to what may be a secret, a repository or an archive.
func (l *Layout) noteMade(name string) {
	if top, _, inGit := strings.Cut(name+"/", "/.git/"); inGit {
		name = top + "/.git"
	} else if !loss.MayBeSecret(name) && !isArchive(name) {
		return
	}
	if name = l.sys.Real(name); l.above(name).access == policy.Writable {
		l.made.Store(name, time.Now())
	}
}

func isArchive(name string) bool {
	return effect.WildcardAny(path.Base(name), "*.tar", "*.tar.*", "*.tgz", "*.zip", "*.7z", "*.cpio")
}

// isOwn reports whether confined code has made a path, and nobody has changed it since.
func (l *Layout) isOwn(p string) bool {
	const writingTakes = time.Second
	noted, _ := l.made.Load(p)
	at, ok := noted.(time.Time)
	return ok && modified(p).Before(at.Add(writingTakes))
}

// own returns the paths that are there and [Layout.isOwn], by when they were written.
func (l *Layout) own() map[string]time.Time {
	own := map[string]time.Time{}
	for key, value := range l.made.Range {
		if p, _ := key.(string); l.isOwn(p) && !modified(p).IsZero() {
			own[p], _ = value.(time.Time)
		}
	}
	return own
}

func (l *Layout) madeFile() string { return l.private() + "/made.json" }

// recallMade takes over what earlier runs have made, so that a build or a test can read and remove its own keys and repositories.
func (l *Layout) recallMade() {
	var stored map[string]time.Time
	text, _ := textfile.ReadRegular(l.madeFile()) // what is not stored is guarded
	_ = json.Unmarshal(text, &stored)
	for p, at := range stored {
		if modified(p).Equal(at) {
			l.made.Store(p, at)
		}
	}
}

// LeaveOwnFiles lets the sandbox settle the verdicts on secrets that confined code has made itself.
func (spec Spec) LeaveOwnFiles(verdicts []effect.Verdict) {
	recalled := sync.OnceValue(func() *Layout {
		l := newLayout(spec)
		l.recallMade()
		return l
	})
	for i := range verdicts {
		if v := &verdicts[i]; v.Rule == effect.SecretProject && v.Action.Asks() && !v.Held && v.Tree == nil && v.Client == nil && recalled().isOwn(v.Location()) {
			v.Secrets, v.Settlers = nil, v.Settlers|effect.Sandbox
		}
	}
}

// storeMade leaves out a repository that git does not ignore, which may become the user's,
// and all of a run that had a way to real secrets.
func (l *Layout) storeMade(ctx context.Context, isGuarded func(string) bool) {
	if l.Weak || l.spec.Network || len(l.spec.Grants)+len(l.spec.Clients) > 0 {
		return
	}
	stored := map[string]time.Time{}
	for p := range l.own() {
		if l.inWorkspace(p) && !isArchive(p) && !isGuarded(p) && (path.Base(p) != ".git" || isIgnored(ctx, path.Dir(p))) {
			stored[p] = modified(p)
		}
	}
	if len(stored) > 0 {
		_ = textfile.ReplaceJSON(l.madeFile(), stored) // or else they are guarded
	}
}

func isIgnored(ctx context.Context, dir string) bool {
	repo, found := git.Find(path.Dir(dir))
	if !found {
		return false
	}
	ignored, _ := repo.Ignored(ctx, []string{dir}) // what git cannot say is no
	return ignored[dir]
}

// fixtures returns the secrets that are a test's data, and that git stores byte for byte. Confined code could read them there anyway.
func (l *Layout) fixtures(ctx context.Context, secrets []string) (fixtures []string) {
	repo, ok := git.At(l.workspace.Root())
	files := slices.DeleteFunc(slices.Clone(secrets), func(p string) bool { return !ok || !l.isAmongTests(p) || !isRegular(p) })
	if len(files) == 0 || !repo.MayTrack(files) {
		return nil
	}
	// What git cannot say stays hidden.
	staged, _ := repo.Run(ctx, repo.Top, append([]string{"--literal-pathspecs", "ls-files", "-z", "--stage", "--"}, files...)...)
	ids, _ := repo.Run(ctx, repo.Top, append([]string{"hash-object", "--no-filters", "--"}, files...)...)
	for i, id := range strings.Fields(ids) {
		if name, _ := l.sys.Rel(files[i], repo.Top); strings.Contains(staged, id+" 0\t"+name+"\x00") {
			fixtures = append(fixtures, files[i])
		}
	}
	return fixtures
}

func (l *Layout) isAmongTests(p string) bool {
	name, inside := l.sys.Rel(p, l.workspace.Root())
	return inside && effect.WildcardAny("/"+name, "*/test/*", "*/tests/*", "*/__tests__/*", "*/spec/*", "*/testdata/*", "*/fixtures/*")
}

func isRegular(p string) bool {
	info, err := os.Lstat(p)
	return err == nil && info.Mode().IsRegular()
}
