package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
)

// readClaude reads Claude Code's permissions. There, as in stile, the strictest matching rule wins.
func readClaude(s *collector) {
	for _, src := range s.open("permissions", agentpaths.Claude.Dir(s.sys)+"/settings.json", ".claude/settings.json", ".claude/settings.local.json") {
		for _, m := range members(src.json) {
			switch action, isList := actionNamed(m.key); {
			case isList:
				src.eachText(m, func(e entry, rule string) { claudeRule(e, rule, action) })
			case m.key == "additionalDirectories":
				src.eachText(m, func(e entry, dir string) {
					e.proposePath(s.sys.Expand(dir), effect.Allow, importedPath{access: reading | writing})
				})
			case m.key != "defaultMode":
				src.entryOf(m).unknown()
			case m.value.Str == "bypassPermissions":
				src.entryOf(m).note(Unsafe, "it would switch every question off")
			default:
				src.entryOf(m).note(Unsupported, "the mode stays Claude Code's own; `stile mode` sets stile's")
			}
		}
	}
}

// actionNamed reads the three actions that the other tools have.
func actionNamed(name string) (action effect.Action, ok bool) {
	err := action.UnmarshalText([]byte(name))
	return action, err == nil && action != effect.Notify && action != effect.Review
}

// claudeRule reads Tool or Tool(specifier).
func claudeRule(e entry, rule string, action effect.Action) {
	tool, specifier, opened := strings.Cut(rule, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	specifier = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(specifier)
	switch op, _ := operationOf(tool); {
	case opened != closed, tool == "", strings.ContainsAny(tool, " )"):
		e.malformed()
	case specifier == "", specifier == "*":
		for _, name := range claudeTools(tool) {
			e.proposeRule(config.Rule{Tool: name, Action: action})
		}
	case tool == "Bash":
		claudeCommand(e, specifier, action)
	case op == effect.OpRead, op == effect.OpSearch, op == effect.OpList:
		claudePath(e, specifier, action, reading)
	case op == effect.OpEdit, op == effect.OpWrite:
		claudePath(e, specifier, action, writing)
	case op == effect.OpFetch && action == effect.Allow:
		e.note(Needless, "stile already allows it")
	case op == effect.OpFetch:
		e.note(Unsupported, "stile has no rules for web addresses")
	default:
		e.note(Unsupported, "stile has no rules for this tool's arguments")
	}
}

// claudeTools returns the tools that a bare name stands for.
func claudeTools(name string) []string {
	switch {
	case name == "Edit":
		return []string{"Edit", "MultiEdit", "NotebookEdit", "Write"}
	case name == "Read":
		return []string{"Read", "Grep"}
	case strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1 && !strings.HasSuffix(name, "*"):
		return []string{name + "__*"}
	}
	return []string{name}
}

func claudeCommand(e entry, pattern string, action effect.Action) {
	// Bash(name:value) is about one of the tool's other inputs.
	name, value, _ := strings.Cut(pattern, ":")
	if value != "" && pattern != "timeout:*" && slices.Contains([]string{"run_in_background", "dangerouslyDisableSandbox", "timeout", "description"}, name) {
		e.note(Unsupported, "stile has no rules for this tool's arguments")
		return
	}
	// The older spelling of a last " *". A restriction that ends within a word, as in "curl https://:*", is read widely.
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = prefix + " *"
		if action != effect.Allow && strings.TrimRightFunc(prefix, unicode.IsPunct) != prefix {
			pattern = prefix + "*"
		}
	}
	e.proposeCommand(pattern, action, "")
}

// claudePath reads a pattern in the manner of gitignore. It starts at the root
// with //, at home with ~/, and with one slash at the project or the user's settings.
func claudePath(e entry, pattern string, action effect.Action, a access) {
	src := e.from
	switch name := strings.TrimSuffix(strings.TrimPrefix(pattern, "**/"), "/**"); {
	case strings.HasPrefix(pattern, "//"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "/"):
		anchor := src.dir
		if !src.inProject() {
			anchor = src.sys.Dir(src.file)
		}
		if action != effect.Allow && src.sys.Within(pattern, src.sys.Home) {
			e.note(Altered, "one slash starts at "+src.sys.Abbreviate(anchor)+" in Claude Code, and so it does here: a path from the root has two")
		}
		pattern = anchor + pattern
	case pattern == "**":
		pattern = "./"
	case src.inProject() && action == effect.Deny && !strings.ContainsAny(strings.TrimSuffix(name, "/"), "/*?[~!"):
		e.note(Altered, "it covers that name at the top of the project, and not further down")
		pattern = name
	}
	e.proposePath(src.sys.Expand(pattern), action, importedPath{access: a})
}
