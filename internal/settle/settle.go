// Package settle takes a report to a decision, through an ordered list of stages.
// The packages below it are the means: the queue, the sandbox, the judges and undo.
package settle

import (
	"context"
	"errors"
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
)

// A stage gives the call's outcome, or passes with nil. An error refuses the call.
type stage func(*settlement, context.Context) (*effect.Outcome, error)

// stages settle a call on this machine. What none of them settles is a question for the caller.
var stages = []stage{
	(*settlement).pinServices,    // a new project's ports are noted
	(*settlement).resumePlan,     // a plan that was approved meanwhile lifts plan mode
	(*settlement).refuseDenied,   // nobody can lift a denial
	(*settlement).submitPlan,     // a plan goes straight to a person
	(*settlement).enclose,        // code gets a sandbox, or else needs an answer
	(*settlement).snapshot,       // what the call could destroy is saved
	(*settlement).runAllowed,     // what the rules allow runs
	(*settlement).recall,         // a grant or a remembered answer
	(*settlement).ownServers,     // requests to the session's own servers
	(*settlement).confine,        // the sandbox
	(*settlement).leaveToMasking, // a search whose output will be masked
	(*settlement).holdSignals,    // a signal that can reach only the session's own jobs
	(*settlement).askJudge,       // a model
	(*settlement).askPerson,      // the team's server, the caller's dialog or the queue
}

// Input is a call to settle.
type Input struct {
	Report  check.Report
	Caller  effect.Caller
	Session *session.Session
	// Reevaluate makes the report anew, with the folders of path grants in the workspace.
	Reevaluate func(granted []string) check.Report
	// OpenTeam connects to the team's server, whose inbox is at page. If impatient, it does not wait out an outage.
	OpenTeam func(impatient bool) (team Team, page string, err error)
}

// Team is a team's server, which has requests and memories of its own.
type Team interface {
	approval.Requests
	approval.Memories
	Close()
}

// settlement is a call on its way through the stages. They read the report, and add to the rest.
type settlement struct {
	Input
	// verdicts start as the report's. A stage may allow one, or raise another.
	verdicts []effect.Verdict
	action   effect.Action
	risk     effect.Risk
	reason   effect.Reason
	// personOnly says that neither the sandbox nor a judge may settle the call any more.
	personOnly bool

	// sandbox is where the call runs, whoever allows it. If it suffices, unknown code needs no other leave.
	sandbox         *sandbox.Spec
	sandboxSuffices bool
	// supposesSandbox takes this machine for one with the full sandbox, and does not test it.
	supposesSandbox bool

	grants    []effect.Grant // those that have been used
	inForce   []effect.Grant
	saved     undo.Saved
	saveErr   error
	judgments []effect.Judgment
	warnings  []string
	db        *store.Store // opened by the first stage that needs it
}

// Run settles a call. Its context bounds only the wait for a person or a judge.
func Run(ctx context.Context, in Input) (effect.Decision, error) { return run(ctx, in, stages) }

func newSettlement(in Input) *settlement {
	r := in.Report
	return &settlement{
		Input: in, verdicts: slices.Clone(r.Verdicts), action: r.Action, risk: r.Risk, reason: r.Reason,
		warnings: slices.Clone(r.Config.Warnings),
	}
}

func run(ctx context.Context, in Input, stages []stage) (effect.Decision, error) {
	s := newSettlement(in)
	defer s.closeStore()
	for _, stage := range stages {
		outcome, err := stage(s, ctx)
		if wider, ok := errors.AsType[*widerWorkspaceError](err); ok {
			in.Report = in.Reevaluate(wider.granted)
			return run(ctx, in, stages)
		}
		if err != nil {
			return effect.Decision{}, err
		}
		if outcome != nil {
			return s.inSandbox(ctx, s.decision(*outcome))
		}
	}
	return s.inSandbox(ctx, s.leaveToCaller())
}

