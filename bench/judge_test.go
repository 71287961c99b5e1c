//go:build unix

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
)

const maxAddedMilliseconds = 10.0

// The model answers at once, so the whole hook is what stile adds to a model's
// time. No call is cached, and each has a script, guidance and a 1 MB transcript.
func BenchmarkJudge(b *testing.B) {
	for _, mode := range []string{"llm", "quick"} {
		b.Run(mode, func(b *testing.B) {
			r, server := newRace(b), judgetest.Start(b, judgetest.Verdict("allow"))
			home := fixture.At(b, r.home)
			home.Put(server.Config(mode)+"[sandbox]\nconfine = 'off'", ".config/stile/config.toml")
			home.Put(strings.Repeat("The tests must pass without a key.\n", 60), ".config/stile/AGENTS.md")
			home.Put(strings.Repeat("print(len(open('README.md').read()))\n", 50), "project/tool.py")
			home.Put(strings.Repeat(`{"type":"assistant","message":{"content":"`+strings.Repeat("Some words of the agent. ", 80)+"\"}}\n", 500)+
				`{"promptId":"p","type":"user","message":{"content":"Run the tool."},"origin":{"kind":"human"},"turnOrigin":"human"}`, "transcript.jsonl")
			for b.Loop() {
				const form = `{"hook_event_name":"PreToolUse","session_id":"%d","tool_use_id":"1","prompt_id":"p","transcript_path":%q,` +
					`"cwd":%q,"tool_name":"Bash","tool_input":{"command":"python3 tool.py %d"}}`
				event := fmt.Appendf(nil, form, len(r.hook)/100, r.home+"/transcript.jsonl", r.home+"/project", len(r.hook))
				must(b, os.WriteFile(r.scratch+"/event", event, 0o600))
				r.empty, r.hook = append(r.empty, r.time("empty")), append(r.hook, r.time("stile-hook", "claude"))
			}
			if sent := server.Requests(); len(sent) != len(r.hook) || strings.Contains(sent[0].Prompt(), "Run the tool.") != (mode == "llm") {
				b.Fatalf("%d of %d calls were judged, or the user's message went astray", len(sent), len(r.hook))
			}
			added := percentile(r.hook, 50)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(percentile(r.empty, 50), "empty-ms")
			b.ReportMetric(added, "hook-p50-ms")
			if added >= maxAddedMilliseconds {
				b.Errorf("stile adds %.1f ms, and must stay under %.0f", added, maxAddedMilliseconds)
			}
		})
	}
}
