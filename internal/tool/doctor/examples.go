package doctor

import (
	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// TestRules checks, as text, that each of the rules in force in dir matches its
// examples. A fault in the configuration fails too, since it may hide a rule.
func TestRules(sys paths.System, dir string) []Finding {
	ground := analyze.Env{System: sys, Workspace: session.Discover(sys, dir)}
	cfg := config.Load(sys, ground.Workspace)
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
			if policy.Matches(rule, call, analyze.Call(call, ground)) {
				r.add(OK, rule.Where, "matches: "+example)
			} else {
				r.add(Fail, rule.Where, "does not match: "+example)
			}
		}
	}
	return r
}
