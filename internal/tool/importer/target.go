package importer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// A target is one of stile's files, as it takes the imported rules that belong in it.
type target struct {
	*collector
	draft config.Draft
	added config.Draft  // the additions alone
	user  *config.Draft // what a project's file lies over, or nil
	// loosens says that a project's file holds something that needs trust.
	loosens  bool
	examples []catalog.Example // read when first needed
}

// A refusal says why an imported rule is left out.
type refusal struct {
	outcome Outcome
	why     string
}

func refuse(outcome Outcome, format string, values ...any) *refusal {
	return &refusal{outcome, fmt.Sprintf(format, values...)}
}

func (t *target) isProject() bool { return t.user != nil }

// settings returns all that would be in force with the draft trusted.
func (t *target) settings() config.Settings {
	if t.isProject() {
		return t.draft.Over(t.user)
	}
	return t.draft.Settings()
}

// edit makes a change to the file, and to the text that shows the additions.
func (t *target) edit(loosens bool, change func(*config.Draft) error) *refusal {
	draft, added := t.draft, t.added
	for _, d := range []*config.Draft{&draft, &added} {
		if err := change(d); err != nil {
			return refuse(Unsupported, "%v", err)
		}
	}
	t.draft, t.added, t.loosens = draft, added, t.loosens || loosens
	return nil
}

// add returns nil if the file now has the imported rule, or had it before.
func (t *target) add(imp importedRule) *refusal {
	switch {
	case imp.rule != nil:
		return t.addRule(*imp.rule)
	case imp.lost != "":
		return t.vetLost(imp)
	case imp.path != nil:
		return t.addPath(imp)
	case imp.outside != nil:
		return t.addOutside(imp)
	}
	return t.addJudge(imp)
}

func (t *target) addRule(rule config.Rule) *refusal {
	if t.has(rule) {
		return nil
	}
	var r *refusal
	switch {
	case rule.Tool != "":
		r = t.vetTool(rule)
	case rule.Action == effect.Allow:
		rule, r = t.vetCommand(rule)
	case rule.Action == effect.Ask && rule.Command != "" && t.overridesToDeny():
		rule = asRegex(rule) // a command rule would turn those denials into questions
	}
	if r != nil || t.has(rule) {
		return r
	}
	return t.edit(rule.Action == effect.Allow, func(d *config.Draft) error { return d.AddRule(rule) })
}

// has reports whether the file has the rule, or a stricter one for the same restriction.
func (t *target) has(rule config.Rule) bool {
	return slices.ContainsFunc(t.draft.Settings().Rules, func(own config.Rule) bool {
		same := own.Command == rule.Command && own.Text == rule.Text && own.Regex == rule.Regex && own.Tool == rule.Tool
		return same && (own.Action == rule.Action || own.Action < rule.Action && rule.Action != effect.Allow)
	})
}

func (t *target) overridesToDeny() bool {
	for _, action := range t.settings().Override {
		if action == effect.Deny {
			return true
		}
	}
	return false
}

func (t *target) addPath(imp importedRule) *refusal {
	if slices.ContainsFunc(t.draft.Settings().Paths, func(own config.PathRule) bool { return own.Kind == imp.path.Kind && own.Path == imp.path.Path }) {
		return nil
	}
	if imp.action == effect.Allow {
		if r := t.vetPath(imp); r != nil {
			return r
		}
	}
	return t.edit(imp.action == effect.Allow, func(d *config.Draft) error { return d.AddPath(imp.path.PathRule) })
}

func (t *target) addOutside(imp importedRule) *refusal {
	now, id := t.settings(), imp.outside.rule
	key := "paths.outside_" + strings.TrimPrefix(string(id), "path.outside.")
	switch exempt := slices.DeleteFunc(slices.Clone(now.OutsideExempt), func(tool string) bool {
		return tool == "read" && (imp.outside.shellOnly || id == effect.OutsideWrite)
	}); {
	case len(exempt) > 0:
		return refuse(Unsupported, "your paths.tools leaves the %s tool out", exempt[0])
	case now.Action(id) <= imp.action:
		return nil
	case t.draft.Sets(key) || t.draft.Sets("override."+string(id)):
		return refuse(Unsupported, "your configuration sets %s to %s, and that is kept", id, now.Action(id))
	}
	// The read tool is exempted only while nobody else wants its reads held back.
	exempts := imp.outside.shellOnly && now.Action(id) == effect.Allow && !t.draft.Sets("paths.tools") && !slices.ContainsFunc(t.imported, func(other importedRule) bool {
		return other.outside != nil && other.outside.rule == id && !other.outside.shellOnly
	})
	return t.edit(false, func(d *config.Draft) error {
		if err := d.Set(key, config.Quote(imp.action.String())); err != nil || !exempts {
			return err
		}
		return d.Set("paths.tools", `["shell", "write"]`)
	})
}

// addJudge takes all of a judge's settings or none, so that one's model never goes to another's server.
func (t *target) addJudge(imp importedRule) *refusal {
	set := func(d *config.Draft) error {
		for _, s := range imp.judge {
			if err := d.Set("judge."+s.key, s.literal); err != nil {
				return err
			}
		}
		return nil
	}
	if !t.draft.Sets("judge") {
		return t.edit(true, set)
	}
	if again := t.draft; set(&again) == nil && reflect.DeepEqual(again.Settings().Judges, t.draft.Settings().Judges) {
		return nil
	}
	return refuse(Unsupported, "%s sets up another judge, and that is kept", t.sys.Abbreviate(t.draft.Path))
}
