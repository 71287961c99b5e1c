//go:build unix

package bench

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

const (
	maxExcessTime      = 2 * time.Second
	maxExcessMegabytes = 256.0
)

// BenchmarkLimits hands a hook each excessive call, as text.
//
//	go test ./bench -bench Limits -benchtime 1x
func BenchmarkLimits(b *testing.B) {
	r := newRace(b)
	for _, excess := range fixture.Excesses(b, r.home+"/project") {
		b.Run(excess.Name, func(b *testing.B) {
			command, err := json.Marshal(excess.Command())
			must(b, err)
			r.withinCaps(b, excess.Limit == "", "Bash", fixture.Part{Text: `{"command":` + string(command) + "}", Times: 1})
		})
	}
	for _, write := range []struct {
		megabytes int
		allowed   bool
	}{{10, true}, {31, true}, {100, false}} {
		b.Run(fmt.Sprintf("write of %d MB", write.megabytes), func(b *testing.B) {
			r.withinCaps(b, write.allowed, "Write", fixture.Part{Text: `{"file_path":"notes.txt","content":"`, Times: 1},
				fixture.Part{Text: `a line of text\n`, Times: write.megabytes << 16}, fixture.Part{Text: `"}`, Times: 1})
		})
	}
	for _, levels := range []int{9000, 10 << 20} {
		b.Run(fmt.Sprintf("JSON of %d levels", levels), func(b *testing.B) {
			r.withinCaps(b, false, "mcp__a__b", fixture.Part{Text: `{"a":`, Times: 1},
				fixture.Part{Text: "[", Times: levels}, fixture.Part{Text: "]", Times: levels}, fixture.Part{Text: "}", Times: 1})
		})
	}
	b.Run("unknown tool with 10 MB", func(b *testing.B) {
		r.withinCaps(b, false, "mcp__a__b", fixture.Part{Text: `{"rows":[`, Times: 1}, fixture.Part{Text: `{"id":"value"},`, Times: 700_000}, fixture.Part{Text: "0]}", Times: 1})
	})
}

func (r *race) withinCaps(b *testing.B, allowed bool, tool string, input ...fixture.Part) {
	b.Helper()
	r.b = b
	r.writeEvent(tool, input)
	for b.Loop() {
		before := processorTime(b, syscall.RUSAGE_CHILDREN)
		took := r.time("stile-hook", "claude")
		busy := processorTime(b, syscall.RUSAGE_CHILDREN) - before
		b.ReportMetric(busy.Seconds(), "cpu-s")
		reply, err := os.ReadFile(r.scratch + "/reply")
		must(b, err)
		b.ReportMetric(r.megabytes, "peak-MB")
		if took > maxExcessTime || r.megabytes > maxExcessMegabytes {
			b.Errorf("it took %v (%v on a processor) and %.0f MB; the caps are %v and %.0f MB", took, busy, r.megabytes, maxExcessTime, maxExcessMegabytes)
		}
		if verdict := gjson.GetBytes(reply, "hookSpecificOutput.permissionDecision").Str; verdict == "" || (verdict == "allow") != allowed {
			b.Errorf("the reply is %.400s", reply)
		}
	}
}

// writeEvent never holds the whole event, since a child's peak includes its parent's.
func (r *race) writeEvent(tool string, input []fixture.Part) {
	file, err := os.Create(r.scratch + "/event")
	must(r.b, err)
	event := bufio.NewWriter(file)
	fmt.Fprintf(event, `{"hook_event_name":"PreToolUse","session_id":"a","tool_use_id":"1","cwd":%q,"tool_name":%q,"tool_input":`, r.home+"/project", tool)
	for _, part := range input {
		for range part.Times {
			fmt.Fprint(event, part.Text)
		}
	}
	fmt.Fprint(event, "}")
	must(r.b, cmp.Or(event.Flush(), file.Close()))
}
