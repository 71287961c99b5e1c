package settle

import (
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// widerWorkspaceError starts a call over, with the folders of its path grants as roots of the workspace.
// There they get the workspace's own loss checks and undo, so that a grant hides no hazard.
type widerWorkspaceError struct{ granted []string }

func (*widerWorkspaceError) Error() string { return "a path grant widens the workspace" }

// widen returns a [widerWorkspaceError] if one of the folders may matter to the call, and is no root yet.
func (s *settlement) widen(folders []string) error {
	r := s.Report
	granted := slices.Clone(r.Granted)
	for _, dir := range folders {
		matters := slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool {
			return s.needsSandbox(v) || !v.Action.Runs() && v.Path != "" && r.System.Within(v.Location(), dir)
		})
		// What was granted may since have become a link, or have come to hold a protected path.
		if matters && r.Disk == check.ThisDisk && !slices.Contains(granted, dir) && r.System.Real(dir) == dir && r.Grantable(dir) == nil {
			granted = append(granted, dir)
		}
	}
	if len(granted) == len(r.Granted) {
		return nil
	}
	return &widerWorkspaceError{granted}
}

func (s *settlement) usedGrants() []effect.Grant {
	used := slices.Clone(s.grants)
	for _, dir := range s.Report.Granted {
		if slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool { return !v.OnlyReads() && s.Report.System.Within(v.Location(), dir) }) {
			used = append(used, effect.Grant{Kind: effect.PathGrant, Value: dir})
		}
	}
	return used
}

// offer returns the grants that a question can make, and whether they are all that is in
// question. A call with a hazard has none, so that a Yes to the hazard gives nothing else away.
func (s *settlement) offer() (grants []effect.Grant, covers bool) {
	covers = true
	for _, v := range s.verdicts {
		switch {
		case v.Action.Runs(), slices.Contains(grants, v.Grant), s.sandboxSuffices && v.Settlers&effect.Sandbox != 0:
		case !v.Grant.IsZero():
			grants = append(grants, v.Grant)
		case v.Settlers&effect.Sandbox != 0:
			covers = false
		default:
			return nil, false
		}
	}
	return grants, covers && len(grants) > 0
}

// leaveToCaller is the question for a dialog that can only answer Yes or No. A Yes there makes its offer for the session.
func (s *settlement) leaveToCaller() effect.Decision {
	d, r := s.question(), s.Report
	yes := effect.Yes{Unconfined: s.runsUnconfined()}
	yes.Grants, yes.Covers = s.offer()
	once := s.Caller.PassesOn || r.Call.Session == "" || r.Call.ID == "" ||
		slices.ContainsFunc(r.Config.Views(), func(view config.View) bool { return view.Ask.YesOnce }) ||
		slices.ContainsFunc(yes.Grants, func(g effect.Grant) bool { return g.Kind == effect.ToolGrant && !check.NameSaysItReads(g.Value) })
	if once {
		yes.Grants, yes.Covers = nil, false
	}
	d.Offer, d.Question = yes.Grants, s.reason.Question(yes)
	return d
}

// runsUnconfined reports whether a Yes lets code run that the sandbox would otherwise hold.
func (s *settlement) runsUnconfined() bool {
	return s.sandbox == nil && !s.Caller.Sandboxed && slices.ContainsFunc(s.verdicts, func(v effect.Verdict) bool {
		return v.Effect.Rule == effect.UnknownCode || v.Rule == effect.SandboxLeave || v.Rule == effect.TaskRisky || v.Rule == effect.Jail
	})
}
