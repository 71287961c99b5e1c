package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
)

// readClassifier reads pi-permission-classifier, whose project file replaces the user's field by field.
func readClassifier(s *collector) {
	const file = "extensions/pi-permission-classifier/config.json"
	var users gjson.Result
	for _, src := range s.open("", agentpaths.Pi.Dir(s.sys)+"/"+file, ".pi/"+file) {
		classifierJudges(src, users)
		if !src.inProject() {
			users = src.json
		}
	}
}

// classifierJudges repeats the user's mode and models in a project's file, so that it stands by itself.
func classifierJudges(src *source, users gjson.Result) {
	mode := cmp.Or(field(src.json, "mode").Str, field(users, "mode").Str, "llm")
	e := src.entry("mode", mode)
	settings := slices.Concat([]setting{{"mode", config.Quote(mode)}},
		hostModel("llm", cmp.Or(modelOf(src.json), modelOf(users))), judgeSettings(src, "llm", src.json))
	quick := field(src.json, "quickJudge")
	model := modelOf(quick)
	if !quick.Exists() {
		model = modelOf(field(users, "quickJudge"))
	}
	switch {
	case model != "":
		settings = slices.Concat(settings, hostModel("quick", model), judgeSettings(src, "quick", quick))
	case strings.HasPrefix(mode, "quick"):
		e.note(Unsupported, "quickJudge names no model")
		return
	}
	e.propose(importedRule{action: effect.Allow, judge: settings})
}

func judgeSettings(src *source, name string, object gjson.Result) (settings []setting) {
	for _, m := range members(object) {
		s := setting{name + "." + m.key, literal(m.value)}
		switch m.key {
		case "mode", "provider", "model", "quickJudge", "$schema":
			continue
		case "instructions", "verdicts", "guidance":
		case "onError":
			s.key = name + ".on_error"
		case "allowThreshold":
			s.key = name + ".allow_threshold"
		case "denyThreshold":
			s.key = name + ".deny_threshold"
		case "contextBudgetBytes":
			s.key = "context_budget"
		case "timeoutMs":
			s = setting{name + ".timeout", config.Quote(m.value.Raw + "ms")}
		default:
			src.entryOf(m).unknown()
			continue
		}
		var alone config.Draft
		if err := alone.Set("judge."+s.key, s.literal); err != nil {
			src.entryOf(m).note(Unsupported, err.Error())
		} else {
			settings = append(settings, s)
		}
	}
	return settings
}

// modelOf is empty for the session's own model.
func modelOf(object gjson.Result) string {
	provider, model := field(object, "provider").Str, field(object, "model").Str
	if provider == "" || model == "" {
		return ""
	}
	return provider + "/" + model
}

// hostModel has the agent call the model, so that no key is copied.
func hostModel(judge, model string) []setting {
	settings := []setting{{judge + ".api", `"host"`}}
	if model != "" {
		settings = append(settings, setting{judge + ".model", config.Quote(model)})
	}
	return settings
}

// literal spells a value in TOML. What is no number or flag becomes text, for the reader to judge.
func literal(value gjson.Result) string {
	if value.Type == gjson.Number || value.IsBool() {
		return value.Raw
	}
	return config.Quote(value.String())
}
