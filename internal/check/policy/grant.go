package policy

import (
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// GrantsPaths reports whether a path grant may widen the workspace: only if changes outside it are merely a question of the user's.
func GrantsPaths(workspace effect.Workspace, cfg config.Config) bool {
	return cfg.InForce(effect.OutsideWrite).Asks() && !cfg.TeamRestricts(effect.OutsideWrite) && !Jailed(workspace, cfg)
}

// grantFor returns the grant that would let an effect run. There is none if
// anything but the effect's own built-in rule stops it, or if it is a hazard too.
func (r *Request) grantFor(v *effect.Verdict, readsOutside bool) effect.Grant {
	reversible := v.Rule.Info().Action == effect.Review || v.Rule == effect.GitPushForce && v.Git != nil
	fits := reversible && v.Rule == v.Effect.Rule && (v.Needs.Kind == effect.ToolGrant || !readsOutside)
	if v.Rule == effect.SandboxGrant {
		fits = true
	} else if v.Needs.Kind == effect.PathGrant {
		fits = v.Rule == effect.OutsideWrite && !v.Encloses && (!v.Destroys() || v.Absent)
	}
	if !fits || v.Settlers&effect.Memory == 0 || v.Loss != nil || r.Mode == effect.Voice {
		return effect.Grant{}
	}
	return v.Needs
}

// readsOutside reports whether the call reads a file of the user's that is not the project's, which it might then send.
func (r *Request) readsOutside() bool {
	return slices.ContainsFunc(r.Effects, func(e effect.Effect) bool {
		return e.Kind == effect.Read && e.Rule == "" && r.Places.byRead(&e).rule == effect.OutsideRead
	})
}
