//go:build unix

// Package bench times whole hook processes against an empty Go program, in
// interleaved runs. A benchmark fails if it misses its target.
//
//	go test ./bench -bench . -benchtime 1000x
//	go test ./bench -bench Calls -benchtime 1x -calls FILE.jsonl
package bench

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	maxMedianRatio = 1.8
	maxTailRatio   = 10.0
	maxMegabytes   = 20.0
)

var callsFile = flag.String("calls", "", "a JSONL `file` of calls in the form of testdata/cases, to be judged and never run")

const gitStatus = `{"tool":"Bash","input":{"command":"git status"}}`

func BenchmarkGitStatus(b *testing.B) {
	b.Run("defaults", func(b *testing.B) { newRace(b).gitStatus() })
	b.Run("200 rules", func(b *testing.B) {
		r := newRace(b)
		fixture.At(b, r.home).Put(manyRules(), ".config/stile/config.toml")
		r.gitStatus()
	})
	b.Run("old session", func(b *testing.B) {
		r := newRace(b)
		r.lap("session", gitStatus)
		r.age()
		r.gitStatus()
	})
}

// age gives the one session 20,000 notes of files that it made, and the journal 200,000 lines.
func (r *race) age() {
	sys, err := paths.Current()
	must(r.b, err)
	s, err := session.Find(sys, "session")
	must(r.b, err)
	line, err := os.ReadFile(journal.Path(sys))
	must(r.b, err)
	for i := range 20_000 {
		must(r.b, os.WriteFile(fmt.Sprint(s.Folder(), "/made1-", i), nil, 0o600))
		must(r.b, textfile.Append(journal.Path(sys), bytes.Repeat(line, 10)))
	}
}

// BenchmarkLoad times an event that stile ignores, which is the least that any hook can take.
func BenchmarkLoad(b *testing.B) {
	r := newRace(b)
	must(b, os.WriteFile(r.scratch+"/event", []byte(`{"hook_event_name":"Stop"}`), 0o600))
	for b.Loop() {
		r.empty, r.hook = append(r.empty, r.time("empty")), append(r.hook, r.time("stile-hook", "claude"))
	}
	r.report(50, math.Inf(1))
}

func (r *race) gitStatus() {
	b := r.b
	// A child's peak includes this process's own, which only Linux can be told to forget.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	r.lap("session", gitStatus)
	peak := r.megabytes
	for b.Loop() {
		if verdict := r.lap("session", gitStatus); verdict != "allow" {
			b.Fatalf("git status got %q", verdict)
		}
	}
	r.report(50, maxMedianRatio)
	b.ReportMetric(peak, "peak-MB")
	if peak >= maxMegabytes {
		b.Errorf("the hook took %.1f MB, and must stay under %.0f", peak, maxMegabytes)
	}
}

// Each 200 calls are a session. The sandbox is off, since BenchmarkConfined times the calls that it takes.
func BenchmarkCalls(b *testing.B) {
	if *callsFile == "" {
		b.Skip("needs -calls")
	}
	calls, err := os.ReadFile(*callsFile)
	must(b, err)
	r := newRace(b)
	fixture.At(b, r.home).Put("sandbox.confine = 'off'", ".config/stile/config.toml")
	for b.Loop() {
		for call := range strings.Lines(strings.ReplaceAll(string(calls), "/home/dev", r.home)) {
			if strings.TrimSpace(call) != "" {
				r.lap(fmt.Sprint(len(r.hook)/200), call)
			}
		}
	}
	r.report(50, maxMedianRatio)
	r.report(99, maxTailRatio)
}

// A race runs the hook and the empty program by turns, in a made-up home.
type race struct {
	b             *testing.B
	scratch, home string
	hook, empty   []time.Duration
	megabytes     float64 // the peak of the last process
}

func newRace(b *testing.B) *race {
	b.Helper()
	r := &race{b: b, scratch: b.TempDir()}
	b.Setenv("CGO_ENABLED", "0") // as stile is meant to be built: loading libc costs half an empty program
	if output, err := exec.Command("go", "build", "-o", r.scratch, "../cmd/stile", "../cmd/stile-hook", "./testdata/empty").CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, output)
	}
	r.home = fixture.Home(b).Home
	b.Setenv("CLAUDE_PROJECT_DIR", r.home+"/project")
	return r
}

// lap times both programs on one call, and returns the hook's verdict.
func (r *race) lap(session, call string) string {
	cwd := cmp.Or(gjson.Get(call, "cwd").Str, r.home+"/project")
	event := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"tool_use_id":"1","cwd":%q,"tool_name":%s,"tool_input":%s}`,
		session, cwd, gjson.Get(call, "tool").Raw, gjson.Get(call, "input").Raw)
	must(r.b, os.WriteFile(r.scratch+"/event", []byte(event), 0o600))
	r.empty = append(r.empty, r.time("empty"))
	r.hook = append(r.hook, r.time("stile-hook", "claude"))
	reply, err := os.ReadFile(r.scratch + "/reply")
	must(r.b, err)
	if strings.Contains(string(reply), "[guard.error]") {
		r.b.Fatalf("%s was not judged: %s", call, reply)
	}
	return gjson.GetBytes(reply, "hookSpecificOutput.permissionDecision").Str
}

// time uses files, since pipes would add the same cost to both sides and flatter the ratio.
func (r *race) time(program string, args ...string) time.Duration {
	event, err := os.Open(r.scratch + "/event")
	must(r.b, err)
	reply, err := os.Create(r.scratch + "/reply")
	must(r.b, err)
	if !filepath.IsAbs(program) {
		program = filepath.Join(r.scratch, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = event, reply, os.Stderr
	start := time.Now()
	err = cmd.Run()
	took := time.Since(start)
	must(r.b, cmp.Or(err, event.Close(), reply.Close()))
	r.megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // counts bytes, not kilobytes
		r.megabytes /= 1024
	}
	return took
}

// report compares a percentile of the hook with the median of the empty program.
func (r *race) report(percent int, target float64) {
	hook, empty := percentile(r.hook, percent), percentile(r.empty, 50)
	r.b.ReportMetric(0, "ns/op")
	r.b.ReportMetric(empty, "empty-ms")
	r.b.ReportMetric(hook, fmt.Sprintf("hook-p%d-ms", percent))
	r.b.ReportMetric(hook/empty, fmt.Sprintf("p%d-ratio", percent))
	if hook/empty > target {
		r.b.Errorf("the hook's p%d is %.2f ms, %.2f times the empty program's %.2f ms; the target is %.1f", percent, hook, hook/empty, empty, target)
	}
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	slices.Sort(times)
	return times[(len(times)-1)*percent/100].Seconds() * 1000
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// manyRules is a configuration of 200 rules, of which a tenth each are of text, regex and tool.
func manyRules() string {
	var text strings.Builder
	for i := range 200 {
		matcher, action := fmt.Sprintf(`command = "tool%d deploy *"`, i), [...]string{"allow", "ask", "deny"}[i%3]
		switch i % 10 {
		case 0:
			matcher, action = fmt.Sprintf(`text = "--danger-%d"`, i), "deny"
		case 1:
			matcher, action = fmt.Sprintf(`regex = '^shred%d\b.*--(force|all)'`, i), "deny"
		case 2:
			matcher = fmt.Sprintf(`tool = "mcp__server%d__*"`, i)
		}
		fmt.Fprintf(&text, "[[rule]]\n%s\naction = %q\nreason = \"The team has agreed on rule %d.\"\n\n", matcher, action, i)
	}
	return text.String()
}
