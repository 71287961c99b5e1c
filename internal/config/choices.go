package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Choices are settings for one session, laid over the files. Each key has its
// value as a person would type it:
//
//	outside              prompt, deny or allow
//	judge.mode           off, llm, quick or quick-then-llm
//	judge.JUDGE.api      JUDGE is llm or quick; "host" goes with a model of the agent's own
//	judge.JUDGE.model    the only one that may be empty, which is the host's chat model
//	judge.JUDGE.timeout  whole seconds, or a span such as 2500ms
//	judge.JUDGE.verdicts
//	judge.JUDGE.on_error
//
// The outside setting speaks for changes outside the workspace, and for reads
// there if the files ask about those. It lifts no denial and no path rule, and
// removing a whole folder still asks. A choice never loosens what the
// project's file sets: see [Config.Ignored].
type Choices map[string]string

// Outside is the key of the outside setting, and these are its values.
const (
	Outside       = "outside"
	OutsidePrompt = "prompt"
	OutsideDeny   = "deny"
	OutsideAllow  = "allow"
)

var choiceKeys = []string{
	Outside, "judge.mode",
	"judge.llm.api", "judge.llm.model", "judge.llm.timeout", "judge.llm.verdicts", "judge.llm.on_error",
	"judge.quick.api", "judge.quick.model", "judge.quick.timeout", "judge.quick.verdicts", "judge.quick.on_error",
}

var outsideActions = map[string]effect.Action{OutsidePrompt: effect.Ask, OutsideDeny: effect.Deny, OutsideAllow: effect.Allow}

// Load reads the configuration of a workspace, and lays the choices over it. A choice
// that this version does not know breaks it, since it may be a stricter one.
func (c Choices) Load(sys paths.System, ws effect.Workspace) Config {
	files := Load(sys, ws)
	if len(c) == 0 {
		return files
	}
	assignments, err := c.read()
	if err != nil {
		files.Broken = cmp.Or(files.Broken, "the session's own settings: "+err.Error())
		return files
	}
	project := files.layer(fromProject)
	below, above := outsideLayers(c[Outside], files, ws)
	return newConfig(append(without(files.layers, fromProject), below, project, above, judgeLayer(assignments, project))...)
}

// SessionAllowsOutside reports whether a session's choice allows anything outside the workspace.
func (c Config) SessionAllowsOutside() bool {
	return slices.Contains(slices.Collect(maps.Values(c.layer(fromOutsideChoice).override)), effect.Allow)
}

// WithoutOutsideChoice returns a loaded configuration as it would be without a session's outside setting.
func (c Config) WithoutOutsideChoice() Config {
	return newConfig(without(c.layers, fromOutsideChoice)...)
}

// Check returns what is wrong with the first choice that a file could not make either.
func (c Choices) Check() error {
	_, err := c.read()
	return err
}

// read checks the choices, and returns those for the judges as a file's reader makes them.
func (c Choices) read() ([]assignment, error) {
	var assignments []assignment
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if !slices.Contains(choiceKeys, key) {
			return nil, fmt.Errorf("%q cannot be set for a session (nearest valid key: %s)", key, nearest(key, choiceKeys))
		}
		if key == Outside {
			if _, ok := outsideActions[c[key]]; !ok {
				return nil, fmt.Errorf("outside cannot be %q: use one of prompt, deny, allow", c[key])
			}
			continue
		}
		literal, err := JudgeChange{strings.TrimPrefix(key, "judge."), c[key]}.literal()
		if err != nil {
			return nil, err
		}
		if literal == "" && !strings.HasSuffix(key, ".model") {
			return nil, fmt.Errorf("%s cannot be %q for a session", key, c[key])
		}
		assignments = append(assignments, reader{}.readText(key+" = "+cmp.Or(literal, `""`)).assignments...)
	}
	return assignments, nil
}

// outsideLayers turns the outside setting into overrides above the project's file, less those
// that would loosen it or lift a denial. One that the project overrules still tightens the
// user's file, from below the project: an untrusted project must not be able to cancel it.
func outsideLayers(value string, files Config, ws effect.Workspace) (below, above layer) {
	action, chosen := outsideActions[value]
	if !chosen {
		return layer{absent: true}, layer{absent: true}
	}
	rules := []effect.Rule{effect.OutsideWrite}
	if !files.InForce(effect.OutsideRead).Runs() {
		rules = append(rules, effect.OutsideRead)
	}
	if action == effect.Deny { // an unresolved path may lie outside; it may also be a secret, so only a denial covers it
		rules = append(rules, effect.UnresolvedPath)
	}
	below = layer{source: fromUser, mayLoosen: true, override: map[effect.Rule]effect.Action{}}
	above = layer{source: fromOutsideChoice, mayLoosen: true, override: map[effect.Rule]effect.Action{}}
	project := fold(files.layer(fromProject))
	for _, id := range rules {
		switch limit, stated := project.Override[id]; {
		case stated && limit < action:
			above.ignored = append(above.ignored, fmt.Sprintf("%s stays %s, as the project's %s sets it", id, limit, projectFile))
			if action < files.Action(id) {
				below.override[id] = action
			}
		case files.InForce(id) == effect.Deny && action != effect.Deny:
			above.ignored = append(above.ignored, fmt.Sprintf("%s stays deny, as your configuration sets it", id))
		default:
			above.override[id] = action
		}
	}
	if len(ws.Fences) > 0 && action != effect.Deny {
		above.ignored = append(above.ignored, "changes outside stay denied, since this workspace is isolated")
	}
	return below, above
}

// judgeLayer holds the choices for the judges, less those that would loosen the project's file.
func judgeLayer(assignments []assignment, project layer) layer {
	l := layer{source: fromJudgeChoices, mayLoosen: true}
	for _, a := range assignments {
		if project.states(a.key) && loosensJudges(a, project) {
			l.ignored = append(l.ignored, fmt.Sprintf("%s stays as the project's %s sets it", a.key, projectFile))
		} else {
			l.assignments = append(l.assignments, a)
		}
	}
	return l
}

// loosensJudges reports whether the assignment switches on judges that the project
// switches off or, for a trusted project, makes one of them deny less.
func loosensJudges(a assignment, project layer) bool {
	before, after := fold(project).Judges, fold(project, layer{assignments: []assignment{a}}).Judges
	return before.Mode == JudgeOff && after.Mode != JudgeOff ||
		project.mayLoosen && (before.LLM.deniesMore(after.LLM) || before.Quick.deniesMore(after.Quick))
}

func (j Judge) deniesMore(than Judge) bool {
	ranks := []Verdicts{AllowDefer, AllowDenyDefer, AllowDeny}
	return j.DenyOnError && !than.DenyOnError || slices.Index(ranks, j.Verdicts) > slices.Index(ranks, than.Verdicts)
}
