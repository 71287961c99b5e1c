package policy

import (
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// withDeclaredRisk returns the effects, with one more for the declared risk of a
// tool that stile can see into. Such a risk can only tighten.
func (r *Request) withDeclaredRisk() []effect.Effect {
	if risk, _ := r.declaredRisk(new(r.Config.All())); risk == "" || r.finds(effect.UnknownTool) {
		return r.Effects
	}
	return append(slices.Clip(r.Effects), effect.Effect{Kind: effect.Run, Rule: effect.DeclaredRisk})
}

// declaredRisk returns the risk of the longest pattern in [tools], which is then stated, or else the caller's, or "".
func (r *Request) declaredRisk(settings *config.Settings) (risk effect.Risk, stated bool) {
	risk, longest := r.Call.Risk, 0
	for _, declared := range settings.Tools {
		if len(declared.Tool) >= longest && effect.Wildcard(declared.Tool, r.Call.Tool) {
			risk, longest, stated = declared.Risk, len(declared.Tool), true
		}
	}
	return risk, stated
}

// byRisk replaces v for a tool that has a declared risk.
func (r *Request) byRisk(settings *config.Settings, v verdict) verdict {
	risk, stated := r.declaredRisk(settings)
	if risk == "" {
		return v
	}
	v = verdict{
		action: risk.Action(), rule: effect.DeclaredRisk, stated: stated,
		would: "use a tool of " + string(risk) + " risk", advice: "Go ahead only if the user wants exactly this.",
	}
	if action, ok := settings.Risk[risk]; ok {
		v.action, v.stated = action, true
	}
	if app, ok := settings.Apps[r.Call.App]; ok {
		v.action, v.stated = byApp(app, risk), true
	}
	return v
}

func byApp(app config.App, risk effect.Risk) effect.Action {
	switch {
	case risk == effect.Low:
		return effect.Allow
	case risk == effect.Medium && app.Write:
		return effect.Notify
	case risk == effect.Medium, risk == effect.High && app.Write, risk == effect.Critical && app.Execute:
		return effect.Ask
	}
	return effect.Deny
}
