package config

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/stile/stile/internal/effect"
)

// readRoot holds the keys of a file. docs/configuration.md describes them.
func (r *reader) readRoot(root *node) {
	r.override = map[effect.Rule]effect.Action{}
	if r.source == fromTeam {
		r.dropMachineKeys(root)
	}
	var overrides *node
	r.readTable(root,
		field{"preset", func(n *node) { r.preset, _ = r.oneOf("balanced", "focused", "jail")(n) }},
		r.section("paths",
			field{"allow", func(n *node) { r.addPaths(n, PathAllow, "") }},
			field{"deny", r.readDenials},
			field{"protected", func(n *node) { r.addPaths(n, PathProtected, "") }},
			field{"secret", func(n *node) { r.addPaths(n, PathSecret, "") }},
			field{"outside_read", func(n *node) { r.setOverride(effect.OutsideRead, n) }},
			field{"outside_write", func(n *node) { r.setOverride(effect.OutsideWrite, n) }},
			field{"tools", r.readCoveredTools}),
		field{"rule", r.readRules},
		field{"override", func(n *node) { overrides = n }},
		r.dictionary("tools", r.readToolRisk),
		r.section("risk", r.riskAction(effect.Low), r.riskAction(effect.Medium), r.riskAction(effect.High), r.riskAction(effect.Critical)),
		r.dictionary("apps", r.readApp),
		r.section("ask",
			setting(r, "via", r.oneOf(string(ViaAuto), string(ViaQueue), string(ViaDeny)), func(s *Settings, v string) { s.Ask.Via = Via(v) }),
			setting(r, "yes", r.oneOf("session", "once"), func(s *Settings, v string) { s.Ask.YesOnce = v == "once" }),
			setting(r, "expire", r.duration, func(s *Settings, v time.Duration) { s.Ask.Expire = v }),
			setting(r, "desktop", r.flag, func(s *Settings, v bool) { s.Ask.Desktop = v }),
			setting(r, "webhook", r.address, func(s *Settings, v string) { s.Ask.Webhook = v }),
			setting(r, "webhook_format", r.oneOf("ntfy", "slack"), func(s *Settings, v string) { s.Ask.WebhookFormat = v })),
		r.section("audit",
			setting(r, "retention", r.duration, func(s *Settings, v time.Duration) { s.Retention = v })),
		r.section("sandbox",
			setting(r, "confine", r.oneOf(string(ConfineUnknown), string(ConfineAll), string(ConfineOff)),
				func(s *Settings, v string) { s.Sandbox.Confine, s.Sandbox.Chosen = Confine(v), true }),
			setting(r, "network", r.flag, func(s *Settings, v bool) { s.Sandbox.Network = v })),
		r.section("undo",
			setting(r, "max_size", r.size, func(s *Settings, v int64) { s.Undo.MaxSize = v }),
			setting(r, "max_age", r.duration, func(s *Settings, v time.Duration) { s.Undo.MaxAge = v })),
		r.section("judge",
			setting(r, "mode", r.oneOf(JudgeChoices("mode")...), func(s *Settings, v string) { s.Judges.Mode = JudgeMode(v) }),
			setting(r, "blocks_before_asking", r.atLeast(0), func(s *Settings, v int) { s.Judges.BlocksBeforeAsking = v }),
			setting(r, "context_budget", r.atLeast(1), func(s *Settings, v int) { s.Judges.ContextBudget = v }),
			setting(r, "debug", r.flag, func(s *Settings, v bool) { s.Judges.Debug = v }),
			r.judgeSection("llm", func(s *Settings) *Judge { return &s.Judges.LLM },
				setting(r, "instructions", r.trimmed, func(s *Settings, v string) { s.Judges.LLM.Instructions = v }),
				setting(r, "reasoning_effort", r.trimmed, func(s *Settings, v string) { s.Judges.LLM.ReasoningEffort = v })),
			r.judgeSection("quick", func(s *Settings) *Judge { return &s.Judges.Quick },
				setting(r, "allow_threshold", r.thresholds, func(s *Settings, v Thresholds) { s.Judges.Quick.Allow = v }),
				setting(r, "deny_threshold", r.probability, func(s *Settings, v float64) { s.Judges.Quick.DenyThreshold = v }))),
	)
	// [override] is read last, so that it beats outside_read and outside_write wherever it stands.
	if overrides != nil && r.require(overrides, overrides.kind == unstable.Table, "a table of rule ids and actions") {
		for _, n := range overrides.items {
			r.readOverride(effect.Rule(n.key), n)
		}
	}
}

// judgeSection is the table of one judge: the keys that both judges have, and then its own.
func (r *reader) judgeSection(name string, judge func(*Settings) *Judge, own ...field) field {
	return field{name, func(table *node) {
		r.readTable(table, append([]field{
			setting(r, "model", r.trimmed, func(s *Settings, v string) { judge(s).Model = v }),
			setting(r, "api", r.oneOf(JudgeChoices(name+".api")...), func(s *Settings, v string) { judge(s).API = API(v) }),
			setting(r, "base_url", r.server, func(s *Settings, v string) { judge(s).setServer(v, table) }),
			setting(r, "proxy", r.server, func(s *Settings, v string) { judge(s).Proxy = v }),
			setting(r, "api_key_env", r.variable, func(s *Settings, v string) { judge(s).KeyEnv = v }),
			setting(r, "api_key_command", r.trimmed, func(s *Settings, v string) { judge(s).KeyCommand = v }),
			setting(r, "timeout", r.timeout, func(s *Settings, v time.Duration) { judge(s).Timeout = v }),
			setting(r, "verdicts", r.oneOf(JudgeChoices("verdicts")...), func(s *Settings, v string) { judge(s).Verdicts = Verdicts(v) }),
			setting(r, "on_error", r.oneOf(JudgeChoices("on_error")...), func(s *Settings, v string) { judge(s).DenyOnError = v == "deny" }),
			setting(r, "guidance", r.flag, func(s *Settings, v bool) { judge(s).Guidance = v }),
		}, own...)...)
	}}
}

