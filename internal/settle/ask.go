package settle

import (
	"context"
	"errors"
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
)

// recall applies the answers that are remembered on this machine.
func (s *settlement) recall(ctx context.Context) (*effect.Outcome, error) {
	if sqlite.Absent(s.Report.System) {
		return nil, nil
	}
	db, err := s.store(ctx)
	var outcome *effect.Outcome
	if err == nil {
		outcome, err = s.recallFrom(ctx, db)
	}
	if _, wider := errors.AsType[*widerWorkspaceError](err); wider {
		return nil, err
	}
	if err != nil { // a denial may be among the lost answers
		s.personOnly = true
		s.warn("remembered answers are not in force", err)
	}
	return outcome, nil
}

func (s *settlement) recallFrom(ctx context.Context, memories approval.Memories) (*effect.Outcome, error) {
	recalled, err := approval.Recall(context.WithoutCancel(ctx), memories, s.asCase())
	if err != nil {
		return nil, err
	}
	denied := recalled.Outcome != nil && !recalled.Outcome.Action.Runs()
	if err := s.widen(recalled.Folders); err != nil && !denied && !recalled.PersonOnly {
		return nil, err
	}
	s.grants = append(s.grants, recalled.Grants...)
	s.inForce = append(s.inForce, recalled.InForce...)
	s.openSandbox(recalled.InForce)
	for _, i := range recalled.Allowed {
		s.verdicts[i].Action = effect.Allow
	}
	s.personOnly = s.personOnly || recalled.PersonOnly
	return recalled.Outcome, nil
}

func (s *settlement) askJudge(ctx context.Context) (*effect.Outcome, error) {
	if !s.may(effect.Judge) || s.exposesPaths() {
		return nil, nil
	}
	r := s.Report
	panel := judge.Panel{System: r.System, Settings: r.Config.JudgesInForce(), Trusted: r.Config.Trusted, Workspace: r.Workspace, Folder: s.Session.Folder()}
	review := panel.Review(ctx, judge.Case{
		Call: r.Call, Caller: s.Caller, Verdicts: s.verdicts, Effects: r.Effects, Digest: func() string { return digest(r) },
	})
	s.judgments, s.warnings = review.Judgments, append(s.warnings, review.Warnings...)
	s.note(review.Objection)
	if review.Outcome != nil && review.Outcome.Action.Runs() {
		s.confineUnread(ctx)
	}
	return review.Outcome, nil
}

// exposesPaths reports whether unknown code would be free to change a guarded path that it is handed.
// Landlock alone, or the agent's own sandbox, holds only what lies outside the workspace.
func (s *settlement) exposesPaths() bool {
	r := s.Report
	isOpen := func(rule effect.Rule) bool {
		return slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.Rule == rule && !v.Action.Runs() })
	}
	if len(r.Exposed) > 0 && isOpen(effect.UnknownClient) { // which runs outside any sandbox
		return true
	}
	if !isOpen(effect.UnknownCode) || s.sandbox != nil && !s.sandbox.Weak {
		return false
	}
	return slices.ContainsFunc(r.Exposed, func(p string) bool {
		return s.sandbox == nil && !s.Caller.Sandboxed || r.Workspace.Contains(r.System, p)
	})
}

func (s *settlement) askPerson(ctx context.Context) (*effect.Outcome, error) {
	if s.Report.Config.Ask.Via == config.ViaDeny {
		return approval.Refused(effect.NotAsked), nil
	}
	c := s.asCase()
	c.Expire, c.Redigest = s.Report.Config.Ask.Expire, func() string { return digest(s.Reevaluate(s.Report.Granted)) }
	outcome, err := s.ask(ctx, c)
	if err == nil && outcome != nil && outcome.By == effect.ByPerson && outcome.Action.Runs() && s.saved.ID != "" {
		s.save(ctx) // the files may have changed during the wait
	}
	return outcome, err
}

