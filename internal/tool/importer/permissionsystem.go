package importer

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
)

// readPermissionSystem reads pi-permission-system. There the last match on a surface
// wins, while in stile the strictest does.
func readPermissionSystem(s *collector) {
	const file = "extensions/pi-permission-system/config.json"
	for _, src := range s.open("", agentpaths.Pi.Dir(s.sys)+"/"+file, ".pi/"+file) {
		for _, m := range members(src.json) {
			switch {
			case m.key == "permission" && m.value.IsObject():
				for _, surface := range members(m.value) {
					readSurface(src, surface)
				}
			case m.key == "$schema", m.value.Type == gjson.False, spelled(m.value) == "[]":
			case m.key == "yoloMode":
				src.entryOf(m).note(Unsafe, "it would switch every question off")
			default:
				src.entryOf(m).unknown()
			}
		}
	}
}

// A clause is one pattern of a surface.
type clause struct {
	entry
	surface, pattern, reason string
	action                   effect.Action
}

func (c clause) catchesAll() bool { return strings.Trim(c.pattern, "*") == "" }

// covers reports whether c matches all that other does.
func (c clause) covers(other clause) bool {
	return policy.MatchesCommand(c.pattern, other.pattern) && policy.MatchesCommand(c.pattern, strings.TrimSuffix(other.pattern, " *"))
}

func readSurface(src *source, surface member) {
	clauses := clausesOf(src, surface)
	var live []clause
	for i, c := range clauses {
		if at := slices.IndexFunc(clauses[i+1:], func(later clause) bool { return later.covers(c) }); at >= 0 {
			c.note(Needless, "it never applies, since the later `"+clauses[i+1+at].pattern+"` wins")
		} else {
			live = append(live, c)
		}
	}
	var kept []clause
	for i, c := range live {
		excepted := slices.ContainsFunc(live[i+1:], func(later clause) bool { return later.action > c.action })
		switch at := slices.IndexFunc(kept, func(wider clause) bool { return wider.action < c.action && wider.covers(c) }); {
		case at >= 0:
			c.note(Unsupported, "in stile the stricter rule wins, so the "+kept[at].action.String()+" for `"+kept[at].pattern+"` holds here too")
		case c.catchesAll():
			c.proposeForAll(excepted)
		default:
			before := len(src.imported)
			c.proposeForPattern()
			if len(src.imported) > before {
				kept = append(kept, c)
			}
		}
	}
}

func clausesOf(src *source, surface member) (clauses []clause) {
	patterns := members(surface.value)
	if !surface.value.IsObject() {
		patterns = []member{{"*", surface.value}}
	}
	for _, m := range patterns {
		c := clause{surface: surface.key, pattern: src.sys.Expand(m.key), reason: field(m.value, "reason").Str}
		name := spelled(m.value)
		if m.value.IsObject() {
			name = field(m.value, "action").Str
		}
		c.entry = src.entry(surface.key, name)
		if surface.value.IsObject() {
			c.entry = src.entry(surface.key+" "+config.Quote(m.key), name)
		}
		if action, ok := actionNamed(name); ok && m.key != "" {
			c.action = action
			clauses = append(clauses, c)
		} else {
			c.malformed()
		}
	}
	return clauses
}

// access returns what the clause's surface does with paths, or zero.
func (c clause) access() access {
	switch c.surface {
	case "path", "external_directory":
		return reading | writing
	case "path_read", "external_directory_read", "read", "grep", "find", "ls":
		return reading
	case "path_write", "external_directory_write", "write", "edit":
		return writing
	}
	return 0
}

func (c clause) isOutside() bool {
	return c.access() != 0 && strings.HasPrefix(c.surface, "external_directory")
}

func (c clause) proposeForAll(excepted bool) {
	isPath := c.access() != 0 && strings.HasPrefix(c.surface, "path")
	switch {
	case c.isOutside():
		c.proposeOutside()
	case c.action == effect.Allow && (isPath || c.surface == "skill"):
		c.note(Needless, "it only keeps this kind of question from being asked")
	case c.action == effect.Allow && c.access() == reading:
		c.note(Needless, "stile already allows reads, and asks about secrets")
	case c.action == effect.Allow && (c.access() == writing || c.surface == "*" || c.surface == "bash" || c.surface == "mcp"):
		c.note(Unsafe, "it would let every such call run, whatever that does")
	case c.surface == "skill":
		c.note(Unsupported, "stile has no rules for skills")
	case c.surface == "*", isPath, excepted, c.surface == "bash" && c.action == effect.Ask:
		c.note(Unsupported, "stile's own analysis decides what no rule names, and runs what it proves harmless")
	case c.surface == "mcp":
		c.proposeRule(config.Rule{Tool: "mcp__*", Action: c.action, Reason: c.reason})
		fallthrough
	default:
		c.proposeRule(config.Rule{Tool: c.surface, Action: c.action, Reason: c.reason})
	}
}

func (c clause) proposeOutside() {
	switch {
	case c.action != effect.Allow:
		for _, side := range []struct {
			access
			rule effect.Rule
		}{{reading, effect.OutsideRead}, {writing, effect.OutsideWrite}} {
			if c.access()&side.access != 0 {
				c.propose(importedRule{action: c.action, outside: &importedOutside{rule: side.rule}})
			}
		}
	case c.access() == reading:
		c.note(Needless, "stile allows such reads by default")
	default:
		c.note(Unsafe, "it would let anything outside the project be changed")
	}
}

func (c clause) proposeForPattern() {
	want := importedPath{PathRule: config.PathRule{Reason: c.reason}, access: c.access(), sparesProject: c.isOutside()}
	switch {
	case c.surface == "bash":
		c.proposeCommand(c.pattern, c.action, c.reason)
	case want.access == 0:
		c.note(Unsupported, "stile has no rules for this tool's arguments")
	case c.action == effect.Allow && !c.isOutside():
		c.note(Needless, "it opens nothing outside the project, and stile already allows work inside")
	default:
		// Where writes have a surface of their own, the general one cannot be known to open them.
		if c.action == effect.Allow && c.surface == "external_directory" && field(field(c.from.json, "permission"), "external_directory_write").Exists() {
			want.access = reading
		}
		c.proposePath(c.pattern, c.action, want)
	}
}
