// Package policy gives each effect of a call a verdict, by the rules and the configuration.
//
// [Decide] is pure. All that it needs from the disk is gathered first, by [Locate].
package policy

import (
	"slices"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// Request is all that a decision depends on.
type Request struct {
	Call    effect.Call
	Effects []effect.Effect
	Places  Places
	Config  config.Config
	Mode    effect.Mode

	rules *ruleMatcher
}

// verdict is what one rule says about one effect.
type verdict struct {
	action effect.Action
	rule   effect.Rule
	would  string // completes "it would …", where the rule's own words are too general
	advice string // the user's own words, in place of the rule's
	stated bool   // the settings say so, and it is no mere default
}

func builtIn(rule effect.Rule, would string) verdict {
	return verdict{action: rule.Info().Action, rule: rule, would: would}
}

// stricter returns a on a tie.
func stricter(a, b verdict) verdict {
	if b.action < a.action {
		return b
	}
	return a
}

// Ruling is the verdicts on a call's effects, and the one that decides it. The zero value refuses.
type Ruling struct {
	Action   effect.Action
	Risk     effect.Risk
	Reason   effect.Reason
	Verdicts []effect.Verdict
	// RunsCodeInJail says that the workspace is jailed, and that the call runs code which only the sandbox could hold to that.
	RunsCodeInJail bool
	// Exposed are the protected and outside paths that unknown code is handed. No judge lets it run where it could change them.
	Exposed []string
}

// Decide gives each effect a verdict. The strictest decides the call.
func Decide(req Request) Ruling {
	if len(req.Effects) == 0 {
		note := effect.Note{Kind: effect.NotJudged, Detail: "nothing is known of what it would do"}
		return Ruling{Risk: effect.Critical, Reason: effect.Reason{Rule: effect.GuardError, Notes: []effect.Note{note}}, Verdicts: []effect.Verdict{}}
	}
	req.rules = newRuleMatcher(req.Call)
	req.Effects = req.withDeclaredRisk()
	// A session that allows outside paths has not allowed work there to be lost.
	if req.Config.SessionAllowsOutside() && req.losesWorkOutside() {
		req.Config = req.Config.WithoutOutsideChoice()
	}
	inJail := Jailed(req.Places.workspace, req.Config) && slices.ContainsFunc(req.Effects, func(e effect.Effect) bool { return e.RunsCode() })
	// No model may let code out of the jail, or clear what was too much to follow.
	judgeable := !inJail && !req.finds(effect.UnknownLimit)
	verdicts := make([]effect.Verdict, len(req.Effects))
	var deciding *effect.Verdict
	var grounds verdict
	var needPerson []string
	readsOutside := req.readsOutside()
	for i, e := range req.Effects {
		v, held := req.verdictOn(i)
		verdicts[i] = effect.Verdict{
			Effect: e, Action: v.action, Rule: v.rule, Held: held, Encloses: len(req.Places.reached[i]) > 0, Settlers: settlers(&e, v, held, judgeable),
		}
		verdicts[i].Grant = req.grantFor(&verdicts[i], readsOutside)
		if v.action.Asks() && verdicts[i].Grant.IsZero() && verdicts[i].Settlers&effect.Sandbox == 0 {
			if would := v.consequence(); would != "" && !slices.Contains(needPerson, would) {
				needPerson = append(needPerson, would)
			}
		}
		if deciding == nil || outranks(&verdicts[i], deciding) {
			deciding, grounds = &verdicts[i], v
		}
	}
	ruling := Ruling{Action: deciding.Action, Risk: deciding.Action.Risk(), Reason: req.reason(deciding, grounds), RunsCodeInJail: inJail}
	ruling.Reason.Besides = slices.DeleteFunc(needPerson, func(would string) bool { return would == grounds.consequence() })
	if deciding.Rule == effect.DeclaredRisk {
		ruling.Risk, _ = req.declaredRisk(new(req.Config.All()))
	}
	ruling.Verdicts, ruling.Exposed = distinct(verdicts), req.exposed()
	return ruling
}

func (r *Request) finds(rules ...effect.Rule) bool {
	return slices.ContainsFunc(r.Effects, func(e effect.Effect) bool { return slices.Contains(rules, e.Rule) })
}

// losesWorkOutside reports whether the outside rule decides an effect that may lose work or removes a whole folder.
func (r *Request) losesWorkOutside() bool {
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Loss != nil || e.Kind == effect.Delete && e.Tree != nil {
			if v, _ := r.verdictOn(i); v.rule == effect.OutsideWrite {
				return true
			}
		}
	}
	return false
}

// settlers says who may let an effect run. Where a team's policy holds it, an earlier answer does not count.
func settlers(e *effect.Effect, v verdict, held, judgeable bool) effect.Settlers {
	if !v.action.Asks() {
		return 0
	}
	may := effect.Person
	if !held {
		may |= effect.Memory
	}
	// In the sandbox, a request to a port reaches only what is open to the call's code anyway.
	local := e.Needs.Kind == effect.PortGrant && v.rule == e.Rule && !held
	// Likewise a signal reaches only the session's own jobs.
	signal := e.SendsSignal() && v.rule == e.Rule && !held
	// And a .env file has stand-ins for its secrets, while the project's other secrets are hidden.
	bySecret := v.rule == effect.SecretProject && !v.stated && !held
	settings := bySecret && (e.LoadsSettings() && loss.IsEnvFile(e.Location()) || e.Glimpse >= effect.ConfinedGlimpse)
	settings = settings || e.ReadsEnvFile && e.InFile && v.rule == e.Rule && !v.stated && !held
	if bySecret && e.Glimpse == effect.MaskedGlimpse {
		may |= effect.Masking
	}
	if settings || v.action == effect.Review && (v.rule == effect.UnknownCode || v.rule == effect.RunProject || signal || local) {
		may |= effect.Sandbox
	}
	if v.action == effect.Review && judgeable {
		may |= effect.Judge
	}
	return may
}

