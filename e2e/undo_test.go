//go:build e2e

package e2e

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

// undoLast restores the newest point, which the command must have followed, and the audit must name.
func (m machine) undoLast(command string) {
	m.t.Helper()
	point := gjson.Get(m.stile("undo", "--json"), "0")
	if point.Get("command").Str != command {
		m.t.Fatalf("the newest point is %s", point)
	}
	id := point.Get("id").Str
	if log := m.stile("log", "--json"); !strings.Contains(log, `"undo":"`+id+`"`) {
		m.t.Errorf("the audit does not name %s:\n%s", id, log)
	}
	m.stile("undo", "restore", id)
}

func TestWhatAnUnknownScriptDeletedComesBack(t *testing.T) {
	const command, take = "python3 tidy.py", "/assets/raw/take1.wav"
	m := guarded(t)
	sound := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sound) // it never fails
	m.must(os.WriteFile(m.project+take, sound, 0o644))
	m.must(os.Chmod(m.project+take, 0o640))
	fixture.At(t, m.project).Put(`import os
for entry in os.scandir("assets/raw"):
    os.unlink(entry)
try:
    os.mkdir(os.readlink("docs-link") + "/new")
except OSError as error:
    print(error.strerror)`, "tidy.py")

	m.claude(manual, bash(command)).ran(0, "Read-only file system")
	m.wantFiles(false, "project"+take, "Documents/new")
	m.undoLast(command)
	restored, err := os.ReadFile(m.project + take)
	m.must(err)
	if info, err := os.Stat(m.project + take); err != nil || info.Mode() != 0o640 || string(restored) != string(sound) {
		t.Errorf("%d bytes came back, as %v, %v", len(restored), info, err)
	}
}

func TestWhatCannotBeSavedIsReadOnlyAndTheCallStillRuns(t *testing.T) {
	m := guarded(t)
	m.configure("[undo]\nmax_size = '1MB'")
	project := fixture.At(t, m.project)
	project.Put(strings.Repeat("x", 600<<10), "data/big.csv")
	project.Put("rows", "data/volume/table")
	m.must(os.Chmod(m.project+"/data/volume", 0))
	t.Cleanup(func() { m.must(os.Chmod(m.project+"/data/volume", 0o700)) })
	project.Put(`import os
open("data/made.txt", "w").write(str(os.path.getsize("data/big.csv")))
for change in (lambda: open("data/big.csv", "w"), lambda: os.rename("data/big.csv", "moved"), lambda: os.chmod("data/volume", 0o700)):
    try:
        change()
    except OSError:
        print("kept", end=" ")`, "test_data.py")

	r := m.claude(manual, bash("python3 test_data.py"), bash("rm data/made.txt"), bash("python3 -m unittest test_data; ls data"))
	r.ran(0, "kept kept kept")
	r.ran(1, "")
	r.ran(2, "kept kept kept")
	m.wantFiles(true, "project/data/big.csv", "project/data/made.txt")
}

func TestAnApprovedResetAndCleanAreUndone(t *testing.T) {
	const command = "git reset --hard && git clean -fd"
	m := guarded(t)
	describe := bash("git status --porcelain -uall && git diff && git diff --cached && cat notes/design-ideas.md docs/plan.md")
	before := m.claude(manual, bash("git add src/app.ts docs/plan.md"), describe).results[1]

	d := m.serve("2m")
	b := d.open()
	wait := d.startClaude(manual, bash(command), bash("git status"))
	b.awaitCards(command)
	b.click(".card .approve")
	wait().ran(1, "working tree clean")
	m.wantFiles(false, "project/notes", "project/docs/plan.md")

	m.undoLast(command)
	if after := m.claude(manual, describe).results[0]; after != before || before.failed {
		t.Errorf("before:\n%+v\nafter:\n%+v", before, after)
	}
}
