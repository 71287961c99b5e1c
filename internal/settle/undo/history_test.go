package undo

import (
	"strings"
	"testing"
)

// prune leaves the scratch repository no object that only a reflog held.
func (p *project) prune() {
	p.Git("reflog", "expire", "--expire-unreachable=now", "HEAD", "feature")
	p.Git("gc", "--prune=now")
}

func TestAResetAndACleanAreUndone(t *testing.T) {
	p := busyProject(t)
	p.Put("staged", "README.md", "added.txt")
	p.Git("add", "README.md", "added.txt")
	p.Git("rm", "template.md")
	p.Put("edited after staging", "README.md")
	p.remove("LICENSE")
	want, id := p.everything(), p.saveBefore("git reset --hard && git clean -fd")
	p.Git("reset", "--hard")
	p.Git("clean", "-fd")
	p.prune()
	p.restore(id)
	p.same(p.everything(), want)
}

func TestAResetToAnotherCommitIsUndoneWithoutLosingLaterOnes(t *testing.T) {
	p := busyProject(t)
	p.Git("rm", "LICENSE")
	p.Git("add", "notes", "src/main.go")
	p.Git("commit", "-m", "Only here")
	p.Git("add", "src/app.ts")
	want, id := p.everything(), p.saveBefore("git reset --hard HEAD~1")
	p.Git("reset", "--hard", "HEAD~1")
	p.Put("later", "later.txt")
	p.Git("add", "later.txt")
	p.Git("commit", "-m", "Later")
	later := p.everything()
	p.prune()
	replaced := p.restore(id)
	p.same(p.everything(), want)
	p.prune()
	p.restore(replaced)
	later["notes"] = want["notes"] // a restore removes no folder that is not in the way
	p.same(p.everything(), later)
}

func TestABranchComesBackAndOthersStayWhereTheyAre(t *testing.T) {
	p := busyProject(t)
	spike, id := p.ask("rev-parse", "spike"), p.saveBefore("git branch -D spike")
	p.Git("branch", "-D", "spike")
	p.Git("commit", "-am", "Later")
	p.prune()
	want := p.ask("rev-parse", "feature") + spike + "idea\n"
	if replaced := p.restore(id); replaced != "" {
		t.Error("a restore that replaces nothing made a point")
	}
	if got := p.ask("rev-parse", "feature", "spike") + p.ask("show", "spike:spike.txt"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStashesComeBackInOrder(t *testing.T) {
	p := busyProject(t)
	p.Git("stash", "push", "--include-untracked", "-m", "second")
	want, id := p.everything(), p.saveBefore("git stash clear")
	p.Git("stash", "clear")
	p.prune()
	p.restore(id)
	p.restore(id)
	p.same(p.everything(), want)
	p.Git("stash", "pop")
}

func TestCommitsOnNoBranchComeBackOnOne(t *testing.T) {
	p := busyProject(t)
	p.Git("switch", "--detach")
	p.Git("commit", "-am", "Adrift")
	adrift, id := p.ask("rev-parse", "HEAD"), p.saveBefore("git switch main")
	p.Git("switch", "main")
	p.prune()
	p.restore(id)
	if got := p.ask("rev-parse", "undo-"+adrift[:8]); got != adrift {
		t.Errorf("got %s, want %s", got, adrift)
	}
}

func TestRestoringOneFileIsUndoneAlone(t *testing.T) {
	p := busyProject(t)
	id := p.saveBefore("git restore src/main.go")
	p.Put("later work", "src/app.ts")
	want := p.everything()
	p.Git("restore", "src/main.go")
	p.restore(id)
	p.same(p.everything(), want)
}

func TestNamingFilesLeavesHistoryAlone(t *testing.T) {
	p := busyProject(t)
	id := p.saveBefore("git branch -D spike && rm -r notes")
	p.Git("branch", "-D", "spike")
	p.remove("notes")
	if p.restore(id, "notes"); strings.Contains(p.ask("branch"), "spike") || !exists(p.top+"/notes/design-ideas.md") {
		t.Errorf("branches: %s", p.ask("branch"))
	}
}
