//go:build unix

package bench

import (
	"testing"

	"github.com/stile/stile/internal/analyze"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/fixture"
	"github.com/stile/stile/internal/policy"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/stakes"
)

const maxMicroseconds = 50

// BenchmarkDecide times the way from a call to its decision in a warm process, with
// every look at the disk that it takes. The session and 200 rules are already read.
func BenchmarkDecide(b *testing.B) {
	sys := fixture.Home(b)
	fixture.At(b, sys.Config).Put(manyRules(), "config.toml")
	dir := sys.Home + "/project"
	ws := session.Discover(sys, dir)
	cfg := config.Load(sys, ws)
	for name, call := range map[string]effect.Call{
		"git status": {Op: effect.OpShell, Command: "git status"},
		"tests":      {Op: effect.OpShell, Command: "go test ./... 2>&1 | tail -20"},
		"search":     {Op: effect.OpShell, Command: "grep -n main src/main.go | head"},
		"read":       {Op: effect.OpRead, Path: dir + "/README.md"},
		"edit":       {Op: effect.OpEdit, Path: dir + "/README.md"},
	} {
		b.Run(name, func(b *testing.B) {
			call.Dir = dir
			for b.Loop() {
				found := analyze.Call(call, analyze.Ground{System: sys, Workspace: ws})
				stakes.Assess(b.Context(), found, stakes.Ground{System: sys, Workspace: ws})
				if d := policy.Decide(policy.Request{Call: call, Effects: found, Places: policy.Locate(sys, ws, cfg, found), Config: cfg}); d.Action != effect.Allow {
					b.Fatal(d.Reason)
				}
			}
			if took := float64(b.Elapsed().Microseconds()) / float64(b.N); took >= maxMicroseconds {
				b.Errorf("it took %.0f µs, and the target is %d", took, maxMicroseconds)
			}
		})
	}
}
