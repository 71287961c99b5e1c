package audit

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	writers, callsEach = 12, 100
	folders, kills     = 3, 10
	roleVariable       = "AUDIT_TEST_ROLE"
)

// filler makes a line longer than a page, and than a pipe's atomic write.
var filler = strings.Repeat("x", journal.MaxText)

// The test runs itself as each writer and each folder.
func TestKilledFoldersLoseAndDoubleNothing(t *testing.T) {
	if role := os.Getenv(roleVariable); role != "" {
		play(t, role)
		return
	}
	sys := fixture.Empty(t)
	var running sync.WaitGroup
	for i := range writers {
		running.Go(func() {
			if output, err := actor(t, fmt.Sprint(i)).CombinedOutput(); err != nil {
				t.Errorf("a writer failed: %v\n%s", err, output)
			}
		})
	}
	for i := range folders {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		running.Go(func() {
			for range kills {
				if err := foldAndKill(t, time.Duration(random.IntN(60_000))*time.Microsecond); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()

	st := open(t, sys)
	// On a busy machine each may have died before its first commit, which would prove little.
	for life := 100 * time.Millisecond; len(stored(t, st)) == 0; life *= 2 {
		if life > time.Minute {
			t.Fatal("the killed processes folded nothing")
		}
		must(t, foldAndKill(t, life))
	}
	must(t, Fold(t.Context(), sys, st))
	entries, whole := stored(t, st), map[string]bool{}
	for _, e := range entries {
		if m := e.Metadata; m.Subject == filler && e.Result == store.ResultSuccess {
			whole[m.Session+"/"+m.Call] = true
		}
	}
	_, tallied, err := st.Entries(t.Context(), store.Filter{Result: store.ResultSuccess, Limit: 1})
	if want := writers * callsEach; len(whole) != want || len(entries) != want || tallied != want || err != nil {
		t.Errorf("%d whole entries among %d, and %d tallied, %v; want %d", len(whole), len(entries), tallied, err, want)
	}
}

func actor(t *testing.T, role string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

func foldAndKill(t *testing.T, after time.Duration) error {
	t.Helper()
	cmd := actor(t, "folder")
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	lines := bufio.NewReader(output)
	_, _ = lines.ReadString('\n') // it says when it starts to fold
	time.Sleep(after)
	_ = cmd.Process.Kill() // its state tells whether that worked
	said, _ := lines.ReadString(0)
	if err := cmd.Wait(); cmd.ProcessState.Exited() {
		return fmt.Errorf("a folder ended by itself: %w\n%s", err, said)
	}
	return nil
}

func play(t *testing.T, role string) {
	t.Helper()
	sys, err := paths.Current()
	must(t, err)
	if role == "folder" {
		st := open(t, sys)
		fmt.Println("folding")
		for {
			must(t, Fold(t.Context(), sys, st))
		}
	}
	for i := range callsEach {
		call := effect.Call{Session: role, ID: fmt.Sprint(i), Op: effect.OpShell, Command: filler}
		must(t, journal.Append(sys, call, effect.Decision{Action: effect.Allow}, ""))
		time.Sleep(5 * time.Millisecond)
		must(t, journal.AppendResult(sys, call, true))
	}
}
