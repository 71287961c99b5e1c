//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// These calls are only shown to the hook.
const (
	aRead       = "cat README.md"
	aWrite      = "touch new.txt"
	aDelete     = "rm docs/plan.md"
	unknownCode = "./unknown"
	aQuestion   = "touch ~/outside/new.txt"
)

// inUse is a machine where a session has left each kind of record.
func inUse(t *testing.T) machine {
	t.Helper()
	m := newMachine(t)
	m.must(os.WriteFile(m.project+"/unknown", []byte("\x7fELF\x00"), 0o755))
	m.wantVerdict(manual, unknownCode, "allow", "confined")
	m.stile("log")
	return m
}

func (m machine) state() string { return m.home + "/.local/state/stile" }

// stored returns the one file in the state folder that matches.
func (m machine) stored(pattern string) string {
	m.t.Helper()
	files, err := filepath.Glob(m.state() + "/" + pattern)
	if err != nil || len(files) != 1 {
		m.t.Fatalf("%s matches %q, %v", pattern, files, err)
	}
	return files[0]
}

// says runs stile, whatever its status, and wants each of the phrases from it.
func (m machine) says(command string, phrases ...string) {
	m.t.Helper()
	_, output := m.outcome(m.command(nil, "stile", strings.Fields(command)...))
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			m.t.Errorf("stile %s does not say %q:\n%s", command, phrase, output)
		}
	}
}

// wrapStile puts a script in stile's place. It gets the real one and its arguments.
func (m machine) wrapStile(script string) {
	m.t.Helper()
	m.must(os.Remove(m.bin() + "/stile"))
	m.must(os.WriteFile(m.bin()+"/stile", fmt.Appendf(nil, "#!/bin/sh\nset -- %s/stile \"$@\"\n%s\n", programs, script), 0o755))
}

var damages = map[string]func(file string, size int64) error{
	"garbage": func(file string, _ int64) error {
		return os.WriteFile(file, []byte(strings.Repeat("\xff?\n", 3000)), 0o600)
	},
	"truncated": func(file string, size int64) error { return os.Truncate(file, size*3/4) },
	"empty":     func(file string, _ int64) error { return os.Truncate(file, 0) },
	"folder":    func(file string, _ int64) error { _ = os.Remove(file); return os.Mkdir(file, 0o700) },
	"pipe":      func(file string, _ int64) error { _ = os.Remove(file); return syscall.Mkfifo(file, 0o600) },
}

func (m machine) damage(how, file string) {
	m.t.Helper()
	info, err := os.Stat(file)
	m.must(err)
	m.must(damages[how](file, info.Size()))
}

// eachDamage runs a test for each way in which a file can be spoilt.
func eachDamage(t *testing.T, test func(m machine, how string)) {
	t.Helper()
	for how := range damages {
		t.Run(how, func(t *testing.T) { test(inUse(t), how) })
	}
}

func (m machine) wantOnlyReads(cause string) {
	m.t.Helper()
	m.wantVerdict(manual, aRead, "allow", "")
	for _, call := range []string{aWrite, aDelete, unknownCode, aQuestion} {
		m.wantVerdict(manual, call, "deny", cause)
	}
}

func (m machine) wantNoRecords(cause, wayOut string) {
	m.t.Helper()
	m.wantOnlyReads(cause)
	m.says("check pwd", "allow")
	for _, command := range []string{"doctor", "status", "log", "approvals"} {
		m.says(command, cause, wayOut)
	}
}

func TestOnAFullDiskOnlyReadsRunAndUndoStillWorks(t *testing.T) {
	m := inUse(t)
	point := filepath.Base(m.stored("undo/points/*"))
	m.must(os.RemoveAll(m.state() + "/journal")) // its last block has room for a few more lines
	m.must(os.Remove(m.project + "/docs/plan.md"))
	// Each command gets a copy of the state on a small disk of its own.
	const fill = `cp -a ~/.local/state/stile "$XDG_STATE_HOME" && ! head -c 2M /dev/zero 2>/dev/null >"$XDG_STATE_HOME/filler" && exec "$@"`
	m.wrapStile(`export XDG_STATE_HOME=~/disk; exec bwrap --dev-bind / / --size 1048576 --tmpfs ~/disk ` + launch.Quote([]string{"sh", "-c", fill}) + ` sh "$@"`)

	m.says("undo restore "+point, "bring back", "docs/plan.md")
	m.wantFiles(true, "project/docs/plan.md")
	m.wantNoRecords("no space left", "free some space")
}