// verdictOn weighs an effect under each view of the configuration, then the jail and
// the mode, and last a team's floor. Held says that the floor keeps it from simply running.
func (r *Request) verdictOn(i int) (v verdict, held bool) {
	e, views := &r.Effects[i], r.Config.Views()
	v = r.verdictUnder(views[0].Settings, i)
	for _, view := range views[1:] {
		switch view.Scope {
		case config.Whole:
			v = stricter(v, r.verdictUnder(view.Settings, i))
		case config.WithoutTeam:
			if own := r.verdictUnder(view.Settings, i); own.stated {
				v = stricter(v, own)
			}
		case config.TeamOnly: // comes after the mode, which must not lift it
		}
	}
	v = r.byJail(e, v)
	v = r.byMode(e, v)
	v, held = r.byTeam(i, v)
	if v.action != effect.Deny && r.Config.Broken != "" { // even in bypass, since the file may hold denials
		return builtIn(effect.ConfigBroken, "run while the configuration does not parse ("+r.Config.Broken+")"), r.Config.Team != nil
	}
	return v, held
}

// verdictUnder lets the first of these that speaks win: a built-in denial, the
// user's paths and rules, an override, the built-in rule.
func (r *Request) verdictUnder(settings *config.Settings, i int) verdict {
	e, reached := &r.Effects[i], r.Places.reached[i]
	v := r.byPlace(settings, e, reached)
	if v.action == effect.Deny {
		v.stated = v.stated || r.restates(settings, i, v.rule)
		return v
	}
	if e.IsTool() || e.Rule == effect.DeclaredRisk {
		v = r.byRisk(settings, v)
	}
	if action, ok := settings.Override[v.rule]; ok {
		v.action = action
	}
	if r.exempts(settings, v.rule) {
		v.action = effect.Allow
	}
	if v.rule == effect.OutsideWrite { // allowing outside writes opens no guarded path in a folder there
		for _, p := range reached {
			v = stricter(v, r.reaching(settings, e, p))
		}
	}
	v.stated = v.stated || r.restates(settings, i, v.rule)
	return r.rules.apply(settings.Rules, e, v)
}

// restates reports whether the settings back a built-in rule with a key of their
// own: an override of it or, for a rule that closes paths, a path that the effect touches.
func (r *Request) restates(settings *config.Settings, i int, rule effect.Rule) bool {
	if _, overridden := settings.Override[rule]; overridden {
		return true
	}
	if rule != effect.SecretPath && rule != effect.ProtectedWrite && rule != effect.ProtectedShell && rule != effect.GuardTamper {
		return false
	}
	touched := append([]string{r.Effects[i].Path, r.Effects[i].Location()}, r.Places.reached[i]...)
	return slices.ContainsFunc(touched, func(p string) bool { return r.Places.closedBy(settings, p) })
}

// exempts reports whether the rule is one for the outside, and paths.tools leaves the call's tool out of those.
func (r *Request) exempts(settings *config.Settings, rule effect.Rule) bool {
	return isOutsideRule(rule) && slices.Contains(settings.OutsideExempt, toolGroup(r.Call.Op))
}

func isOutsideRule(rule effect.Rule) bool {
	return rule == effect.OutsideRead || rule == effect.OutsideWrite
}

// toolGroup names an operation as paths.tools does.
func toolGroup(op effect.Op) string {
	switch op {
	case effect.OpRead, effect.OpList, effect.OpSearch:
		return "read"
	case effect.OpWrite, effect.OpEdit, effect.OpPatch:
		return "write"
	default:
		return "shell"
	}
}

// outranks reports whether a explains the call better than b: it is stricter or, on a tie, weightier.
func outranks(a, b *effect.Verdict) bool {
	if a.Action != b.Action {
		return a.Action < b.Action
	}
	return lightness(a) < lightness(b)
}

// lightness ranks a certain change before a possible one, that before what is unknown
// or a secret that the sandbox can hide, and last what only reads or is routine.
func lightness(v *effect.Verdict) int {
	switch runs := v.Action.Runs(); {
	case v.Rule == effect.RunKnown, v.Rule == effect.ScriptRead, v.Rule == effect.PathScratch:
		return 6
	case runs && v.Kind == effect.List:
		return 5
	case runs && v.Kind == effect.Read:
		return 4
	case v.Kind == effect.Unknown, v.Rule == effect.SecretProject && v.Settlers&effect.Sandbox != 0:
		return 3
	case v.When != "":
		return 2
	case runs && !v.Destroys():
		return 1
	}
	return 0
}

// distinct drops the effects that a loop or a second route merely repeats.
func distinct(verdicts []effect.Verdict) []effect.Verdict {
	type shown struct {
		kind                               effect.Kind
		rule                               effect.Rule
		action                             effect.Action
		path, target, when, source, detail string
		grant                              effect.Grant
		changeable                         bool
	}
	seen := map[shown]bool{}
	return slices.DeleteFunc(verdicts, func(e effect.Verdict) bool {
		key := shown{e.Kind, e.Rule, e.Action, e.Path, e.Target, e.When, e.Source, e.Detail, e.Grant, e.Changeable}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
