package policy

import "github.com/stile/stile/internal/effect"

func (r *Request) byMode(e *effect.Effect, v verdict) verdict {
	switch {
	case v.action == effect.Deny:
	case r.Mode.OnlyReads():
		return r.byReadOnly(e, v)
	case r.Mode == effect.Voice && v.action > effect.Ask && !r.onlyReads(e):
		return verdict{action: effect.Ask, rule: effect.VoiceMode, would: "do more than read, in voice mode", advice: "Ask the user to confirm it."}
	case r.Mode == effect.Bypass && !v.action.Runs():
		v.action = effect.Allow
	}
	return v
}

// byReadOnly leaves unknown code under review, for the sandbox alone to settle.
func (r *Request) byReadOnly(e *effect.Effect, v verdict) verdict {
	pl := &r.Places
	switch planning := r.Mode == effect.Planning; {
	case r.onlyReads(e), e.Rule == effect.UnknownPath:
		return v
	case e.Rule == effect.UnknownCode:
		return stricter(builtIn(effect.UnknownCode, e.Detail), v)
	case planning && e.Rule == effect.PlanSubmit:
		return v
	case planning && e.Kind == effect.Write && e.Tree == nil && pl.inListed(pl.home, agents.Plans, e.Location()):
		return v
	}
	rule, advice := Forbidding(r.Mode)
	return verdict{action: effect.Deny, rule: rule, would: "do more than read, in " + string(r.Mode) + " mode", advice: advice}
}

// Forbidding returns the rule and the advice for a change in a mode that only reads.
func Forbidding(mode effect.Mode) (rule effect.Rule, advice string) {
	if mode == effect.Planning {
		return effect.PlanMode, "First have a plan approved: use your plan tool, or give it to `stile plan submit` in a quoted here-document."
	}
	return effect.ReadOnlyMode, "Tell the user what you would change."
}

// onlyReads takes a tool that declares a low risk for one that reads.
func (r *Request) onlyReads(e *effect.Effect) bool {
	if e.Rule == effect.UnknownTool {
		risk, _ := r.declaredRisk(&r.Config.Settings)
		return risk == effect.Low
	}
	return e.Rule == effect.DeclaredRisk || e.OnlyReads()
}
