package undo

import (
	"testing"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAWorkspaceAndABranchNeedNotHaveTextForAName(t *testing.T) {
	const branch = "id\xe9e"
	p := emptyProject(t)
	fixture.At(t, p.sys.Home).Put("[user]\nname = Dev\nemail = dev@example.com", ".gitconfig")
	p.top += "\xe9"
	p.Folder = fixture.At(t, p.top)
	p.Put("committed", "a")
	p.Git("init", "-b", "main")
	p.Git("add", "a")
	p.Git("commit", "-m", "Start")
	p.Git("switch", "-c", branch)
	p.Git("commit", "--allow-empty", "-m", "Try an idea")
	p.Git("switch", "main")
	p.Put("only copy", "caf\xe9")
	want, files := p.files(), p.saveAll()
	history, err := p.Save(t.Context(), p.workspace(), loss.Stake{Histories: []loss.History{{Top: p.top, Refs: []string{git.Heads + branch}}}}, "")
	p.must(err)

	p.remove("a", "caf\xe9")
	p.Git("branch", "-D", branch)
	p.restore(files)
	p.restore(history.ID)
	p.same(p.files(), want)
	p.Git("rev-parse", "--verify", branch)
}
