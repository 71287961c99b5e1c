package doctor

import (
	"context"
	"fmt"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// TestRules checks, as text, the examples of the rules in force in dir and of the user's program
// files. A fault in either fails too, since it may hide an example.
func TestRules(ctx context.Context, sys paths.System, dir string) []Finding {
	env := analyze.Env{System: sys, Workspace: session.Discover(sys, dir)}
	cfg := config.Load(sys, env.Workspace)
	r := report{}
	if cfg.Broken != "" {
		r.add(Fail, "config", cfg.Broken)
	}
	for _, warning := range cfg.Warnings {
		r.add(Fail, "config", warning)
	}
	for _, rule := range cfg.All().Rules {
		for _, example := range rule.Examples {
			call := effect.Call{Dir: dir, Tool: "Bash", Op: effect.OpShell, Command: example}
			if rule.Tool != "" {
				call = effect.Call{Dir: dir, Tool: example}
			}
			if policy.Matches(rule, call, analyze.Call(call, env)) {
				r.add(OK, rule.Where, "matches: "+example)
			} else {
				r.add(Fail, rule.Where, "does not match: "+example)
			}
		}
	}
	r.programs(sys)
	// An example is about its program, so neither the user's rules nor the state of the disk has a say.
	defaults := check.Env{System: sys, Workspace: env.Workspace, Disk: check.AnyDisk}
	for _, example := range catalog.ExamplesIn(sys.Config + "/programs") {
		got := check.Evaluate(ctx, defaults, example.Call(dir)).Decision()
		if example.Holds(got) {
			r.add(OK, example.Where(), example.Want+": "+example.Command)
		} else {
			r.add(Fail, example.Where(), fmt.Sprintf("want %s, got %s by %s: %s", example.Want, got.Action, got.Rule, example.Command))
		}
	}
	return r
}

func (r *report) programs(sys paths.System) {
	for _, fault := range catalog.Check(sys.Config + "/programs") {
		r.add(Fail, "programs", fault.Error())
	}
}
