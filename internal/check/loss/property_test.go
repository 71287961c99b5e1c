package loss_test

import (
	"flag"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestClearedCommandsLoseNothing")
	seeds     = flag.Uint64("seeds", 4, "how many repositories it builds")
)

// The forms from which commands are drawn. A word in capitals is filled at random.
const (
	// chores change the state of the repository, and are not put to stile.
	chores = `add PATH | add -A | add -f FILE | add -N FILE | commit -m work | commit -am work | commit -am work
		| rm --cached FILE | mv FILE FILE | stash | stash -u | stash pop | merge BRANCH | rebase BRANCH
		| branch BRANCH | switch BRANCH | switch --detach | tag v1 | update-ref refs/remotes/origin/topic HEAD
		| update-index --assume-unchanged FILE | worktree add LINKED BRANCH | worktree add --detach LINKED
		| sparse-checkout disable | bisect start HEAD HEAD~3 | rebase --quit`
	// stops are likely to end halfway, when the branch "rival" has changed the same file.
	stops = `merge rival | rebase rival | rebase --apply rival | cherry-pick rival | cherry-pick main rival
		| rebase --exec false HEAD~2 | am -3 PATCH`
	// preludes come before a discard in the same call.
	preludes = `add -A | add PATH | commit -am work | commit -m work | stash | stash -u | stash push PATH | rm --cached FILE
		| mv FILE FILE | switch BRANCH | checkout REVISION | switch -c BRANCH | branch BRANCH | branch -d BRANCH
		| branch -m BRANCH BRANCH | merge BRANCH`
	discards = `reset --hard | reset --hard REVISION | reset --merge REVISION | reset --keep REVISION
		| checkout PATH | checkout -- PATH PATH | checkout REVISION | checkout REVISION PATH | checkout REVISION -- PATH
		| checkout -f | checkout -f REVISION | checkout -m BRANCH | checkout -B BRANCH REVISION | checkout - | checkout-index -fa
		| switch BRANCH | switch -f BRANCH | switch -C BRANCH REVISION | switch --detach REVISION | switch --orphan BRANCH
		| restore PATH | restore -SW PATH | restore -s REVISION PATH | rm -r PATH | rm -rf PATH
		| clean -f | clean -fd | clean -fdx PATH | clean -fX | clean -fdX PATH | clean -fd -e FILE
		| stash drop | stash drop stash@{1} | stash clear | stash | stash push PATH | merge BRANCH
		| branch -D BRANCH | branch -D BRANCH BRANCH | branch -d BRANCH | branch -f BRANCH REVISION | branch -M BRANCH BRANCH
		| branch -C BRANCH BRANCH | branch -dr origin/topic | tag -d v1 | tag -f v1 REVISION
		| worktree remove LINKED | worktree remove --force LINKED`
	// rewrites replace what git does not count as work, or are seldom used.
	rewrites = `commit --amend -am work | commit -m work PATH | add PATH | reset | reset REVISION | reset --soft REVISION
		| restore --staged PATH | rm --cached -f FILE | rebase BRANCH | rebase --onto REVISION HEAD~ | rebase BRANCH BRANCH
		| pull --no-rebase . BRANCH | pull --rebase . BRANCH | cherry-pick REVISION | revert HEAD | apply -R PATCH
		| stash -a | stash -u | stash pop | stash apply | read-tree REVISION | read-tree -mu REVISION | read-tree -u --reset REVISION
		| sparse-checkout set src | sparse-checkout set doc | sparse-checkout init | sparse-checkout reapply | bisect reset`
	// endings are drawn when something has stopped halfway.
	endings = `checkout --ours PATH | checkout --theirs . | checkout -m . | restore --theirs . | restore --merge PATH | reset --hard
		| merge --abort | rebase --abort | rebase --abort | rebase --skip | rebase --continue | rebase --quit
		| cherry-pick --abort | cherry-pick --skip | am --abort | am --skip`
	// descents reach into submodules.
	descents = `submodule update | submodule update --init --recursive | submodule update --force | submodule update -f --recursive
		| submodule update --remote | submodule update --rebase | submodule deinit sub | submodule deinit -f --all | rm sub | rm -f sub
		| submodule foreach git reset --hard | submodule foreach --recursive git clean -fdx | submodule foreach git checkout main
		| checkout --recurse-submodules REVISION | switch -f --recurse-submodules BRANCH | restore --recurse-submodules .
		| reset --hard --recurse-submodules REVISION | pull --rebase --recurse-submodules . BRANCH`
)

