// Package policy turns the effects of a call into a decision.
//
// [Decide] is pure. All that it needs from the disk is gathered first, by [Locate].
package policy

import (
	"errors"
	"regexp"
	"slices"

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

	// What the user's rules have cost so far, kept for the next effect.
	matchedWhole map[*config.Rule]bool
	compiled     map[string]*regexp.Regexp
}

// verdict is what one rule says about one effect.
type verdict struct {
	action effect.Action
	rule   effect.Rule
	would  string // completes "it would …", where the rule's own words are too general
	advice string // the user's own words, in place of the rule's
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

// Decide gives each effect an action. The strictest decides the call.
func Decide(req Request) effect.Decision {
	if len(req.Effects) == 0 {
		return effect.Refusal(errors.New("nothing is known of what it would do"))
	}
	req.Effects = req.withDeclaredRisk()
	effects := slices.Clone(req.Effects)
	verdicts := make([]verdict, len(effects))
	deciding := 0
	for i := range effects {
		v, held := req.judge(i)
		verdicts[i], effects[i].Action, effects[i].Rule, effects[i].Held = v, v.action, v.rule, held
		effects[i].Encloses = len(req.Places.reached[i]) > 0
		if outranks(&effects[i], &effects[deciding]) {
			deciding = i
		}
	}
	v := verdicts[deciding]
	risk := v.action.Risk()
	if v.rule == effect.DeclaredRisk {
		risk = req.declaredRisk(new(req.Config.All()))
	}
	return effect.Decision{
		Action:   v.action,
		Risk:     risk,
		Rule:     v.rule,
		Reason:   req.reason(&effects[deciding], v, effects),
		Effects:  distinct(effects),
		Warnings: req.Config.Warnings,
	}
}

// judge also reports whether a team's policy keeps the effect from simply running.
func (r *Request) judge(i int) (v verdict, held bool) {
	v = r.judgeUnder(&r.Config.Settings, i)
	if r.Config.Floor != nil {
		v = stricter(v, r.judgeUnder(r.Config.Floor, i))
	}
	v = confining(&r.Config.Settings, r.byOwn(i, v))
	v, held = r.byTeam(i, r.byMode(&r.Effects[i], r.byJail(&r.Effects[i], v)))
	if v.action != effect.Deny && r.Config.Broken != "" { // even in bypass, since the file may hold denials
		return builtIn(effect.ConfigBroken, "run while the configuration does not parse ("+r.Config.Broken+")"), r.Config.Team != nil
	}
	return v, held
}

// confining keeps the project's tools for the sandbox, if the settings want that.
func confining(settings *config.Settings, v verdict) verdict {
	if v.rule == effect.RunProject && v.action.Runs() && settings.Sandbox.Confine == config.ConfineAll {
		return verdict{effect.Review, v.rule, "run the project's own tools, which the user wants confined", "Run them in a call that does nothing else."}
	}
	return v
}

// judgeUnder lets the first of these that speaks win: a built-in denial, the
// user's paths and rules, an override, the built-in rule.
func (r *Request) judgeUnder(settings *config.Settings, i int) verdict {
	e := &r.Effects[i]
	v := r.byPlace(settings, e, r.Places.reached[i])
	if v.action == effect.Deny {
		return v
	}
	if risk := r.declaredRisk(settings); risk != "" && (e.Rule == effect.UnknownTool || e.Rule == effect.DeclaredRisk) {
		v = r.byRisk(settings, risk)
	}
	if action, ok := settings.Override[v.rule]; ok {
		v.action = action
	}
	if (v.rule == effect.OutsideRead || v.rule == effect.OutsideWrite) && slices.Contains(settings.OutsideExempt, toolGroup(r.Call.Op)) {
		v.action = effect.Allow
	}
	if v.rule == effect.OutsideWrite { // opening the outside opens no guarded path in a folder there
		for _, p := range r.Places.reached[i] {
			v = stricter(v, r.reaching(settings, e, p))
		}
	}
	return r.byRules(settings.Rules, e, v)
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

// outranks reports whether a explains the call better than b: it is stricter
// or, on a tie, more certain or less trivial.
func outranks(a, b *effect.Effect) bool {
	if a.Action != b.Action {
		return a.Action < b.Action
	}
	return vagueness(a) < vagueness(b)
}

func vagueness(e *effect.Effect) int {
	switch {
	case e.Rule == effect.RunKnown, e.Rule == effect.ScriptRead, e.Rule == effect.PathScratch:
		return 5
	case e.Action.Runs() && e.Kind == effect.List:
		return 4
	case e.Action.Runs() && e.Kind == effect.Read:
		return 3
	case e.Kind == effect.Unknown:
		return 2
	case e.When != "":
		return 1
	}
	return 0
}

// distinct drops the effects that a loop or a second route merely repeats.
func distinct(effects []effect.Effect) []effect.Effect {
	type shown struct {
		kind                               effect.Kind
		rule                               effect.Rule
		action                             effect.Action
		path, target, when, source, detail string
	}
	seen := map[shown]bool{}
	return slices.DeleteFunc(effects, func(e effect.Effect) bool {
		key := shown{e.Kind, e.Rule, e.Action, e.Path, e.Target, e.When, e.Source, e.Detail}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
