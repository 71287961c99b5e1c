package settle

import (
	"context"
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// Preview is how a call would fare on a machine with the full sandbox, before any grant, memory, judge or person.
type Preview struct {
	effect.Decision
	// InSandbox says that the call would run there, and Unasked that it would with no question.
	InSandbox, Unasked bool
	// Unconfined says that it has code which would run outside.
	Unconfined bool
}

// PreviewOf runs nothing, not even the sandbox's self-test, and records nothing.
func PreviewOf(ctx context.Context, r check.Report) Preview {
	p := Preview{Decision: r.Decision()}
	if r.Action == effect.Deny || r.Call.Op != effect.OpShell {
		return p
	}
	s := newSettlement(Input{Report: r, Caller: effect.Caller{Wrapper: launch.Wrapper{Binary: r.System.Binary, Command: r.Call.Command}}})
	s.supposesSandbox = true
	outcome, _ := s.enclose(ctx) // neither stage can fail
	if s.action < r.Action {
		p.Decision = s.decision(effect.Outcome{Action: s.action})
	}
	if s.action == effect.Deny {
		return p
	}
	if outcome == nil {
		outcome, _ = s.confine(ctx)
	}
	p.InSandbox, p.Unasked = s.sandbox != nil, outcome != nil
	p.Unconfined = !p.InSandbox && slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.RunsCode() })
	return p
}