// TestClearedCommandsLoseNothing holds stile to the real git: whether it clears a
// call or asks, the call's point brings back each version that lost its last copy.
// The commands are git's alone, on a scratch repository's made-up files.
func TestClearedCommandsLoseNothing(t *testing.T) {
	const callsPerRepository = 25
	var calls, cleared, succeeded, restored int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := newScratch(t, seed)
		for range callsPerRepository {
			dir, commands, guarded := s.drawCall(s.work())
			text := spell(commands, guarded)
			point, asks := s.protect(dir, text)
			before := s.inventory()
			calls++
			if !asks {
				cleared++
			}
			if s.runAll(dir, commands, guarded) {
				succeeded++
			}
			lost := s.missing(before)
			if len(lost) == 0 {
				continue
			}
			if !asks {
				t.Logf("seed %d: `%s` replaced %v with no question", seed, text, lost)
			}
			restored++
			err := s.restore(point)
			lost = s.missing(before)
			if len(lost) > 0 || err != nil {
				t.Errorf("seed %d: point %q anyAct not bring back %v (%v), after:\n%s", seed, point, lost, err, strings.Join(s.history, "\n"))
				break
			}
		}
	}
	t.Logf("of %d calls, stile cleared %d, git carried out %d, and %d had to be undone", calls, cleared, succeeded, restored)
	if cleared < calls/3 || cleared > calls*9/10 || succeeded < calls/3 || restored < calls/20 {
		t.Error("too maxNamed calls were cleared, stopped, carried out or undone for the test to prove much")
	}
}

func TestInventoryNoticesLoss(t *testing.T) {
	s := newScratch(t, 0)
	s.write("only-copy.txt")
	before := s.inventory()
	s.git(s.top, "stash", "-u")
	if lost := s.missing(before); len(lost) > 0 {
		t.Errorf("a stash keeps the file, but %v is missed", lost)
	}
	before = s.inventory()
	s.git(s.top, "stash", "drop")
	if lost := s.missing(before); !strings.Contains(strings.Join(lost, " "), "only-copy.txt") {
		t.Errorf("the file is gone, but only %v is missed", lost)
	}
}

// drawCall returns up to three git commands, and whether each waits for the one before to succeed.
func (s *scratch) drawCall(stopped bool) (dir string, commands [][]string, guarded bool) {
	for range s.random.IntN(6) - 3 {
		commands = append(commands, s.draw(s.pick(preludes, preludes, discards)))
	}
	forms := s.pick(discards, discards, rewrites)
	if stopped {
		forms = s.pick(endings, endings, forms)
	} else if s.nested {
		forms = s.pick(descents, forms)
	}
	dir = s.top + s.pick("", "", "", "", "", "", "/src", "/sub")
	if !isDir(dir) {
		dir = s.top
	}
	return dir, append(commands, s.draw(forms)), s.random.IntN(3) > 0
}

func (s *scratch) draw(forms string) []string {
	words := strings.Fields(s.pick(strings.Split(forms, "|")...))
	for i, word := range words {
		switch word {
		case "FILE":
			words[i] = s.file()
		case "PATH":
			words[i] = s.pick(s.file(), s.file(), s.pick(".", "src", "*.txt", ":/", ":!a.txt"))
		case "BRANCH":
			words[i] = s.pick("main", "topic", "spike")
		case "REVISION":
			words[i] = s.pick("main", "topic", "spike", "HEAD", "HEAD~", "v1", "origin/topic")
		case "LINKED":
			words[i] = s.linked
		case "PATCH":
			words[i] = s.patch
		}
	}
	return words
}

func spell(commands [][]string, guarded bool) string {
	texts := make([]string, len(commands))
	for i, args := range commands {
		texts[i] = "git '" + strings.Join(args, "' '") + "'"
	}
	if guarded {
		return strings.Join(texts, " && ")
	}
	return strings.Join(texts, "; ")
}
