//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

// Each lap edits a file, judges unknown code, which saves an undo point, and runs `true` confined.
// That is set against the least that any such guard must do: start bubblewrap, and ask git what has changed.
func BenchmarkConfined(b *testing.B) {
	r := newRace(b)
	dir := r.home + "/project"
	project := fixture.At(b, dir)
	for i := range 10_000 {
		project.Put(fmt.Sprint(i), fmt.Sprintf("packages/p%d/d%d/f%d.go", i/500, i/20, i))
	}
	for i := range 50_000 {
		project.Put(fmt.Sprint(i), fmt.Sprintf("node_modules/m%d/d%d/f%d.js", i/100, i/20, i))
	}
	project.Git("add", "packages")
	project.Git("commit", "--quiet", "-m", "Grow")
	time.Sleep(time.Second) // git reads again each file that is as new as its index
	project.Git("status")

	var whole, least []time.Duration
	for b.Loop() {
		project.Put(fmt.Sprint("// edit ", len(whole)), "src/main.go")
		r.lap("session", `{"tool":"Bash","input":{"command":"frobnicate"}}`)
		reply, err := os.ReadFile(r.scratch + "/reply")
		must(b, err)
		if !gjson.GetBytes(reply, "hookSpecificOutput.updatedInput").Exists() {
			b.Fatalf("the call was not confined: %s", reply)
		}
		whole = append(whole, r.hook[len(r.hook)-1]+r.time("stile", "run", "--session=session", "--cwd", dir, "--", "true"))
		least = append(least, r.time(installed(b, "git"), "-C", dir, "status", "--ignored")+
			r.time(installed(b, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", dir, dir, "true"))
	}
	b.ReportMetric(percentile(r.hook, 50), "hook-ms")
	holdRatio(b, whole, least, 1.5)
}

// The tests are this module's own, with their build cached and their results not.
func BenchmarkWarmTests(b *testing.B) {
	tool := installed(b, "go")
	cache, err := exec.Command(tool, "env", "GOCACHE", "GOMODCACHE").Output()
	must(b, err)
	r := newRace(b)
	for i, name := range []string{"GOCACHE", "GOMODCACHE"} {
		b.Setenv(name, strings.Fields(string(cache))[i])
	}
	must(b, os.WriteFile(r.scratch+"/event", nil, 0o600))
	tests := []string{"test", "-count=1", "../internal/config", "../internal/sys/secret"}
	var confined, bare []time.Duration
	for b.Loop() {
		bare = append(bare, r.time(tool, tests...))
		confined = append(confined, r.time("stile", append([]string{"run", "--registries", "--", tool}, tests...)...))
	}
	holdRatio(b, confined, bare, 1.1)
}

func installed(b *testing.B, program string) string {
	b.Helper()
	file, err := exec.LookPath(program)
	must(b, err)
	return file
}

func holdRatio(b *testing.B, times, baseline []time.Duration, target float64) {
	b.Helper()
	median, base := percentile(times, 50), percentile(baseline, 50)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median, "confined-ms")
	b.ReportMetric(base, "bare-ms")
	b.ReportMetric(median/base, "ratio")
	if median/base > target {
		b.Errorf("the median is %.1f ms, %.2f times the bare %.1f ms; the target is %.1f", median, median/base, base, target)
	}
}
