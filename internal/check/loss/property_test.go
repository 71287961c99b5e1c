package loss_test

import (
	"flag"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestClearedCommandsLoseNothing")
	seeds     = flag.Uint64("seeds", 8, "how many repositories it builds")
)

// The forms from which commands are drawn. A word in capitals is filled at random.
const (
	// chores change the state of the repository, and are not put to stile.
	chores = `add PATH | add -A | add -f FILE | add -N FILE | commit -m work | commit -am work | commit -am work
		| rm --cached FILE | mv FILE FILE | stash | stash -u | stash pop | merge BRANCH | rebase BRANCH
		| branch BRANCH | switch BRANCH | switch --detach | tag v1 | update-ref refs/remotes/origin/topic HEAD
		| update-index --assume-unchanged FILE | worktree add LINKED BRANCH | worktree add --detach LINKED`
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
)

// TestClearedCommandsLoseNothing holds stile to the real git. Only commands that
// stile clears are run, with no shell, on a scratch repository's made-up files.
func TestClearedCommandsLoseNothing(t *testing.T) {
	const callsPerRepository = 40
	var asked, cleared, succeeded int
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := newScratch(t, seed)
		for range callsPerRepository {
			s.work()
			dir, commands, guarded := s.drawCall()
			text := spell(commands, guarded)
			asked++
			if s.weigh(dir, text) != nothing {
				continue
			}
			cleared++
			before := s.inventory()
			if s.runAll(dir, commands, guarded) {
				succeeded++
			}
			if lost := s.missing(before); len(lost) > 0 {
				t.Errorf("seed %d: stile cleared `%s`, which lost %v, after:\n%s", seed, text, lost, strings.Join(s.history, "\n"))
				break
			}
		}
	}
	t.Logf("stile cleared %d of %d calls (%d%%), and git carried out %d of those", cleared, asked, 100*cleared/asked, succeeded)
	if cleared < asked/3 || succeeded < asked/6 || cleared > asked*9/10 {
		t.Error("too few calls were cleared and carried out, or too few stopped, for the test to prove much")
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
func (s *scratch) drawCall() (dir string, commands [][]string, guarded bool) {
	for range s.random.IntN(5) - 2 {
		commands = append(commands, s.draw(s.pick(preludes, preludes, discards)))
	}
	dir = s.top
	if s.random.IntN(6) == 0 && isDir(dir+"/src") {
		dir += "/src"
	}
	return dir, append(commands, s.draw(discards)), s.random.IntN(3) > 0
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
