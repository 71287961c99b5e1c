package policy

import (
	"cmp"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// byTeam puts the team's floor under v. Held says that the floor keeps the effect from simply running.
func (r *Request) byTeam(i int, v verdict) (_ verdict, held bool) {
	if r.Config.Team == nil {
		return v, false
	}
	team := r.Config.Team.Settings
	floor := r.verdictUnder(team, i)
	if !floor.stated {
		floor = r.explicitFloor(team, i)
	}
	// Code that a memory allows would run outside the jail.
	jailed := team.Jail && r.Effects[i].Rule == effect.UnknownCode && !v.action.Runs()
	return stricter(v, floor), jailed || !floor.action.Runs()
}

// explicitFloor returns the strictest that the team states of an effect which a
// built-in default decides. A user can lift that default, and the team's word must
// then remain: ~/.bashrc is protected by default, but it also lies outside.
func (r *Request) explicitFloor(team *config.Settings, i int) verdict {
	e, floor := &r.Effects[i], verdict{action: effect.Allow}
	for _, id := range r.builtInRules(team, e) {
		if action, ok := team.Override[id]; ok {
			floor = stricter(floor, verdict{action: action, rule: id})
		}
	}
	for _, p := range r.Places.reached[i] {
		if r.Places.closedBy(team, p) {
			floor = stricter(floor, r.reaching(team, e, p))
		}
	}
	return stricter(floor, r.rules.apply(team.Rules, e, floor))
}

// builtInRules returns each rule that [Places.byDefault] weighs for the effect,
// less an outside rule that the settings lift there.
func (r *Request) builtInRules(settings *config.Settings, e *effect.Effect) (rules []effect.Rule) {
	if risk, _ := r.declaredRisk(settings); e.Rule == effect.DeclaredRisk || e.Rule == effect.UnknownTool && risk != "" {
		return nil // a tool that declares its risk is not an unknown one
	}
	place := r.Places.byKind(e).rule
	allowed := slices.ContainsFunc(r.Places.covering(settings.Paths, e.Location()), func(g guard) bool { return g.Kind == config.PathAllow })
	if lifted := r.exempts(settings, place) || allowed && isOutsideRule(place); !lifted {
		rules = append(rules, place)
	}
	if len(e.Secrets) > 0 {
		rules = append(rules, secretRule(e))
	}
	if e.Loss != nil {
		rules = append(rules, lossRule(e))
	}
	return rules
}

// closedBy reports whether the settings deny, hide or protect p or a folder above it.
// stile's state counts as closed by any settings, since the team's policy is kept there.
func (pl *Places) closedBy(settings *config.Settings, p string) bool {
	return pl.sys.Within(p, cmp.Or(pl.real[pl.sys.State], pl.sys.State)) ||
		slices.ContainsFunc(pl.covering(settings.Paths, p), func(g guard) bool { return !g.builtIn && g.Kind != config.PathAllow })
}

// underTeam is the most that a team's policy leaves confined code.
func (b *Bounds) underTeam(team *config.Settings, read effect.Effect) Access {
	access, cfg := b.under(team, read), &b.req.Config
	switch {
	case b.req.Places.closedBy(team, read.Path), len(read.Secrets) > 0 && cfg.TeamRestricts(effect.SecretProject):
		return access
	case cfg.TeamRestricts(effect.OutsideWrite):
		return max(access, ReadOnly)
	}
	return Writable
}

// withoutTeam is the most that the user's and the project's own keys leave confined
// code, whatever paths a team's policy allows.
func (b *Bounds) withoutTeam(own *config.Settings, read effect.Effect) Access {
	access := b.under(own, read)
	outside, stated := own.Override[effect.OutsideWrite]
	switch {
	case b.req.Places.closedBy(own, read.Path):
		return access
	case stated && !outside.Runs():
		return max(access, ReadOnly)
	}
	return Writable
}
