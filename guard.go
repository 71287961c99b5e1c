package stile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stile/stile/internal/analyze"
	"github.com/stile/stile/internal/audit"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/policy"
	"github.com/stile/stile/internal/session"
	"github.com/stile/stile/internal/stakes"
)

// Guard judges calls for the user who runs this process. It reads the
// configuration at each call, and is safe for concurrent use. The zero value refuses.
type Guard struct {
	sys paths.System
}

var errZeroGuard = errors.New("the guard was not made by New")

// New returns a guard. It fails if the user's home folder is not known.
func New() (*Guard, error) {
	sys, err := paths.Host()
	if err != nil {
		return nil, err
	}
	return &Guard{sys}, nil
}

// Check says how a call would be decided, and changes nothing.
func (g *Guard) Check(ctx context.Context, call Call) Decision {
	if *g == (Guard{}) {
		return effect.Refusal(errZeroGuard)
	}
	return g.refusingFaults(call, func() Decision {
		s, unread := session.Peek(g.sys, call.Session, call.Dir)
		mode, err := s.Mode()
		return onlyReadsAfter(cmp.Or(unread, err), g.decide(ctx, call, s, mode))
	})
}

// Judge decides a call that is about to run, and records the decision. The first
// call of a session pins its workspace. If the session cannot be kept or the
// decision recorded, only reads still run.
func (g *Guard) Judge(ctx context.Context, call Call) Decision {
	if *g == (Guard{}) {
		return effect.Refusal(errZeroGuard)
	}
	var mode effect.Mode
	var unkept error
	decision := g.refusingFaults(call, func() Decision {
		s, unopened := session.Open(g.sys, call.Session, call.Dir)
		mode, unkept = s.Mode()
		decision := g.decide(ctx, call, s, mode)
		if unkept = cmp.Or(unopened, unkept); unkept == nil && decision.Action != Deny {
			unkept = s.Expect(call.ID, decision.Effects)
		}
		return onlyReadsAfter(unkept, decision)
	})
	if err := audit.Append(g.sys, call, decision, mode); unkept == nil {
		decision = onlyReadsAfter(err, decision)
	}
	return decision
}

// Ran reports that a judged call has run, whether or not it succeeded. Only its
// Session and ID are read. From then on, removing a file that it made is clean-up.
func (g *Guard) Ran(call Call) error {
	return session.Ran(g.sys, call.Session, call.ID)
}

func (g *Guard) decide(ctx context.Context, call Call, s *session.Session, mode effect.Mode) Decision {
	ground := analyze.Ground{System: g.sys, Workspace: s.Workspace}
	effects := analyze.Call(call, ground)
	if call.Op == "" && call.Command != "" {
		// The tool stays unknown, since it may run the command anywhere, but a hazard in it counts.
		asShell := call
		asShell.Op = OpShell
		effects = append(effects, analyze.Call(asShell, ground)...)
	}
	stakes.Assess(ctx, effects, stakes.Ground{System: g.sys, Workspace: s.Workspace, Made: s.Made})
	cfg := config.Load(g.sys, s.Workspace)
	places := policy.Locate(g.sys, s.Workspace, cfg, effects)
	return policy.Decide(policy.Request{Call: call, Effects: effects, Places: places, Config: cfg, Mode: mode})
}

func (g *Guard) refusingFaults(call Call, judge func() Decision) (decision Decision) {
	if !g.sys.IsAbs(call.Dir) {
		return effect.Refusal(fmt.Errorf("its directory %q is not an absolute path", call.Dir))
	}
	defer func() {
		if fault := recover(); fault != nil {
			decision = effect.Refusal(fmt.Errorf("internal error: %v", fault))
		}
	}()
	return judge()
}

// onlyReadsAfter refuses all but a read once the guard's state has failed it.
func onlyReadsAfter(err error, decision Decision) Decision {
	if err == nil {
		return decision
	}
	err = fmt.Errorf("its records cannot be kept, so only reads run (%w)", err)
	decision.Warnings = append(decision.Warnings, err.Error())
	if decision.Action == Deny || OnlyReads(decision) {
		return decision
	}
	refusal := effect.Refusal(err)
	refusal.Warnings = decision.Warnings
	return refusal
}

// OnlyReads reports whether the decided call is known to change nothing.
func OnlyReads(decision Decision) bool {
	for i := range decision.Effects {
		if !reads(&decision.Effects[i]) {
			return false
		}
	}
	return decision.Rule != effect.GuardError
}

func reads(e *Effect) bool {
	switch e.Kind {
	case effect.List, effect.Read:
		return true
	case effect.Write:
		return paths.System{}.IsStream(e.Path)
	case effect.Run, effect.Fetch:
		return e.Rule == effect.RunKnown || e.Rule == effect.NetFetch || e.Rule == effect.RemoteRead
	}
	return false
}
