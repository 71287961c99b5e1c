package importer

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
)

// readAccessDenied reads pi-access-denied's block of pi's settings. There, as in
// stile, the most specific path wins.
func readAccessDenied(s *collector) {
	for _, src := range s.open("accessDenied", agentpaths.Pi.Dir(s.sys)+"/settings.json", ".pi/settings.json") {
		accessMode(src)
		for _, m := range members(src.json) {
			switch m.key {
			case "mode", "tools":
			case "allowedPaths":
				src.eachText(m, func(e entry, path string) {
					e.proposePath(s.sys.ExpandAnyHome(path), effect.Allow, importedPath{access: reading | writing, excepts: true})
				})
			case "deniedPaths":
				for _, group := range m.value.Array() {
					deniedGroup(src, group)
				}
			default:
				src.entryOf(m).unknown()
			}
		}
	}
}

// accessMode carries over the mode, which covers the shell's reads as well as every change.
func accessMode(src *source) {
	action, e := effect.Ask, src.entry("mode", "prompt")
	switch mode := field(src.json, "mode").Str; mode {
	case "allow":
		src.entry("mode", mode).note(Unsafe, "it would let anything outside the project be changed")
		return
	case "deny":
		action, e = effect.Deny, src.entry("mode", mode)
	}
	tools := field(src.json, "tools")
	checks := func(tool string) bool {
		return len(tools.Array()) == 0 || slices.ContainsFunc(tools.Array(), func(named gjson.Result) bool { return named.Str == tool })
	}
	if !checks("bash") || !checks("write") || !checks("edit") {
		src.entry("tools", spelled(tools)).note(Unsafe, "it would let the other tools change anything outside the project")
	}
	e.propose(importedRule{action: action, outside: &importedOutside{rule: effect.OutsideWrite}})
	if checks("bash") {
		e.propose(importedRule{action: action, outside: &importedOutside{rule: effect.OutsideRead, shellOnly: true}})
	}
}

func deniedGroup(src *source, group gjson.Result) {
	list := field(group, "paths")
	if !list.Exists() {
		src.entry("deniedPaths", spelled(group)).malformed()
	}
	src.eachText(member{"deniedPaths", list}, func(e entry, path string) {
		denial := config.PathRule{Kind: config.PathDeny, Reason: field(group, "reason").Str}
		e.proposePath(src.sys.ExpandAnyHome(path), effect.Deny, importedPath{PathRule: denial, access: reading | writing, sparesProject: true})
	})
}
