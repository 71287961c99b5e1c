package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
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
// project's file sets: see [Config.Unheeded].
type Choices map[string]string

// Outside is the key of the outside setting, and these are its values.
const (
	Outside       = "outside"
	OutsidePrompt = "prompt"
	OutsideDeny   = "deny"
	OutsideAllow  = "allow"
)

const choiceKeys = `outside judge.mode
	judge.llm.api judge.llm.model judge.llm.timeout judge.llm.verdicts judge.llm.on_error
	judge.quick.api judge.quick.model judge.quick.timeout judge.quick.verdicts judge.quick.on_error`

// Check returns what is wrong with the first choice that a file could not make either.
func (c Choices) Check() error {
	_, err := c.read()
	return err
}

// read returns the changes to the judges, which the files' own reader makes.
func (c Choices) read() ([]change, error) {
	var r reader
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if valid := strings.Fields(choiceKeys); !slices.Contains(valid, key) {
			return nil, fmt.Errorf("%q cannot be set for a session (nearest valid key: %s)", key, nearest(key, valid))
		}
		if key == Outside {
			if _, ok := outsideAction(c[key]); !ok {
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
		root, err := parse([]byte(key + " = " + cmp.Or(literal, `""`)))
		if err != nil {
			return nil, err
		}
		r.readFile(root)
	}
	return r.changes, nil
}

func outsideAction(value string) (action effect.Action, ok bool) {
	switch value {
	case OutsidePrompt:
		return effect.Ask, true
	case OutsideAllow:
		return effect.Allow, true
	}
	return effect.Deny, value == OutsideDeny
}

// over returns the choices as a layer over files, less what they may not loosen,
// and says what that is.
func (c Choices) over(files Config, project layer, ws effect.Workspace) (top layer, unheeded []string, err error) {
	changes, err := c.read()
	if err != nil {
		return layer{}, nil, err
	}
	top.override, unheeded = c.outside(files, project.settings())
	if len(ws.Fences) > 0 && c[Outside] != "" && c[Outside] != OutsideDeny {
		unheeded = append(unheeded, "changes outside stay denied, since this workspace is isolated")
	}
	for _, change := range changes {
		if project.holds(change, files.Trusted) {
			unheeded = append(unheeded, fmt.Sprintf("%s stays as the project's %s sets it", change.key, projectFile))
		} else {
			top.changes = append(top.changes, change)
		}
	}
	return top, unheeded, nil
}

func (c Choices) outside(files Config, project Settings) (override map[effect.Rule]effect.Action, unheeded []string) {
	action, chosen := outsideAction(c[Outside])
	if !chosen {
		return nil, nil
	}
	rules := []effect.Rule{effect.OutsideWrite}
	if !files.InForce(effect.OutsideRead).Runs() {
		rules = append(rules, effect.OutsideRead)
	}
	if action == effect.Deny { // it may lie outside, but it may also be a secret, so it is never allowed
		rules = append(rules, effect.UnresolvedPath)
	}
	override = map[effect.Rule]effect.Action{}
	for _, id := range rules {
		switch held, set := project.Override[id]; {
		case set && held < action:
			unheeded = append(unheeded, fmt.Sprintf("%s stays %s, as the project's %s sets it", id, held, projectFile))
		case files.InForce(id) == effect.Deny && action != effect.Deny:
			unheeded = append(unheeded, fmt.Sprintf("%s stays deny, as your configuration sets it", id))
		default:
			override[id] = action
		}
	}
	return override, unheeded
}

// holds reports whether a project's file is stricter with the judges than the change would be.
func (l layer) holds(c change, trusted bool) bool {
	if !l.sets(c.key) {
		return false
	}
	set := l.settings()
	chosen := set
	c.apply(&chosen)
	before, after := set.Judges, chosen.Judges
	return before.Mode == JudgeOff && after.Mode != JudgeOff ||
		trusted && (before.LLM.deniesMore(after.LLM) || before.Quick.deniesMore(after.Quick))
}

func (j Judge) deniesMore(than Judge) bool {
	ranks := []Verdicts{AllowDefer, AllowDenyDefer, AllowDeny}
	return j.DenyOnError && !than.DenyOnError || slices.Index(ranks, j.Verdicts) > slices.Index(ranks, than.Verdicts)
}
