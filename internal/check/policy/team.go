package policy

import (
	"cmp"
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

// byTeam puts the team's floor under v, and reports whether the team wants a say.
func (r *Request) byTeam(i int, v verdict) (verdict, bool) {
	if r.Config.Team == nil {
		return v, false
	}
	team := &r.Config.Team.Policy
	floor, ok := r.stated(team, i)
	if !ok {
		floor = r.beneathDefault(team, i)
	}
	// Code that a memory allows would run outside the jail.
	jailed := team.Jail && r.Effects[i].Rule == effect.UnknownCode && !v.action.Runs()
	return stricter(v, floor), jailed || !floor.action.Runs()
}

// beneathDefault returns the strictest that the settings state of an effect whose
// verdict is a default's. A user can lift that default, and this must then remain:
// ~/.bashrc is protected, but it also lies outside.
func (r *Request) beneathDefault(settings *config.Settings, i int) verdict {
	e, floor := &r.Effects[i], verdict{action: effect.Allow}
	for _, id := range r.builtInRules(settings, e) {
		if action, ok := settings.Override[id]; ok {
			floor = stricter(floor, verdict{action: action, rule: id})
		}
	}
	for _, p := range r.Places.reached[i] {
		if r.Places.closedBy(settings, p) {
			floor = stricter(floor, r.reaching(settings, e, p))
		}
	}
	return stricter(floor, r.byRules(settings.Rules, e, floor))
}

// builtInRules returns each rule that [Places.byDefault] weighs for the effect,
// less that of a place which the settings open.
func (r *Request) builtInRules(settings *config.Settings, e *effect.Effect) (rules []effect.Rule) {
	if e.Rule == effect.DeclaredRisk || e.Rule == effect.UnknownTool && r.declaredRisk(settings) != "" {
		return nil // a tool that declares its risk is not an unknown one
	}
	bare := *e
	bare.Secrets, bare.Loss = nil, nil
	place := r.Places.byDefault(&bare).rule
	opened := slices.Contains(settings.OutsideExempt, toolGroup(r.Call.Op)) ||
		slices.ContainsFunc(r.Places.covering(settings.Paths, e.Location()), func(g guard) bool { return g.Kind == config.PathAllow })
	if !opened || place != effect.OutsideRead && place != effect.OutsideWrite {
		rules = append(rules, place)
	}
	if len(e.Secrets) > 0 && e.Absent {
		rules = append(rules, effect.SecretCreate)
	} else if len(e.Secrets) > 0 {
		rules = append(rules, effect.SecretProject)
	}
	if e.Loss != nil && e.Loss.Bulk {
		rules = append(rules, effect.LossBulk)
	} else if e.Loss != nil {
		rules = append(rules, effect.LossFiles)
	}
	return rules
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
	case effect.SecretPath, effect.ProtectedWrite, effect.ProtectedShell, effect.GuardTamper:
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
// They all close stile's state, where the team's policy is kept.
func (pl *Places) closedBy(settings *config.Settings, p string) bool {
	return pl.sys.Within(p, cmp.Or(pl.real[pl.sys.State], pl.sys.State)) ||
		slices.ContainsFunc(pl.covering(settings.Paths, p), func(g guard) bool { return !g.builtIn && g.Kind != config.PathAllow })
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
