package audit

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/fixture"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/textfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(command string) effect.Call { return effect.Call{Op: effect.OpShell, Command: command} }

func TestAnEntryReadsBack(t *testing.T) {
	sys := fixture.Empty(t)
	const command = "echo \"é\"\n\x1b[2J {\"v\":1}"
	call := effect.Call{Host: "claude", Session: "s", ID: "c", Dir: "/w", Tool: "Bash", Op: effect.OpShell, Command: command}
	must(t, Append(sys, call, effect.Decision{Action: effect.Ask, Risk: effect.High, Rule: effect.RunSudo, Reason: "why"}, effect.Normal))

	entries, unread, err := Last(sys, 0)
	if len(entries) != 1 || unread != 0 || err != nil {
		t.Fatalf("got %v, %d unread, %v", entries, unread, err)
	}
	got := entries[0]
	want := Entry{1, got.Time, "claude", "s", "c", "/w", "Bash", command, effect.Ask, effect.High, effect.RunSudo, "why", effect.Normal}
	if got != want || time.Since(got.Time).Abs() > time.Hour {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	info, err := os.Stat(Path(sys))
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the journal's mode is %v", info.Mode())
	}
}

func TestNoSecretOrContentIsKept(t *testing.T) {
	sys := fixture.Empty(t)
	const secret = "Zq7Zq7Zq7Zq7"
	for _, call := range []effect.Call{
		shell("API_TOKEN=" + secret + " make"),
		shell(strings.Repeat(" ", maxText-20) + "https://me:" + secret + "@example.com"), // cut before the @
		{Op: effect.OpFetch, URL: "https://example.com/?token=" + secret},
		{Op: effect.OpWrite, Path: "/w/a", Input: []byte(`{"content":"` + secret + `"}`)},
		{Tool: "mcp__db__connect", Input: []byte(`{"password":"` + secret + `"}`)},
	} {
		must(t, Append(sys, call, effect.Decision{Reason: "`tool --password=" + secret + "` would"}, ""))
	}
	journal, err := os.ReadFile(Path(sys))
	must(t, err)
	if strings.Contains(string(journal), "Zq7") {
		t.Errorf("the journal holds a secret:\n%s", journal)
	}
}

func TestLastCountsWhatItCannotRead(t *testing.T) {
	sys := fixture.Empty(t)
	must(t, Append(sys, shell("too old"), effect.Decision{}, ""))
	must(t, textfile.Append(Path(sys), []byte(`{"v":2,"action":"allow"}`+"\n"+`{"v":1,"time":"20`)))
	must(t, Append(sys, shell("after a torn line"), effect.Decision{}, ""))
	entries, unread, err := Last(sys, 2)
	if len(entries) != 1 || entries[0].Subject != "after a torn line" || unread != 2 || err != nil {
		t.Errorf("got %+v, %d unread, %v", entries, unread, err)
	}
}

const (
	writers, linesEach = 12, 100
	writerVariable     = "AUDIT_TEST_WRITER"
)

// The test runs itself as each writer. Its lines are longer than a page and than a pipe's atomic write.
func TestManyProcessesLoseAndTearNoLine(t *testing.T) {
	filler := strings.Repeat("x", maxText)
	if writer := os.Getenv(writerVariable); writer != "" {
		sys, err := paths.Host()
		must(t, err)
		_, err = io.ReadAll(os.Stdin) // ends when all have started
		must(t, err)
		for i := range linesEach {
			call := effect.Call{Session: writer, ID: fmt.Sprint(i), Op: effect.OpShell, Command: filler}
			must(t, Append(sys, call, effect.Decision{Reason: filler}, ""))
		}
		return
	}

	sys := fixture.Empty(t)
	gate, opener, err := os.Pipe()
	must(t, err)
	var running []*exec.Cmd
	for i := range writers {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdin = append(os.Environ(), fmt.Sprint(writerVariable, "=", i)), gate
		must(t, cmd.Start())
		running = append(running, cmd)
	}
	must(t, opener.Close())
	for _, cmd := range running {
		must(t, cmd.Wait())
	}

	entries, unread, err := Last(sys, 0)
	must(t, err)
	whole := map[string]bool{}
	for _, entry := range entries {
		if entry.Subject == filler && entry.Reason == filler {
			whole[entry.Session+"/"+entry.Call] = true
		}
	}
	if len(whole) != writers*linesEach || len(entries) != len(whole) || unread != 0 {
		t.Errorf("%d whole lines among %d, and %d damaged; want %d", len(whole), len(entries), unread, writers*linesEach)
	}
}
