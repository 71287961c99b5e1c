package settle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/paths"
)

// enclose finds a sandbox for the call's code, in which it then runs whoever allows it.
// Code that the rules allow only there becomes a question if it cannot have one.
func (s *settlement) enclose(ctx context.Context) (*effect.Outcome, error) {
	r := s.Report
	if !slices.ContainsFunc(s.verdicts, s.needsSandbox) {
		return s.unlessModeForbids(), nil
	}
	err := s.findSandbox(ctx)
	switch {
	case s.sandbox != nil:
	case effect.AsksForUnconfined(r.Call.Command) && s.Caller.Wrapper != nil && slices.ContainsFunc(s.verdicts, s.insistsOnSandbox):
		s.personOnly = true
		s.askAboutSandbox(effect.SandboxLeave, effect.Person, effect.Grant{})
	case !slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.Action.Runs() && s.insistsOnSandbox(v) }):
		if err != nil {
			s.note(effect.Note{Kind: effect.NoSandbox})
		}
	case s.Caller.Wrapper == nil || !s.supposesSandbox && sandbox.Works(ctx, s.system()) != nil:
		if r.Config.Sandbox.Confine == config.ConfineAll {
			s.askAboutSandbox(effect.SandboxNone, effect.Person|effect.Memory, effect.UnconfinedTools)
		}
	default:
		s.askAboutSandbox(effect.SandboxLeave, effect.Person|effect.Memory, effect.Grant{})
	}
	return s.unlessModeForbids(), nil
}

// needsSandbox reports whether a verdict is on code that should run confined.
func (s *settlement) needsSandbox(v effect.Verdict) bool {
	r, settings := s.Report, s.Report.Config.Sandbox
	switch {
	case settings.Confine == config.ConfineOff:
		return false
	case !v.RunsCode():
		return v.Glimpse != effect.NoGlimpse && v.Settlers&effect.Sandbox != 0
	case v.RunsProjectCode() && slices.ContainsFunc(v.Commands, func(c effect.Command) bool { return strings.HasPrefix(c.Text, "stile run -- ") && c.Wraps }):
		return false // it is confined as it stands
	case v.RunsProjectCode() && s.teamConfinesAll():
		return true
	case s.Caller.Wrapper == nil && r.Call.Op == effect.OpShell: // an embedder, who runs calls in its own way
		return v.RunsProjectCode() && settings.Chosen && settings.Confine == config.ConfineAll && r.Mode != effect.Bypass
	case r.RunsCodeInJail, v.Settlers&effect.Sandbox != 0:
		return true
	}
	return v.RunsProjectCode() && settings.Confine == config.ConfineAll && r.Mode != effect.Bypass && !s.Caller.Sandboxed
}

// insistsOnSandbox leaves out code that the user's own rule lets run wherever it can.
func (s *settlement) insistsOnSandbox(v effect.Verdict) bool {
	return s.needsSandbox(v) && (v.Rule != effect.UserRule || s.Report.RunsCodeInJail || s.teamConfinesAll())
}

func (s *settlement) teamConfinesAll() bool {
	team := s.Report.Config.Team
	return team != nil && team.Sandbox.Chosen && team.Sandbox.Confine == config.ConfineAll
}

// askAboutSandbox adds a question about where the call's code runs.
func (s *settlement) askAboutSandbox(rule effect.Rule, settlers effect.Settlers, grant effect.Grant) {
	v := effect.Verdict{Effect: effect.Of(rule, ""), Action: s.Report.Config.InForce(rule), Rule: rule, Settlers: settlers, Grant: grant}
	if s.Report.RunsCodeInJail && rule == effect.SandboxLeave {
		v.Action, v.Rule = effect.Ask, effect.Jail
	}
	if s.teamConfinesAll() {
		v.Action, v.Held, v.Settlers, v.Grant = min(v.Action, effect.Ask), true, effect.Person, effect.Grant{}
	}
	if v.Action.Runs() {
		return
	}
	s.verdicts = append(s.verdicts, v)
	if v.Action < s.action {
		s.action, s.risk, s.reason.Rule = v.Action, v.Action.Risk(), v.Rule
		code := s.verdicts[slices.IndexFunc(s.verdicts, s.needsSandbox)]
		s.reason.Cause = effect.Cause{Commands: []string{code.Source}, Would: rule.Info().Would, Advice: rule.Info().Advice}
	}
}