// inSandbox gives a decision the command that must run in place of the call's own.
func (s *settlement) inSandbox(ctx context.Context, d effect.Decision) (_ effect.Decision, err error) {
	if d.Action != effect.Deny {
		s.guardIDs(ctx)
		d.Command, err = s.confinedCommand()
		d.Confined = d.Command != ""
	}
	return d, err
}

// byRules is the outcome that leaves the call as it stands.
func (s *settlement) byRules() *effect.Outcome { return &effect.Outcome{Action: s.action} }

func (s *settlement) refuseDenied(context.Context) (*effect.Outcome, error) {
	if s.action == effect.Deny {
		return s.byRules(), nil
	}
	return nil, nil
}

// may reports whether the call is open, and the settler may settle all that keeps it so.
func (s *settlement) may(settler effect.Settlers) bool {
	barred := func(v effect.Verdict) bool { return !v.Action.Runs() && v.Settlers&settler == 0 }
	return s.action.Asks() && !s.personOnly && !slices.ContainsFunc(s.verdicts, barred)
}

// overrule stops the call for a reason that the rules could not see.
func (s *settlement) overrule(action effect.Action, rule effect.Rule, note effect.Note) {
	s.action, s.risk, s.reason.Rule = action, action.Risk(), rule
	s.note(note)
}

// raise is overrule for a question, which gets a verdict so that an answer to it can be remembered.
func (s *settlement) raise(action effect.Action, e effect.Effect, note effect.Note) {
	s.overrule(action, e.Rule, note)
	s.verdicts = append(s.verdicts, effect.Verdict{Effect: e, Action: action, Rule: e.Rule, Settlers: effect.Memory | effect.Person})
}

func (s *settlement) note(note effect.Note) {
	if note.Kind != 0 {
		s.reason.Notes = append(s.reason.Notes, note)
	}
}

func (s *settlement) warn(what string, err error) {
	s.warnings = append(s.warnings, what+": "+err.Error())
}

// question is the decision so far, as a judge or a person gets it.
func (s *settlement) question() effect.Decision {
	action := s.action
	if action == effect.Review && !s.may(effect.Judge) {
		action = effect.Ask
	}
	d := s.decision(effect.Outcome{Action: action})
	d.Offer, _ = s.offer()
	d.Question = s.reason.Question(effect.Yes{Unconfined: s.runsUnconfined()})
	return d
}

// decision keeps the rule and the risk whatever the outcome, since they say why there was a question.
func (s *settlement) decision(o effect.Outcome) effect.Decision {
	var used []effect.Grant
	if o.Action.Runs() {
		used = s.usedGrants()
	}
	if len(used) > 0 && (o.By == "" || o.By == effect.ByMemory) {
		o.By, o.Note = effect.ByMemory, effect.Note{Kind: effect.Granted, Detail: used[0].Lets()}
	}
	reason, warnings := s.reason, s.warnings
	if o.Note.Kind != 0 {
		reason.Notes = append(slices.Clip(reason.Notes), o.Note)
	}
	unseen := o.Action.Runs() && o.By != effect.ByPerson
	if i := slices.IndexFunc(s.verdicts, func(v effect.Verdict) bool { return v.Action == effect.Notify }); i >= 0 && unseen && o.By != "" {
		o.Action, reason.Also = effect.Notify, &s.verdicts[i]
	}
	if s.saveErr != nil && unseen {
		warnings = append(slices.Clip(warnings), "this call cannot be undone: "+s.saveErr.Error())
	}
	told := ""
	if o.Note.Kind == effect.Approved && o.Note.Detail != "" {
		told = reason.String()
	}
	return effect.Decision{
		Note: told, Grants: used, Action: o.Action, Risk: s.risk, Rule: reason.Rule, Reason: reason.String(), Verdicts: s.verdicts,
		By: o.By, Request: o.Request,
		Undo: s.saved.ID, Judgments: s.judgments, Warnings: warnings,
	}
}