func TestWithAReadOnlyHomeOnlyReadsRun(t *testing.T) {
	m := inUse(t)
	chmod := func(mode string) { m.must(exec.Command("chmod", "-R", mode, m.home).Run()) }
	chmod("u-w")
	t.Cleanup(func() { chmod("u+w") })
	m.wantNoRecords("permission denied", "make it writable")
	m.says("undo restore "+filepath.Base(m.stored("undo/points/*")), "permission denied", "make it writable")

	chmod("u+w")
	m.wantVerdict(manual, aWrite, "allow", "")
}

func TestWithAMissingHomeOnlyReadsRun(t *testing.T) {
	m := inUse(t)
	m.must(os.Mkdir(m.home+"/locked", 0o500))
	m.wrapStile(`HOME=~/locked/gone exec "$@"`)
	m.wantNoRecords("permission denied", "XDG_STATE_HOME")
	m.says("doctor", "there is no folder", "set HOME")

	m.wrapStile(`unset HOME; exec "$@"`)
	m.wantVerdict(manual, aRead, "deny", "set HOME")
	m.says("doctor", "set HOME")
}

func TestADamagedStoreLeavesQuestionsToAPersonUntilItIsMovedAside(t *testing.T) {
	eachDamage(t, func(m machine, how string) {
		const wayOut = "damaged; move ~/.local/state/stile/store aside"
		file := m.stored("store/stile.db")
		m.damage(how, file)
		before, err := os.Stat(file)
		m.must(err)

		m.wantVerdict(manual, aWrite, "allow", "")
		m.wantVerdict(manual, unknownCode, "ask", "") // a remembered denial may be lost
		m.wantVerdict("dontAsk", aQuestion, "deny", wayOut)
		for _, command := range []string{"doctor", "status", "log", "approvals"} {
			m.says(command, wayOut)
		}
		if after, err := os.Stat(file); err != nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
			m.t.Errorf("the damaged store was changed: %v", err)
		}

		m.must(os.Rename(m.state()+"/store", m.state()+"/store.damaged"))
		m.says("log", "sandbox", aWrite)
		m.wantVerdict(manual, unknownCode, "allow", "confined")
	})
}

func TestDoctorFindsDamageDeepInTheStore(t *testing.T) {
	m := inUse(t)
	file := m.stored("store/stile.db")
	pages, err := os.ReadFile(file)
	m.must(err)
	copy(pages[len(pages)-4096:], strings.Repeat("?", 4096))
	m.must(os.WriteFile(file, pages, 0o600))
	m.says("doctor", "store is damaged")
}

func TestADamagedRecordOfAModeDoesNotLiftIt(t *testing.T) {
	for command, pattern := range map[string]string{"mode read-only --session s": "sessions/*/session.jsonl", "mode read-only": "workspaces/*.json"} {
		t.Run(command, func(t *testing.T) {
			eachDamage(t, func(m machine, how string) {
				m.says(command, "read-only")
				file := m.stored(pattern)
				m.damage(how, file)
				m.wantOnlyReads(file)
				m.says("doctor", file, "move it aside")
				m.says("status", file, "move it aside")
				m.must(os.Rename(file, file+".damaged"))
				m.wantVerdict(manual, aWrite, "allow", "")
			})
		})
	}
}

func TestADamagedTrustFileTrustsNothing(t *testing.T) {
	eachDamage(t, func(m machine, how string) {
		fixture.At(m.t, m.project).Put("paths.outside_write = 'allow'", ".stile.toml")
		m.stile("trust")
		m.wantVerdict(manual, aQuestion, "allow", "")
		m.damage(how, m.stored("trust/*"))
		m.wantVerdict(manual, aQuestion, "ask", "")
		m.says("doctor", "needs `stile trust`")
	})
}