// findSandbox sets the sandbox if the call can run in one. An error says that this machine or workspace has none.
func (s *settlement) findSandbox(ctx context.Context) error {
	r := s.Report
	if s.Caller.Wrapper == nil || r.Call.Op != effect.OpShell || effect.AsksForUnconfined(r.Call.Command) {
		return nil
	}
	spec := sandbox.Spec{System: s.system(), Workspace: r.Workspace, Config: r.Config, Session: r.Call.Session, Network: r.Config.Sandbox.Network}
	s.leaveVacantPorts()
	spec.LeaveOwnFiles(s.verdicts)
	unknown := slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.Settlers&effect.Sandbox != 0 })
	switch {
	case r.Mode.OnlyReads():
		spec.Hold, spec.Network = policy.HoldReadOnly, false
	case !unknown && r.Config.Sandbox.Confine == config.ConfineUnknown: // only the jail holds it
		spec.Hold, spec.Network = policy.HoldJail, true
	}
	for _, dir := range r.Granted {
		spec.Grant(effect.Grant{Kind: effect.PathGrant, Value: dir})
	}
	if !spec.Fit(s.verdicts) || spec.SendsSignals && !s.supposesSandbox && !sandbox.DeliversSignals(ctx, spec.System) {
		return nil
	}
	if _, ok := s.Caller.Wrapper.Wrap(spec.Launcher()); !ok {
		return nil
	}
	ready := sandbox.Ready
	if s.supposesSandbox {
		ready = sandbox.Supposed
	}
	layout, err := ready(ctx, spec)
	if err == nil && layout.Admits(s.verdicts) {
		spec.Weak = layout.Weak
		s.sandbox, s.sandboxSuffices = &spec, !layout.Weak && !sandbox.GuardsReads(r.Config)
	}
	return err
}

func (s *settlement) system() paths.System {
	sys := s.Report.System
	sys.Binary = s.Caller.Wrapper.Program()
	return sys
}

// unlessModeForbids settles unknown code in a mode that only reads: it is confined, or refused.
func (s *settlement) unlessModeForbids() *effect.Outcome {
	r := s.Report
	if !r.Mode.OnlyReads() || !r.Finds(effect.UnknownCode) {
		return nil
	}
	if s.sandboxSuffices && s.may(effect.Sandbox) {
		return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: effect.Note{Kind: effect.ConfinedReadOnly}}
	}
	rule, advice := policy.Forbidding(r.Mode)
	s.overrule(effect.Deny, rule, effect.Note{Kind: effect.NotConfinable, Mode: r.Mode, Detail: advice})
	return s.byRules()
}

// openSandbox gives the call's code the grants that are in force, unless the settings now rule them out.
func (s *settlement) openSandbox(grants []effect.Grant) {
	r := s.Report
	if s.sandbox == nil || r.Mode.OnlyReads() || r.Config.InForce(effect.SandboxGrant) == effect.Deny || r.Config.TeamRestricts(effect.SandboxGrant) {
		return
	}
	for _, g := range grants {
		// A folder outside has come in by widening the workspace, if it still may.
		if g.Kind != effect.PathGrant || r.Workspace.Contains(r.System, g.Value) {
			s.sandbox.Grant(g)
		}
	}
}

