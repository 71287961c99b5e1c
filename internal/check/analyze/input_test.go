package analyze_test

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func TestOpenInput(t *testing.T) {
	p := newProject(t)
	for _, group := range []struct {
		runsClosed, runsOpen bool
		commands             string
	}{
		{false, false, `bash; bash -s; sh /dev/stdin; . /dev/stdin; env -i sh; cat | sh; eval "$(cat)"; read x && $x; xargs rm; python3; python3 -i; node
			psql; sqlite3 local.db; redis-cli; vim README.md; sed -f - README.md; make -f -; make -f /dev/stdin test; patch -p1; apply_patch; git add -i`},
		{true, false, `less README.md; git log | more; top; tmux; npx; sbt; xargs ls; pytest --pdb; supervisorctl; timeout 9 less README.md; sh -c 'less README.md'
			git commit; git commit --amend; git commit -em a; git add -p; git stash -p; git merge spike; git pull; git rebase -i main; git rebase --continue
			git revert HEAD; git tag -a v1`},
		{true, true, `ls; cat; rg TODO; grep -r TODO src; go test ./...; npm test; pytest; sh scripts/check.sh; echo ls | sh; ls | xargs wc -l; top -bn1; tmux ls
			sqlite3 local.db 'select 1'; npx -v; sbt test; git log; git commit -m a; git commit --amend --no-edit; git merge --no-edit spike; git pull --rebase
			git rebase main; GIT_EDITOR=true git rebase --continue; git tag -am a v1`},
	} {
		for command := range strings.FieldsFuncSeq(group.commands, func(r rune) bool { return r == ';' || r == '\n' }) {
			for open, want := range map[bool]bool{false: group.runsClosed, true: group.runsOpen} {
				if got := p.decideCall(effect.Call{Op: effect.OpShell, Command: command, OpenInput: open}); got.Action.Runs() != want {
					t.Errorf("%s, with input open %v: got %s: %s", command, open, got.Action, got.Reason)
				}
			}
		}
	}
}
