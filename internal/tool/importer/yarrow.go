package importer

import (
	"cmp"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
)

// readYarrow reads the user's overrides. Stile's built-in rules take the place of the packaged ones.
func readYarrow(s *collector) {
	for _, src := range s.open("", agentpaths.Pi.Dir(s.sys)+"/yarrow/permissions.json") {
		for _, m := range members(src.json) {
			switch m.key {
			case "catastrophicPatterns":
				yarrowPatterns(src, m, effect.Deny)
			case "dangerousPatterns", "shellTrickPatterns":
				yarrowPatterns(src, m, effect.Ask)
			case "secretPaths":
				yarrowPaths(src, m, config.PathSecret)
			case "protectedPaths":
				yarrowPaths(src, m, config.PathProtected)
			case "autoApprovedCommands":
				src.eachText(m, func(e entry, program string) { e.proposeCommand(program+" *", effect.Allow, "") })
			case "classifier":
				yarrowJudge(src, m)
			default:
				src.entryOf(m).unknown()
			}
		}
	}
}

func yarrowPatterns(src *source, list member, action effect.Action) {
	for _, item := range list.value.Array() {
		pattern := field(item, "pattern").Str
		e := src.entry(list.key, cmp.Or(pattern, spelled(item)))
		rule := config.Rule{Text: pattern, Action: action, Reason: field(item, "description").Str}
		if field(item, "match").Str == "regex" {
			rule.Text, rule.Regex = "", pattern
		}
		if pattern == "" {
			e.malformed()
		} else {
			e.proposeRule(rule)
		}
	}
}

func yarrowPaths(src *source, list member, kind config.PathKind) {
	src.eachText(list, func(e entry, path string) {
		e.proposePath(src.sys.Expand(path), effect.Deny, importedPath{PathRule: config.PathRule{Kind: kind}, access: reading | writing})
	})
}

func yarrowJudge(src *source, m member) {
	if !m.value.IsObject() {
		src.entryOf(m).malformed()
		return
	}
	// yarrow fills in each field that is left out.
	model := cmp.Or(field(m.value, "provider").Str, "openrouter") + "/" + cmp.Or(field(m.value, "model").Str, "@preset/flash")
	settings := []setting{{"mode", `"llm"`}}
	if blocks := field(m.value, "blocksBeforeAsking"); blocks.Exists() {
		settings = append(settings, setting{"blocks_before_asking", literal(blocks)})
	}
	src.entry(m.key, model).propose(importedRule{action: effect.Allow, judge: append(settings, hostModel("llm", model)...)})
}
