package policy

import (
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// withDeclaredRisk returns the effects, with one more for the declared risk of a
// tool that stile can see into. Such a risk can only tighten.
func (r *Request) withDeclaredRisk() []effect.Effect {
	if r.Call.Op == "" || r.declaredRisk(new(r.Config.All())) == "" {
		return r.Effects
	}
	return append(slices.Clip(r.Effects), effect.Effect{Kind: effect.Run, Rule: effect.DeclaredRisk})
}

// declaredRisk returns that of the longest pattern in [tools], or else the caller's, or "".
func (r *Request) declaredRisk(settings *config.Settings) effect.Risk {
	risk, longest := r.Call.Risk, 0
	for _, declared := range settings.Tools {
		if len(declared.Tool) >= longest && effect.Wildcard(declared.Tool, r.Call.Tool) {
			risk, longest = declared.Risk, len(declared.Tool)
		}
	}
	return risk
}

func (r *Request) byRisk(settings *config.Settings, risk effect.Risk) verdict {
	v := verdict{risk.Action(), effect.DeclaredRisk, "use a tool of " + string(risk) + " risk", "Go ahead only if the user wants exactly this."}
	if action, ok := settings.Risk[risk]; ok {
		v.action = action
	}
	if app, ok := settings.Apps[r.Call.App]; ok {
		v.action = byApp(app, risk)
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