// confineUnread gives a sandbox, where it can have one, to a call that a judge has allowed although stile could not read all of it.
func (s *settlement) confineUnread(ctx context.Context) {
	verdicts, unread := s.verdicts, slices.Clone(s.verdicts)
	for i := range unread {
		if v := &unread[i]; v.Rule == effect.UnknownSyntax || v.Rule == effect.UnknownPath {
			v.Effect.Rule, v.Settlers = effect.UnknownCode, v.Settlers|effect.Sandbox
		}
	}
	if s.sandbox != nil || s.Report.Config.Sandbox.Confine == config.ConfineOff || !slices.ContainsFunc(unread, s.needsSandbox) {
		return
	}
	s.verdicts = unread
	_ = s.findSandbox(ctx) // a machine that has none runs the call as the judge allowed it
	s.verdicts = verdicts
	if s.sandbox != nil {
		s.openSandbox(s.inForce)
		s.save(ctx)
	}
}

// runAllowed lets a call run that the rules allow. One for the sandbox waits for its grants.
func (s *settlement) runAllowed(ctx context.Context) (*effect.Outcome, error) {
	if !s.action.Runs() || s.sandbox != nil {
		return nil, nil
	}
	if s.Report.MayBeClosed() {
		if outcome, err := s.recall(ctx); outcome != nil || err != nil {
			return outcome, err
		}
	}
	if unsaved := s.unsaved(); len(unsaved) > 0 && s.Report.Stake.Sweeps {
		s.saveErr = unsaved[0].Err(s.Report.System)
	}
	return s.byRules(), nil
}

// confine settles a call that has a sandbox, if nothing but its code keeps it open.
func (s *settlement) confine(context.Context) (*effect.Outcome, error) {
	switch {
	case s.action.Runs():
		return s.byRules(), nil
	case s.sandboxSuffices && s.may(effect.Sandbox):
		// In here, no option lets a tool do more than the project's own code could.
		if !slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return !v.Action.Runs() && !v.ToolOption }) {
			s.reason.Rule = effect.RunProject
		}
		note := effect.Note{Kind: effect.SecretsHidden}
		if slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.RunsCode() }) {
			note.Kind = effect.Confined
		}
		return &effect.Outcome{Action: effect.Allow, By: effect.BySandbox, Note: note}, nil
	}
	return nil, nil
}

// leaveToMasking settles a search tool's call that only happens to match secrets, if its caller will mask them.
// A shell could cut or save the lines first, or fail, which not every host lets be masked.
func (s *settlement) leaveToMasking(context.Context) (*effect.Outcome, error) {
	if s.Caller.Masks != effect.MasksNever && s.Report.Call.Op == effect.OpSearch && s.may(effect.Masking) && !sandbox.GuardsReads(s.Report.Config) {
		return &effect.Outcome{Action: effect.Allow, By: effect.ByRule, Note: effect.Note{Kind: effect.SecretsHidden}}, nil
	}
	return nil, nil
}

// unsaved returns what the undo point lacks, and the call has no leave to change. A build must be able to write its own output.
func (s *settlement) unsaved() []undo.Omission {
	r := s.Report
	builds := slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return v.RunsProjectCode() })
	return slices.DeleteFunc(slices.Clone(s.saved.Omitted), func(o undo.Omission) bool {
		written := slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool {
			return v.IsFileEffect() && !v.OnlyReads() && r.System.Within(v.Location(), o.Path)
		})
		granted := s.sandbox != nil && slices.ContainsFunc(s.sandbox.Granted(effect.PathGrant), func(dir string) bool {
			return r.System.Within(o.Path, dir) && !slices.Contains(s.sandbox.Workspace.Roots, dir)
		})
		return o.Derived && builds || written || granted || r.Stake.Dooms(r.System, o.Path)
	})
}

// confinedCommand returns the command that runs the call in its sandbox, or "" if it has none.
func (s *settlement) confinedCommand() (string, error) {
	if s.sandbox == nil {
		return "", nil
	}
	spec := *s.sandbox
	for _, o := range s.unsaved() {
		spec.Kept = append(spec.Kept, o.Path)
	}
	command, ok := s.Caller.Wrapper.Wrap(spec.Launcher())
	if !ok {
		return "", errors.New("the command is too long to be confined: put it in a script")
	}
	return command, nil
}