func TestADamagedJournalCostsNoOtherEntry(t *testing.T) {
	eachDamage(t, func(m machine, how string) {
		m.damage(how, journal.Path(paths.System{State: m.state()}))
		switch how {
		case "folder", "pipe":
			m.says("doctor", "move it aside")
			m.wantOnlyReads("journal")
		default:
			m.wantVerdict(manual, aWrite, "allow", "")
			m.says("log", aWrite)
		}
		m.says("log", unknownCode)
	})
}

func TestDamagedUndoAndSandboxRecordsHoldNoCallUp(t *testing.T) {
	eachDamage(t, func(m machine, how string) {
		point := m.stored("undo/points/*")
		for _, file := range []string{point, m.stored("sandbox/proof2.json")} {
			m.damage(how, file)
		}
		m.says("undo", filepath.Base(point))
		m.says("doctor", filepath.Base(point))
		m.wantVerdict(manual, unknownCode, "allow", "confined")

		for _, name := range []string{"ledger", "recent/*", "lock"} {
			m.damage(how, m.stored("undo/"+name))
		}
		if how == "folder" || how == "pipe" {
			m.wantVerdict(manual, unknownCode, "ask", "move it aside")
		} else {
			m.wantVerdict(manual, unknownCode, "allow", "confined")
		}
	})
}

func TestWithoutGitNoFileCountsAsCommitted(t *testing.T) {
	const cause = "git is not on the PATH; install it"
	m := inUse(t)
	m.wantVerdict(manual, "rm LICENSE", "allow", "")
	m.wrapStile(`PATH=~/nothing exec "$@"`)
	m.wantVerdict(manual, aRead, "allow", "")
	m.wantVerdict(manual, aWrite, "allow", "")
	m.wantVerdict(manual, "rm LICENSE", "ask", cause)
	m.says("doctor", cause)
	m.says("workspace new try", cause)

	m.wantVerdict(manual, unknownCode, "allow", "confined")
	m.must(os.Remove(m.project + "/README.md"))
	m.undoLast(unknownCode)
	m.wantFiles(true, "project/README.md")
}

func TestAFileWhoseNameIsNotUTF8IsWeighedAndComesBack(t *testing.T) {
	const name = "caf\xe9.txt"
	m := inUse(t)
	fixture.At(t, m.project).Put("only copy", name)
	for _, command := range []string{"rm caf*", `rm $'caf\xe9.txt'`} {
		m.wantVerdict(manual, command, "ask", `(caf\xe9.txt)`)
		m.must(os.Remove(m.project + "/" + name))
		m.undoLast(command)
		m.wantFiles(true, "project/"+name)
	}
	if reply := m.rawHook(m.project, "rm "+name); !strings.Contains(reply, `"ask"`) || !strings.Contains(reply, "invalid UTF-8") {
		t.Errorf("a stray byte in the event gets %s", reply)
	}
}

func TestABranchWhoseNameIsNotUTF8IsWeighed(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.project).Git("branch", "-m", "spike", "id\xe9e")
	m.wantVerdict(manual, `git branch -D $'id\xe9e'`, "ask", "only copy")
	m.says("check id\xe9e", "not UTF-8")
}

func TestAWorkspaceWhosePathIsNotUTF8KeepsItsPinAndItsMode(t *testing.T) {
	m := newMachine(t)
	m.must(os.Rename(m.project, m.project+"\xe9"))
	m.project += "\xe9"
	want := func(dir, command, phrase string) {
		t.Helper()
		if reply := m.rawHook(dir, command); !strings.Contains(reply, phrase) {
			t.Errorf("%s in %q gets %s", command, dir, reply)
		}
	}
	want(m.project, aWrite, `"allow"`)
	want(strings.ToValidUTF8(m.project, "\ufffd"), aDelete, "rename it")
	m.stile("mode", "read-only")
	want(m.project, aWrite, `"deny"`)
	m.stile("workspace", "new", "trial")
	m.says("workspace list", "trial")
}

// rawHook puts its arguments in the event byte for byte.
func (m machine) rawHook(dir, command string) (reply string) {
	m.t.Helper()
	cmd := m.command(nil, "stile", "hook", "claude")
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","session_id":"raw","cwd":"` + dir + `","tool_name":"Bash","tool_input":{"command":"` + command + `"}}`)
	return m.succeeds(cmd)
}