// setServer forgets the API key of a lower layer, so that it never goes to another layer's server.
func (j *Judge) setServer(address string, table *node) {
	if address != j.BaseURL && table.find("api_key_env") == nil {
		j.KeyEnv = ""
	}
	if address != j.BaseURL && table.find("api_key_command") == nil {
		j.KeyCommand = ""
	}
	j.BaseURL = address
}

func (r *reader) readToolRisk(n *node) {
	risk := r.oneOf(string(effect.Low), string(effect.Medium), string(effect.High), string(effect.Critical))
	setting(r, n.key, risk, func(s *Settings, v string) { s.Tools = append(s.Tools, ToolRisk{n.key, effect.Risk(v)}) }).read(n)
}

func (r *reader) riskAction(risk effect.Risk) field {
	return setting(r, string(risk), r.action, func(s *Settings, v effect.Action) { s.Risk[risk] = v })
}

// readApp keeps an app whose table is faulty, since an app with no flags is the strictest.
func (r *reader) readApp(table *node) {
	var app App
	r.readTable(table,
		field{"write", func(n *node) { app.Write, _ = r.flag(n) }},
		field{"execute", func(n *node) { app.Execute, _ = r.flag(n) }})
	r.assignments = append(r.assignments, assignment{table.path, func(s *Settings) { s.Apps[table.key] = app }})
}

// readCoveredTools skips the whole list for one bad name, since leaving a tool out loosens.
func (r *reader) readCoveredTools(n *node) {
	all := []string{"shell", "read", "write"}
	exempt := slices.Clone(all)
	for _, item := range n.list() {
		tool, ok := r.oneOf(all...)(item)
		if !ok {
			return
		}
		exempt = slices.DeleteFunc(exempt, func(t string) bool { return t == tool })
	}
	r.exempt = exempt
}

// readDenials takes plain paths, and tables of paths with a reason.
func (r *reader) readDenials(list *node) {
	for _, item := range list.list() {
		if item.kind != unstable.Table {
			r.addPaths(item, PathDeny, "")
			continue
		}
		var denied *node
		var reason string
		r.readTable(item, field{"paths", func(n *node) { denied = n }}, field{"reason", func(n *node) { reason, _ = r.str(n) }})
		if denied == nil {
			r.skip(item, "a [[paths.deny]] table needs paths")
			continue
		}
		r.addPaths(denied, PathDeny, reason)
	}
}

func (r *reader) addPaths(n *node, kind PathKind, reason string) {
	for _, item := range n.list() {
		written, ok := r.str(item)
		if !ok {
			continue
		}
		places, err := r.places(written)
		if err != nil {
			r.skip(item, fmt.Sprintf("the path %q %v", written, err))
		}
		for _, place := range places {
			r.paths = append(r.paths, PathRule{Kind: kind, Path: place, Reason: reason, Own: r.source == fromUser})
		}
	}
}

// places returns the absolute paths that a written one means: for a relative
// path, one in each worktree.
func (r *reader) places(written string) ([]string, error) {
	p := r.sys.ExpandAnyHome(strings.TrimSuffix(written, "/**"))
	switch {
	case strings.TrimSpace(p) == "":
		return nil, errors.New("is empty")
	case strings.ContainsAny(p, "*?"):
		return nil, errors.New("is a pattern: name a file, or a folder to cover all that is under it")
	case strings.ContainsAny(p[:1], "~$%"):
		return nil, errors.New("cannot be expanded: only ~, ~user and $HOME are")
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

func (r *reader) readRules(list *node) {
	for _, table := range list.list() {
		r.readRule(table)
	}
}

func (r *reader) readRule(table *node) {
	rule := Rule{Where: r.where(table)}
	matchers, readable := 0, table.kind == unstable.Table
	matcher := func(key string, pattern *string) field {
		return field{key, func(n *node) {
			text, ok := r.str(n)
			*pattern, readable = text, readable && ok
			matchers++
		}}
	}
	allKnown := r.readTable(table,
		matcher("command", &rule.Command), matcher("text", &rule.Text), matcher("regex", &rule.Regex), matcher("tool", &rule.Tool),
		field{"action", func(n *node) {
			action, ok := r.action(n)
			rule.Action, readable = action, readable && ok
		}},
		field{"reason", func(n *node) { rule.Reason, _ = r.str(n) }},
		field{"examples", func(n *node) {
			for _, item := range n.list() {
				if example, ok := r.str(item); ok {
					rule.Examples = append(rule.Examples, example)
				}
			}
		}})
	if !readable {
		return
	}
	key, pattern := rule.Matcher()
	_, regexErr := syntax.Parse(rule.Regex, syntax.Perl)
	switch {
	case matchers != 1:
		r.skip(table, "a rule needs exactly one of command, text, regex and tool")
	case strings.TrimSpace(pattern) == "":
		r.skip(table, "the rule's pattern is empty")
	case table.find("action") == nil:
		r.skip(table, "a rule needs an action: allow, notify, review, ask or deny")
	case rule.Action == effect.Allow && rule.OnlyTightens():
		r.skip(table, fmt.Sprintf("a %s rule can only tighten: use command to allow something", key))
	case regexErr != nil:
		r.skip(table, regexErr.Error())
	case rule.Action.Runs() && !allKnown: // the unknown key may have been meant to narrow the rule
		r.skip(table, "a rule that lets calls run cannot have an unknown key")
	default:
		r.rules = append(r.rules, rule)
	}
}
