//go:build unix

package bench

import (
	"testing"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

const maxMicroseconds = 50

// BenchmarkDecide times typical calls in a warm process. The target is for analysing
// and deciding. The whole way adds the look at each guarded path, and 200 rules.
func BenchmarkDecide(b *testing.B) {
	sys := fixture.Home(b)
	dir := sys.Home + "/project"
	ws := session.Discover(sys, dir)
	ground, defaults := analyze.Env{System: sys, Workspace: ws}, config.Load(sys, ws)
	fixture.At(b, sys.Config).Put(manyRules(), "config.toml")
	long := config.Load(sys, ws)
	for _, call := range []effect.Call{
		{Tool: "status", Op: effect.OpShell, Command: "git status"},
		{Tool: "tests", Op: effect.OpShell, Command: "go test ./... 2>&1 | tail -20"},
		{Tool: "search", Op: effect.OpShell, Command: "grep -n main src/main.go"},
		{Tool: "read", Op: effect.OpRead, Path: dir + "/README.md"},
		{Tool: "edit", Op: effect.OpEdit, Path: dir + "/README.md"},
	} {
		call.Dir = dir
		decide := func(b *testing.B, found []effect.Effect, places policy.Places, cfg config.Config) { //nolint:thelper // which would be timed
			if d := policy.Decide(policy.Request{Call: call, Effects: found, Places: places, Config: cfg}); d.Action != effect.Allow {
				b.Fatal(d.Reason)
			}
		}
		b.Run(call.Tool, func(b *testing.B) {
			places := policy.Locate(sys, ws, defaults, analyze.Call(call, ground))
			for b.Loop() {
				decide(b, analyze.Call(call, ground), places, defaults)
			}
			if took := float64(b.Elapsed().Microseconds()) / float64(b.N); took >= maxMicroseconds {
				b.Errorf("it took %.0f µs, and the target is %d", took, maxMicroseconds)
			}
		})
		b.Run(call.Tool+"/whole", func(b *testing.B) {
			for b.Loop() {
				found := analyze.Call(call, ground)
				loss.Assess(b.Context(), found, loss.Env{System: sys, Workspace: ws})
				decide(b, found, policy.Locate(sys, ws, long, found), long)
			}
		})
	}
}
