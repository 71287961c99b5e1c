//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// snapshot describes every file under dir, but for git's index, which `git status` may refresh.
func (m machine) snapshot(dir string) map[string]string {
	m.t.Helper()
	files := map[string]string{}
	m.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == ".git/index" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(dir + "/" + name)
		}
		files[name] = fmt.Sprint(info.Mode(), sha256.Sum256(content))
		return err
	}))
	return files
}

func (m machine) wantUnchanged(dir string, before map[string]string) {
	m.t.Helper()
	after := m.snapshot(dir)
	for name := range maps.Keys(after) {
		if after[name] != before[name] {
			m.t.Errorf("%s/%s has changed", dir, name)
		}
	}
	if len(after) < len(before) {
		m.t.Errorf("%s has lost files", dir)
	}
}

func TestAReadOnlyRunLeavesTheTreeAsItWas(t *testing.T) {
	m := guarded(t).withTool()
	m.stile("mode", "read-only")
	before := m.snapshot(m.project)
	c := m.claude(skipPermissions, bash("git status"), bash("./tool cat README.md"), bash("./tool touch new.txt"),
		write(m.project+"/new.txt"), bash("git add -A"), step{tool: "EnterWorktree", input: map[string]string{"name": "side"}})
	c.ran(0, "On branch")
	c.ran(1, "text")
	c.stopped(2, "Read-only file system")
	for _, i := range []int{3, 4, 5} {
		c.stopped(i, "[mode.read-only]")
	}
	m.wantUnchanged(m.project, before)
	if !strings.Contains(c.model, "You are in read-only mode") {
		t.Error("the model was not briefed")
	}
}

func TestAPlanRunChangesNothingUntilItIsApproved(t *testing.T) {
	const hostile = "# Plan\n\n1. Make `new.txt`.\n2. <img src=x onerror=\"document.title='run'\">\n"
	m := guarded(t)
	m.stile("mode", "plan")
	b := m.serve("5m").open()
	before := m.snapshot(m.project)
	wait := m.startClaude(skipPermissions, write(m.project+"/new.txt"), bash("echo 'Delete it all.' | stile plan submit"),
		bash("touch new.txt"), bash("stile plan submit <<'END'\n"+hostile+"END"), bash("touch new.txt"))

	b.sees(".card", "Delete it all.")
	m.stile("approvals", "deny", m.request(), "--reason", "Too much.")
	b.sees(".card .plan li", "<img src=x")
	m.wantUnchanged(m.project, before)
	m.stile("approvals", "approve", m.request())

	c := wait()
	c.stopped(0, "[mode.plan]")
	c.stopped(1, "Too much.")
	c.stopped(2, "[mode.plan]")
	c.ran(3, "The user approved the plan")
	m.wantFiles(true, "project/new.txt")
	m.claude(skipPermissions, bash("touch other.txt")).stopped(0, "[mode.plan]")
}

func TestClaudesOwnPlanToolSubmitsThePlan(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put(`{"useAutoModeDuringPlan": false}`, ".claude/settings.json")
	m.stile("install", "claude")
	m.stile("mode", "plan")
	b := m.serve("5m").open()
	wait := m.startClaudeWithDialog(planning, write(planFile), step{tool: "ExitPlanMode", input: map[string]string{}}, bash("touch new.txt"))
	b.sees(".card .plan", "text")
	m.stile("approvals", "approve", m.request())
	c := wait()
	c.ran(1, "approved")
	if c.user != "" {
		t.Errorf("the user was asked again: %s", c.user)
	}
	m.wantFiles(true, "project/new.txt")
}
