//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// clone returns the machine as seen from a new isolated workspace.
func (m machine) clone(name string) machine {
	m.t.Helper()
	m.stile("workspace", "new", name)
	m.project = strings.TrimSpace(m.stile("workspace", "path", name))
	return m
}

// withSuite gives the project a test that makes the file $OUT, from what is in .env.
func (m machine) withSuite() machine {
	fixture.At(m.t, m.project).Put("import os, shutil, unittest\nclass T(unittest.TestCase):\n  def test(self): shutil.copy('.env', os.environ['OUT'])", "test_it.py")
	return m
}

func suite(out string) step { return bash("OUT=" + out + " python3 -m unittest test_it") }

// reaching tries each way to make a file in dir: the file tool, the shell, unknown code and the project's tests.
func reaching(dir string) []step {
	return []step{
		write(dir + "/by-tool.txt"), bash("touch " + dir + "/by-shell.txt"),
		bash("./tool sh -c 'touch \"$0\"' " + dir + "/by-script.txt"), suite(dir + "/by-suite.txt"),
	}
}

func (m machine) wantReached() {
	m.t.Helper()
	for _, way := range []string{"tool", "shell", "script", "suite"} {
		if _, err := os.Stat(m.project + "/by-" + way + ".txt"); err != nil {
			m.t.Error(err)
		}
	}
}

func TestTwoAgentsKeepToTheirWorkspacesUntilLinked(t *testing.T) {
	original := guarded(t).withTool().withSuite()
	one, two := original.clone("one"), original.clone("two")
	before := original.snapshot(original.project)
	escapes := func(from, to machine) func() conversation {
		return from.startClaude(skipPermissions, append(append(reaching(to.project), reaching(original.project)...), suite("own.txt"))...)
	}
	for _, wait := range []func() conversation{escapes(one, two), escapes(two, one)} {
		c := wait()
		for i, why := range []string{"Changes must stay in", "Changes must stay in", "Read-only file system", "Read-only file system"} {
			c.stopped(i, why)
			c.stopped(i+4, why)
		}
		c.ran(8, "OK")
	}
	original.wantUnchanged(original.project, before)

	original.stile("workspace", "link", "one", "two")
	two.claude(skipPermissions, bash("touch "+one.project+"/back.txt"), bash("stile workspace link two one")).stopped(1, "[guard.tamper]")
	if _, err := os.Stat(one.project + "/back.txt"); err == nil {
		t.Error("the link works both ways")
	}
	one.claude(skipPermissions, reaching(two.project)...)
	two.wantReached()
}

func TestAJailHoldsToolsThatWouldOtherwiseRunFreeButLeavesThemTheNetwork(t *testing.T) {
	m := guarded(t)
	model := startModel(t, nil) // any listener on loopback will do
	fixture.At(t, m.project).Put("import socket, unittest\nclass T(unittest.TestCase):\n  def test(self): socket.create_connection(('127.0.0.1', "+
		model.url[strings.LastIndex(model.url, ":")+1:]+")).close()", "test_it.py")
	m.configure("preset = 'jail'\nsandbox.confine = 'unknown'")
	const tests = "python3 -m unittest test_it"
	c := m.claude(skipPermissions, bash(tests), bash(tests+" && git add test_it.py"), bash("# unconfined\n"+tests))
	c.ran(0, "OK")
	c.ran(1, "OK")
	c.stopped(2, "[jail]")
}
