package policy

import (
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// byOwn lets the user and the project tighten what a team's policy allows.
func (r *Request) byOwn(i int, v verdict) verdict {
	if r.Config.Team == nil {
		return v
	}
	for j := range r.Config.Team.Own {
		if own, ok := r.stated(&r.Config.Team.Own[j], i); ok {
			v = stricter(v, own)
		}
	}
	return v
}

// byTeam puts the team's floor under v, and reports whether that floor is a question or a denial.
func (r *Request) byTeam(i int, v verdict) (verdict, bool) {
	if r.Config.Team == nil {
		return v, false
	}
	floor, ok := r.stated(&r.Config.Team.Policy, i)
	if !ok {
		return v, false
	}
	return stricter(v, floor), !floor.action.Runs()
}

// stated returns the verdict under some settings, and whether it is their own and not a mere default.
func (r *Request) stated(settings *config.Settings, i int) (verdict, bool) {
	plain := r.judgeUnder(settings, i)
	v := confining(settings, plain)
	if _, overridden := settings.Override[v.rule]; overridden || v != plain {
		return v, true
	}
	switch v.rule {
	case effect.UserRule, effect.UserPathDeny:
		return v, true
	case effect.SecretPath, effect.ProtectedWrite, effect.ProtectedShell:
		touched := append([]string{r.Effects[i].Path, r.Effects[i].Location()}, r.Places.reached[i]...)
		return v, slices.ContainsFunc(touched, func(p string) bool { return r.Places.closedBy(settings, p) })
	case effect.DeclaredRisk:
		_, byRisk := settings.Risk[r.declaredRisk(settings)]
		_, byApp := settings.Apps[r.Call.App]
		return v, byRisk || byApp || slices.ContainsFunc(settings.Tools, func(t config.ToolRisk) bool { return effect.Wildcard(t.Tool, r.Call.Tool) })
	}
	return v, false
}

// closedBy reports whether the settings deny, hide or protect p or a folder above it.
func (pl *Places) closedBy(settings *config.Settings, p string) bool {
	return slices.ContainsFunc(pl.covering(settings.Paths, p), func(g guard) bool { return !g.builtIn && g.Kind != config.PathAllow })
}

// underTeam is the most that a team's policy leaves confined code.
func (b *Bounds) underTeam(team *config.Team, read effect.Effect) Access {
	access := b.under(&team.Policy, read)
	holds := func(id effect.Rule) bool {
		action, ok := team.Holds(id)
		return ok && !action.Runs()
	}
	switch {
	case b.req.Places.closedBy(&team.Policy, read.Path), len(read.Secrets) > 0 && holds(effect.SecretProject):
		return access
	case holds(effect.OutsideWrite):
		return max(access, ReadOnly)
	}
	return Writable
}
