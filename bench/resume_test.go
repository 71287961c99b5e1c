//go:build unix

package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

const maxResumeMilliseconds = 100

// BenchmarkResume times a waiting hook from before its answer is stored until its
// process has ended. The call has a loss, so git is asked again on the way.
func BenchmarkResume(b *testing.B) {
	r := newRace(b)
	fixture.At(b, r.home).Put("ask.via = 'queue'", ".config/stile/config.toml")
	sys, err := paths.Current()
	must(b, err)
	st, err := sqlite.Open(b.Context(), sys)
	must(b, err)
	defer func() { must(b, st.Close()) }()
	leave, err := st.Attend(b.Context(), "benchmark")
	must(b, err)
	defer leave()

	random := rand.New(rand.NewPCG(1, 2))
	var times []time.Duration
	for b.Loop() {
		var reply strings.Builder
		hook := exec.CommandContext(b.Context(), r.scratch+"/stile", "hook", "claude")
		hook.Stdout, hook.Stdin = &reply, strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"session",`+
			`"cwd":%q,"tool_name":"Bash","tool_input":{"command":"git reset --hard"}}`, r.home+"/project"))
		must(b, hook.Start())
		var pending []string
		for tries := 0; len(pending) == 0; tries++ {
			time.Sleep(time.Duration(random.IntN(50_000)) * time.Microsecond) // so the answer comes at any point of the hook's polling
			pending, err = st.PendingIDs(b.Context())
			if err != nil || tries > 1000 {
				b.Fatalf("no request came: %v", err)
			}
		}
		start := time.Now()
		_, err = approval.Answer(b.Context(), st, pending[0], approval.Reply{Approve: true})
		must(b, err)
		must(b, hook.Wait())
		times = append(times, time.Since(start))
		if !strings.Contains(reply.String(), `"allow"`) {
			b.Fatalf("the reply is %s", &reply)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(times, 50), "p50-ms")
	b.ReportMetric(percentile(times, 99), "p99-ms")
	if tail := percentile(times, 99); tail > maxResumeMilliseconds {
		b.Errorf("the hook's p99 is %.1f ms; the target is %d", tail, maxResumeMilliseconds)
	}
}
