package stile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/check/analyze"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// ruleTimeout is how long the rules may take over one call.
const ruleTimeout = 15 * time.Second

// A ruling is what the rules make of a call, with all that they went by.
type ruling struct {
	call     Call
	session  *session.Session
	mode     effect.Mode
	config   config.Config
	findings []Effect // as analysis and the stakes left them
	stake    loss.Stake
	decision Decision
	unkept   error // why the session could not be read or pinned
}

func (r ruling) finds(rule effect.Rule) bool {
	return slices.ContainsFunc(r.findings, func(e Effect) bool { return e.Rule == rule })
}

// A sessionSource is [session.Open] or [session.Peek].
type sessionSource func(sys paths.System, id, dir string) (*session.Session, error)

// rule turns a panic, or a disk that never answers, into a refusal.
func (g *Guard) rule(ctx context.Context, call Call, source sessionSource) ruling {
	if err := g.admit(call); err != nil {
		return ruling{decision: effect.Refusal(err)}
	}
	rulings := make(chan ruling, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				rulings <- ruling{decision: effect.Refusal(fmt.Errorf("internal error: %v", fault))}
			}
		}()
		rulings <- g.applyRules(ctx, call, source)
	}()
	select {
	case r := <-rulings:
		return r
	case <-time.After(ruleTimeout):
		return ruling{decision: effect.Refusal(errors.New("it took too long"))}
	}
}

func (g *Guard) applyRules(ctx context.Context, call Call, source sessionSource) ruling {
	s, unopened := source(g.sys, call.Session, call.Dir)
	mode, unread := s.Mode()
	cfg := s.Config()
	unknown, held := cfg.Team.Holds(effect.UnknownCode)
	ground := analyze.Ground{System: g.sys, Workspace: s.Workspace, OnlyBuiltIn: held && !unknown.Runs()}
	findings := analyze.Call(call, ground)
	if call.Op == "" && call.Command != "" {
		// The tool stays unknown, since it may run the command anywhere, but a hazard in it counts.
		asShell := call
		asShell.Op = OpShell
		findings = append(findings, analyze.Call(asShell, ground)...)
	}
	stake := loss.Assess(ctx, findings, loss.Ground{System: g.sys, Workspace: s.Workspace, Made: g.made(s, cfg)})
	request := policy.Request{Call: call, Effects: findings, Places: policy.Locate(g.sys, s.Workspace, cfg, findings), Config: cfg, Mode: mode}
	decision := policy.Decide(request)
	if choices := s.Choices(); choices[config.Outside] == config.OutsideAllow && slices.ContainsFunc(decision.Effects, moreThanOutside) {
		delete(choices, config.Outside)
		request.Config = choices.Load(g.sys, s.Workspace)
		decision = policy.Decide(request)
	}
	return ruling{call, s, mode, request.Config, findings, stake, decision, cmp.Or(unopened, unread)}
}

// moreThanOutside reports whether the outside rule also stands for work that may
// be lost. A session that allows outside paths has not allowed that.
func moreThanOutside(e Effect) bool {
	return e.Rule == effect.OutsideWrite && (e.Loss != nil || e.Kind == effect.Delete && e.Tree != nil)
}
