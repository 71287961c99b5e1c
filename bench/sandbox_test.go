//go:build unix

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	maxConfinedMillis = 30.0
	maxUndoableMillis = 100.0
)

// Each lap edits a file, judges unknown code, which saves an undo point, and runs `true` confined.
func BenchmarkConfined(b *testing.B) {
	r := newRace(b)
	project := fixture.At(b, r.home+"/project")
	for i := range 10_000 {
		project.Put(fmt.Sprint(i), fmt.Sprintf("packages/p%d/d%d/f%d.go", i/500, i/20, i))
	}
	project.Git("add", "packages")
	project.Git("commit", "--quiet", "-m", "Grow")
	time.Sleep(time.Second) // git reads again each file that is as new as its index
	project.Git("status")

	var confined, undoable []time.Duration
	for b.Loop() {
		project.Put(fmt.Sprint("// edit ", len(confined)), "src/main.go")
		r.lap("session", `{"tool":"Bash","input":{"command":"frobnicate"}}`)
		reply, err := os.ReadFile(r.scratch + "/reply")
		must(b, err)
		if !gjson.GetBytes(reply, "hookSpecificOutput.updatedInput").Exists() {
			b.Fatalf("the call was not confined: %s", reply)
		}
		run := r.time("stile", "run", "--session=session", "--cwd", r.home+"/project", "--", "true")
		confined, undoable = append(confined, run), append(undoable, run+r.hook[len(r.hook)-1])
	}
	b.ReportMetric(0, "ns/op")
	holdMedian(b, "confined-ms", confined, maxConfinedMillis)
	holdMedian(b, "with-undo-ms", undoable, maxUndoableMillis)
}

func holdMedian(b *testing.B, unit string, times []time.Duration, target float64) {
	b.Helper()
	median := percentile(times, 50)
	b.ReportMetric(median, unit)
	if median >= target {
		b.Errorf("the median is %.1f %s; the target is under %.0f", median, unit, target)
	}
}
