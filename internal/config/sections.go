package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/stile/stile/internal/effect"
)

func (r *reader) readFile(root *node) {
	r.override = map[effect.Rule]effect.Action{}
	if r.team {
		r.keepToTeamKeys(root)
	}
	for _, n := range r.fields(root, "preset", "paths", "rule", "override", "tools", "risk", "apps", "ask", "audit", "sandbox", "undo", "judge") {
		switch n.key {
		case "tools":
			r.readToolRisks(n)
		case "risk":
			r.readRiskActions(n)
		case "apps":
			r.readApps(n)
		case "ask":
			r.readAsk(n)
		case "audit":
			r.readAudit(n)
		case "undo":
			r.readUndo(n)
		case "sandbox":
			r.readSandbox(n)
		case "judge":
			r.readJudges(n)
		case "preset":
			r.preset, _ = r.choice(n, "balanced", "focused", "jail")
		case "paths":
			r.readPaths(n)
		case "rule":
			r.readRules(n.list())
		}
	}
	// Read last, so that it beats outside_read and outside_write wherever it stands.
	if n := root.find("override"); n != nil {
		r.readOverrides(n)
	}
}

func (r *reader) readPaths(table *node) {
	for _, n := range r.fields(table, "allow", "deny", "protected", "secret", "outside_read", "outside_write", "tools") {
		switch n.key {
		case "allow":
			r.addPaths(n, PathAllow, "")
		case "protected":
			r.addPaths(n, PathProtected, "")
		case "secret":
			r.addPaths(n, PathSecret, "")
		case "deny":
			for _, item := range n.list() {
				r.readDenial(item)
			}
		case "outside_read":
			r.setOverride(effect.OutsideRead, n)
		case "outside_write":
			r.setOverride(effect.OutsideWrite, n)
		case "tools":
			r.readTools(n)
		}
	}
}

// readTools skips the whole list for one bad name, since leaving a tool out loosens.
func (r *reader) readTools(n *node) {
	all := []string{"shell", "read", "write"}
	exempt := slices.Clone(all)
	for _, item := range n.list() {
		tool, ok := r.choice(item, all...)
		if !ok {
			return
		}
		exempt = slices.DeleteFunc(exempt, func(t string) bool { return t == tool })
	}
	r.exempt = &exempt
}

func (r *reader) readDenial(n *node) {
	if n.kind != unstable.Table {
		r.addPaths(n, PathDeny, "")
		return
	}
	var denied *node
	var reason string
	for _, field := range r.fields(n, "paths", "reason") {
		if field.key == "paths" {
			denied = field
		} else {
			reason, _ = r.text(field)
		}
	}
	if denied == nil {
		r.skip(n, "a [[paths.deny]] table needs paths")
		return
	}
	r.addPaths(denied, PathDeny, reason)
}

func (r *reader) addPaths(n *node, kind PathKind, reason string) {
	for _, item := range n.list() {
		written, ok := r.text(item)
		if !ok {
			continue
		}
		places, err := r.places(written)
		if err != nil {
			r.skip(item, fmt.Sprintf("the path %q %v", written, err))
		}
		for _, place := range places {
			r.paths = append(r.paths, PathRule{Kind: kind, Path: place, Reason: reason, Own: r.roots == nil && !r.team})
		}
	}
}

// places returns the absolute paths that a written one means: for a relative
// path, one in each worktree.
func (r *reader) places(written string) ([]string, error) {
	p := r.sys.Expand(strings.TrimSuffix(written, "/**"))
	switch {
	case strings.TrimSpace(p) == "":
		return nil, errors.New("is empty")
	case strings.ContainsAny(p, "*?"):
		return nil, errors.New("is a pattern: name a file, or a folder to cover all that is under it")
	case strings.ContainsAny(p[:1], "~$%"):
		return nil, errors.New("cannot be expanded: only ~ and $HOME are")
	case r.sys.IsAbs(p):
		return []string{r.sys.Abs("/", p)}, nil
	case r.roots == nil:
		return nil, errors.New("is relative: start it with / or ~, or put it in a project's " + projectFile)
	}
	places := make([]string, len(r.roots))
	for i, root := range r.roots {
		places[i] = r.sys.Abs(root, p)
	}
	return places, nil
}

func (r *reader) readOverrides(table *node) {
	if table.kind != unstable.Table {
		r.skip(table, "override must be a table of rule ids and actions")
		return
	}
	for _, n := range table.items {
		r.readOverride(effect.Rule(n.key), n)
	}
}

func (r *reader) readOverride(id effect.Rule, n *node) {
	switch {
	case n.kind == unstable.Table: // TOML nests an id that is written without quotes
		for _, item := range n.items {
			r.readOverride(id+"."+effect.Rule(item.key), item)
		}
	case !id.BuiltIn():
		var ids []string
		for _, info := range effect.Rules() {
			ids = append(ids, string(info.ID))
		}
		r.skip(n, fmt.Sprintf("unknown rule %q (nearest valid key: %s)", id, nearest(string(id), ids)))
	case id.Info().Action == effect.Deny || id == effect.ConfigBroken:
		r.skip(n, fmt.Sprintf("the rule %s cannot be overridden", id))
	default:
		r.setOverride(id, n)
	}
}

func (r *reader) setOverride(id effect.Rule, n *node) {
	if action, ok := r.action(n); ok {
		r.override[id] = action
	}
}
