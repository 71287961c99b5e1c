//go:build unix

package bench

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/testkit/fixture"
)

// maxGrowth is how much more a kilobyte may cost in a command ten times as long.
const maxGrowth = 2.5

// BenchmarkGrowth shows that time and memory grow linearly with a command's length.
//
//	go test ./bench -bench Growth
func BenchmarkGrowth(b *testing.B) {
	project := fixture.Home(b).Home + "/project"
	guard, err := stile.New()
	must(b, err)
	for _, shape := range []struct{ name, before, repeated, after string }{
		{"list", "", "echo step #; ls src; ", ""},
		{"chain", "", "test -d src/part# && ", "ls"},
		{"pipeline", "ls", " | grep -v word#", ""},
		{"arguments", "cat", " src/file#.go", ""},
		{"variables", "", "name#=value; ", "ls"},
		{"exports", "", "export NAME#=value; ", "ls"},
		{"functions", "", "step#() { ls; }; ", "step0"},
		{"writes", "", "echo text > out/file#.txt; ", ""},
		{"appends", "", "echo line # >> notes.txt; ", ""},
		{"moves", "", "mv old/file#.txt new/file#.txt; ", ""},
		{"deletes", "rm -f", " out/file#.txt", ""},
		{"word", "echo ", `"$HOME"'part#'`, ""},
		{"here-document", "cat > notes.txt <<E\n", "line # of $HOME\n", "E"},
	} {
		var earlier cost
		for _, kilobytes := range []int{1, 10, 100} {
			part := fixture.Part{Text: shape.repeated, Times: kilobytes << 10 / (len(shape.repeated) + 2)}
			call := stile.Call{Session: "a", Dir: project, Tool: "Bash", Op: stile.OpShell, Command: shape.before + part.String() + shape.after}
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, kilobytes), func(b *testing.B) {
				now := costPerKilobyte(b, guard, call)
				if earlier != (cost{}) && (now.microseconds > maxGrowth*earlier.microseconds || now.kilobytes > maxGrowth*earlier.kilobytes) {
					b.Errorf("a kilobyte costs %+v, up from %+v", now, earlier)
				}
				earlier = now
			})
		}
	}
}

type cost struct{ microseconds, kilobytes float64 }

func costPerKilobyte(b *testing.B, guard *stile.Guard, call stile.Call) cost {
	b.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := processorTime(b, syscall.RUSAGE_SELF)
	for b.Loop() {
		if d := guard.Check(b.Context(), call); d.Action != stile.Allow {
			b.Fatalf("got %s: %s", d.Action, d.Reason)
		}
	}
	busy := processorTime(b, syscall.RUSAGE_SELF) - start
	runtime.ReadMemStats(&after)
	judged := float64(b.N*len(call.Command)) / 1024
	c := cost{float64(busy.Microseconds()) / judged, float64(after.TotalAlloc-before.TotalAlloc) / 1024 / judged}
	b.ReportMetric(c.microseconds, "cpu-µs/KB")
	b.ReportMetric(c.kilobytes, "alloc-KB/KB")
	return c
}

// processorTime is steadier than the clock on a busy machine.
func processorTime(b *testing.B, who int) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	must(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