// ask takes a question to the team's server if there is one, and else to the caller's
// approver or the user's queue. It passes if the caller has a dialog of its own.
func (s *settlement) ask(ctx context.Context, c approval.Case) (*effect.Outcome, error) {
	settings := s.Report.Config.Ask
	queue := approval.Queue{Announce: approval.Announcer(settings), Warn: func(err error) { s.warnings = append(s.warnings, err.Error()) }}
	if s.Caller.DialogUnwraps {
		s.guardIDs(ctx) // which may still give the call a sandbox
	}
	// A caller that is left with a plan would not say how it was answered.
	ownDialog := !s.Caller.Unattended && c.Call.Op != effect.OpPlan && (!s.Caller.DialogUnwraps || s.sandbox == nil)
	hasDialog := settings.Via != config.ViaQueue && (s.Caller.Approver != nil || ownDialog)
	byPath := slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.IsOutside() && v.Action.Asks() })
	if byPath && (!hasDialog || s.Caller.Approver != nil) {
		if err := s.Session.ReviewPaths(); err != nil {
			return nil, err
		}
	}
	if s.Report.Config.Team != nil {
		outcome, err := s.askTeam(ctx, c, queue, hasDialog)
		if _, wider := errors.AsType[*widerWorkspaceError](err); err == nil || wider || errors.Is(err, effect.ErrStale) {
			return outcome, err
		}
		s.warn("the team could not be asked", err)
		if !hasDialog {
			return approval.Refused(effect.TeamUnreachable), nil
		}
	}
	switch {
	case hasDialog && s.Caller.Approver != nil:
		return approval.Dialog{Approver: s.Caller.Approver, Remember: s.remember}.Ask(ctx, c)
	case hasDialog:
		return nil, nil
	}
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	queue.Requests = db
	return queue.Ask(ctx, c)
}

func (s *settlement) askTeam(ctx context.Context, c approval.Case, queue approval.Queue, hasDialog bool) (*effect.Outcome, error) {
	team, page, err := s.OpenTeam(hasDialog)
	if err != nil {
		return nil, err
	}
	defer team.Close()
	queue.Requests, queue.Page = team, page
	if c.Call.Op != effect.OpPlan {
		return s.recallOrQueue(ctx, c, team, queue)
	}
	outcome, err := queue.Ask(ctx, c)
	if err == nil && outcome.Action.Runs() {
		if err := s.notePlan(ctx, c); err != nil {
			s.warn("the plan's approval could not be noted", err)
		}
	}
	return outcome, err
}

func (s *settlement) recallOrQueue(ctx context.Context, c approval.Case, memories approval.Memories, queue approval.Queue) (*effect.Outcome, error) {
	outcome, err := s.recallFrom(ctx, memories)
	switch {
	case outcome != nil || err != nil:
		return outcome, err
	case s.Report.Config.Ask.Via == config.ViaDeny:
		return approval.Refused(effect.NotAsked), nil
	}
	c.Decision = s.question()
	return queue.Ask(ctx, c)
}

// RunOnServer settles a call that was put to a team's server, which has only its memories and its queue.
func RunOnServer(ctx context.Context, r check.Report, memories approval.Memories, queue approval.Queue) (effect.Decision, error) {
	return run(ctx, Input{Report: r}, []stage{
		(*settlement).refuseDenied,
		(*settlement).runAllowed,
		func(s *settlement, ctx context.Context) (*effect.Outcome, error) {
			c := s.asCase()
			c.Expire, c.Redigest = r.Config.Ask.Expire, func() string { return digest(r) }
			return s.recallOrQueue(ctx, c, memories, queue)
		},
	})
}

func (s *settlement) asCase() approval.Case {
	r := s.Report
	return approval.Case{
		System: r.System, Workspace: r.Workspace, Mode: r.Mode, Call: r.Call, Decision: s.question(), Digest: digest(r), Remote: r.Disk == check.UnseenDisk,
	}
}

// digest is empty for a call that the rules deny, which no answer can lift.
func digest(r check.Report) string {
	if r.Action == effect.Deny {
		return ""
	}
	return approval.Digest(r.Call, r.Effects, r.Verdicts)
}

func (s *settlement) remember(ctx context.Context, memories []store.Memory) error {
	db, err := s.store(ctx)
	if err != nil {
		return err
	}
	return db.Remember(ctx, memories)
}

func (s *settlement) store(ctx context.Context) (*store.Store, error) {
	if s.db != nil {
		return s.db, nil
	}
	db, err := sqlite.Open(context.WithoutCancel(ctx), s.Report.System)
	s.db = db
	return db, err
}

func (s *settlement) closeStore() {
	if s.db != nil {
		_ = s.db.Close() // each write is already committed
	}
}
