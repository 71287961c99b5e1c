//go:build linux || darwin

package sandbox

import (
	"context"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/git"
)

// disarmWithin is the longest run whose leftovers are taken to be its own. Beside a server, the user makes repositories too.
const disarmWithin = 10 * time.Minute

// checkLeftovers is the service that looks for the settings which the program has left
// in subfolders, where no mount could forbid them, and which git or an agent would later obey.
func checkLeftovers(_ context.Context, box *Box) (stop func(), err error) {
	started, seen := justBefore(), map[string]bool{}
	check := func() {
		repositories := slices.DeleteFunc(slices.Sorted(maps.Keys(box.Layout.own())), func(p string) bool { return path.Base(p) != ".git" || !box.Layout.inWorkspace(p) })
		for _, p := range append(box.Layout.newLandmarks(started), repositories...) {
			name := box.System.Abbreviate(p)
			switch isGit := path.Base(p) == ".git"; {
			case seen[p], isGit && !box.Layout.isArmed(path.Dir(p)):
				continue
			case isGit && time.Since(started) < disarmWithin && box.Layout.disarm(p) == nil:
				box.refusals.say("renamed " + name + " to " + disarmed + ", since git would run its hooks or settings outside the sandbox. Tell the user, who can rename it back.")
			default:
				box.refusals.say("found " + name + ", which is new and may name commands that git or an agent will run there outside the sandbox. Tell the user.")
			}
			seen[p] = true
		}
	}
	box.onDetach(check)
	return check, nil
}

// newLandmarks searches the folders that have changed since a time, and the new ones under those.
func (l *Layout) newLandmarks(since time.Time) (found []string) {
	var search func(dir string)
	search = func(dir string) {
		entries, _ := os.ReadDir(dir) // git cannot list it either
		for _, entry := range entries {
			p := dir + "/" + entry.Name()
			landmark := policy.IsLandmark(entry.Name()) && !policy.IsSecretName(entry.Name())
			switch _, known := slices.BinarySearch(l.folders, p); {
			case known && !landmark, !landmark && !entry.IsDir(), l.above(p).access != policy.Writable:
			case landmark:
				found = append(found, p)
			case !loss.HoldsOthersCode(p):
				search(p)
			}
		}
	}
	slices.Sort(l.folders)
	for _, dir := range l.folders {
		var stat unix.Stat_t
		if unix.Lstat(dir, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR && !time.Unix(stat.Ctim.Unix()).Before(since) {
			search(dir)
		}
	}
	return found
}

// isArmed reports whether a repository that confined code can write has hooks, or more settings than a fresh clone.
func (l *Layout) isArmed(top string) bool {
	repo, ok := git.At(top)
	if !ok || l.above(l.sys.Real(repo.Dir)).access != policy.Writable {
		return false
	}
	plain := regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)|` +
		`(user|init|extensions)\..*|remote\..*\.(url|fetch|tagopt)|branch\..*\.(remote|merge)|submodule\..*(url|active))$`)
	settings, err := repo.Config()
	users, _ := git.Repo{Dir: l.projects, Common: l.projects}.Config() // no repository is there
	hooks, _ := os.ReadDir(repo.Common + "/hooks")                     // it need not be there
	return err != nil || slices.ContainsFunc(hooks, func(hook os.DirEntry) bool { return path.Ext(hook.Name()) != ".sample" }) ||
		slices.ContainsFunc(settings, func(s git.Setting) bool { return !plain.MatchString(s.Key) && !slices.Contains(users, s) })
}

const disarmed = ".git-disarmed"

func (l *Layout) disarm(gitDir string) error {
	root, rel, err := l.openRoot(gitDir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it holds no data
	return root.Rename(rel, path.Join(path.Dir(rel), disarmed))
}
