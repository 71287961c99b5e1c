package policy

import (
	"cmp"
	"path"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// guard is a path rule that covers a path.
type guard struct {
	config.PathRule
	builtIn bool
}

// byPlace weighs the path rules, built-in and the user's, against the default
// for the effect. Reached are the guarded paths inside its tree.
func (r *Request) byPlace(settings *config.Settings, e *effect.Effect, reached []string) verdict {
	if r.callsServer(e) {
		return builtIn(effect.GuardTamper, "call the server that answers the guard's own questions")
	}
	pl := &r.Places
	v := pl.byDefault(e)
	if e.Path == "" || v.action == effect.Deny {
		return v
	}
	// A link can lead into a closed place as well as out of one, but opens none.
	for _, p := range slices.Compact([]string{e.Location(), e.Path}) {
		switch g, ok := pl.guardAt(settings.Paths, e, p); {
		case !ok:
		case g.Kind != config.PathAllow:
			v = stricter(r.closed(g), v)
		case p == e.Location() && pl.opens(g, v, p):
			v = verdict{action: effect.Allow, rule: effect.UserPathAllow, would: "use a path that the user allows"}
		}
	}
	for _, p := range reached {
		v = stricter(v, r.reaching(settings, e, p))
	}
	return v
}

// closed is the verdict of a rule that denies or protects.
func (r *Request) closed(g guard) verdict {
	switch {
	case g.Kind == config.PathDeny:
		return verdict{rule: effect.UserPathDeny, would: "touch a path that the user has closed", advice: g.Reason, stated: true}
	case g.Kind == config.PathSecret:
		return builtIn(effect.SecretPath, "")
	case toolGroup(r.Call.Op) == "write", r.Call.Op == "" && r.Call.Command == "":
		return builtIn(effect.ProtectedWrite, "")
	case g.builtIn && (g.Path == r.Places.sys.State || g.Path == r.Places.sys.Binary || g.Path == r.Places.sys.HookBinary()):
		return builtIn(effect.GuardTamper, "change the guard's own program or records")
	}
	return builtIn(effect.ProtectedShell, "")
}

// reaching is the verdict on a tree that takes in the guarded path p.
func (r *Request) reaching(settings *config.Settings, e *effect.Effect, p string) verdict {
	shown := r.Places.sys.Abbreviate(p)
	g, ok := r.Places.guardAt(settings.Paths, e, p)
	switch {
	case !ok && path.Base(p) == ".git" && isChange(e):
		return builtIn(effect.GitInternals, "change git's internals, with the rest of a folder")
	case !ok || g.Kind == config.PathAllow:
		return verdict{action: effect.Allow}
	case g.Kind == config.PathDeny:
		v := r.closed(g)
		v.would, v.advice = "reach "+shown+", which the user has closed, with the rest of a folder", cmp.Or(v.advice, "Name a narrower folder.")
		return v
	case !isChange(e):
		v := builtIn(effect.SecretPath, string(e.Kind)+" the credentials in "+shown+", with the rest of a folder")
		v.advice = "Name a narrower folder."
		return v
	}
	v := builtIn(effect.ProtectedShell, "reach the protected "+shown+", with the rest of a folder")
	v.advice = "Name a narrower folder, or the kind of file."
	return v
}

// opens reports whether an allowed path lifts the default verdict on p. One that
// merely holds the workspace, or a project secret, leaves their rules in force.
func (pl *Places) opens(allowed guard, v verdict, p string) bool {
	if v.rule == effect.SecretProject {
		return allowed.Own && pl.sys.Equal(allowed.Path, p)
	}
	return !pl.inWorkspace(p) || !pl.holdsWorkspace(allowed.Path)
}

// guardAt returns the rule that speaks for the effect at p: the most specific,
// and on a tie the strictest.
func (pl *Places) guardAt(own []config.PathRule, e *effect.Effect, p string) (guard, bool) {
	var closed, open *guard
	for _, g := range pl.covering(own, p) {
		switch {
		case !g.concerns(e, p):
		case g.Kind == config.PathAllow:
			if open == nil || len(g.Path) > len(open.Path) || len(g.Path) == len(open.Path) && g.Own {
				open = &g
			}
		case closed == nil || g.outweighs(closed):
			closed = &g
		}
	}
	switch {
	case open != nil && (closed == nil || open.lifts(closed)):
		return *open, true
	case closed != nil:
		return *closed, true
	}
	return guard{}, false
}

// outweighs lets no protected path, which may be read, soften a closed one above it.
func (g *guard) outweighs(other *guard) bool {
	if (g.Kind == config.PathProtected) != (other.Kind == config.PathProtected) {
		return g.Kind < other.Kind
	}
	return len(g.Path) > len(other.Path) || len(g.Path) == len(other.Path) && g.Kind < other.Kind
}

// lifts reports whether the allowed path g wins over a closed one.
func (g *guard) lifts(closed *guard) bool {
	switch {
	case closed.Kind != config.PathDeny && !g.Own:
		return false
	case closed.builtIn:
		return len(g.Path) >= len(closed.Path)
	}
	return len(g.Path) > len(closed.Path)
}

// concerns reports whether a rule of this kind has a say on such an effect.
func (g *guard) concerns(e *effect.Effect, p string) bool {
	switch g.Kind {
	case config.PathSecret:
		publicKey := g.builtIn && path.Ext(p) == ".pub" && e.Tree == nil
		return e.Kind == effect.List && !g.builtIn || e.Rule == "" && (isChange(e) || e.Kind == effect.Read && !publicKey)
	case config.PathProtected:
		return e.Rule == "" && isChange(e)
	default:
		return true
	}
}

// covering returns the rules whose paths hold p, as written or resolved.
func (pl *Places) covering(own []config.PathRule, p string) []guard {
	var guards []guard
	for i, rules := range [...][]config.PathRule{pl.builtIn, own} {
		for _, rule := range rules {
			if resolved := pl.real[rule.Path]; pl.sys.Within(p, resolved) {
				rule.Path = resolved
			}
			if pl.sys.Within(p, rule.Path) {
				guards = append(guards, guard{rule, i == 0})
			}
		}
	}
	byName := func(kind config.PathKind, list []string) {
		if at, ok := pl.ancestorIn(list, p); ok {
			guards = append(guards, guard{config.PathRule{Kind: kind, Path: at}, true})
		}
	}
	byName(config.PathProtected, gitSettings)
	byName(config.PathProtected, []string{jjFolder})
	if !pl.inTemp(p) {
		byName(config.PathProtected, hostSettings)
		byName(config.PathSecret, anyonesSecrets)
	}
	return guards
}

// exposed returns the protected and outside paths that the call hands to code which stile cannot read.
func (r *Request) exposed() (paths []string) {
	for i := range r.Effects {
		e := &r.Effects[i]
		if !e.Named && (e.Rule != effect.RunProject || r.Places.inWorkspace(e.Location())) {
			continue
		}
		write := effect.Effect{Kind: effect.Write, Path: e.Path, Real: e.Real}
		if slices.ContainsFunc(r.Config.Views(), func(view config.View) bool {
			return view.Scope == config.Whole && !r.byPlace(view.Settings, &write, nil).action.Runs()
		}) {
			paths = append(paths, e.Location())
		}
	}
	return paths
}
