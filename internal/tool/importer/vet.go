package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host/hosts"
)

// trialWorkspace is where the target's rules are tried. The user's hold in every project,
// so they are tried in one that does not exist.
func (t *target) trialWorkspace() effect.Workspace {
	if t.isProject() {
		return t.workspace
	}
	return effect.Workspace{Roots: []string{t.sys.Real(t.sys.Home) + "/any-project"}}
}

// evaluate tries a call under the built-in rules and the overrides that tighten
// them. What the call would lose today is left out, since a rule outlasts that.
func (t *target) evaluate(call effect.Call) check.Report {
	ws := t.trialWorkspace()
	call.Dir = ws.Root()
	own := t.settings()
	cfg := config.Config{Settings: config.Settings{Override: own.Override, Tools: own.Tools, Risk: own.Risk, Apps: own.Apps}}
	for id, action := range cfg.Override {
		cfg.Override[id] = min(action, id.Info().Action)
	}
	return check.Evaluate(context.Background(), check.Env{System: t.sys, Workspace: ws, Config: cfg, Disk: check.AnyDisk}, call)
}

// lifts reports whether a rule makes the decision on a call looser.
func lifts(rule config.Rule, report check.Report) bool {
	cfg := report.Config
	cfg.Rules = []config.Rule{rule}
	return report.Under(cfg).Action > report.Action
}

// outranked refuses an allow for a call that a restriction matches.
func (t *target) outranked(report check.Report) *refusal {
	for _, own := range t.settings().Rules {
		if _, pattern := own.Matcher(); !own.Action.Runs() && policy.Matches(own, report.Call, report.Effects) {
			return refuse(Unsupported, "the %s rule for `%s` matches too, and in stile the stricter rule wins", own.Action, pattern)
		}
	}
	return nil
}

// operationOf returns what a tool of this name does in any host, since a tool
// rule holds in all. Known is false for a tool that is unknown everywhere.
func operationOf(tool string) (op effect.Op, known bool) {
	for _, h := range hosts.All() {
		call, opinion, err := h.Call(tool, json.RawMessage("{}"), "/")
		op, known = cmp.Or(op, call.Op), known || call.Op != "" || !opinion || err != nil
	}
	return op, known
}

func (t *target) vetTool(rule config.Rule) *refusal {
	op, known := operationOf(rule.Tool)
	call := effect.Call{Tool: rule.Tool}
	if named, ok := strings.CutPrefix(rule.Tool, "mcp__"); ok {
		call.App, _, _ = strings.Cut(named, "__")
	}
	now := t.evaluate(call)
	switch {
	case known && op == "":
		return refuse(Unsupported, "stile leaves this tool to the agent")
	case rule.Action == effect.Ask && (lifts(rule, now) || known && t.overridesToDeny()):
		return refuse(Unsafe, "it would turn a denial of your configuration into a question")
	case rule.Action != effect.Allow:
		return nil
	case op == effect.OpFetch, op == effect.OpLookup, op == effect.OpList:
		return refuse(Needless, "stile already allows it")
	case op == effect.OpRead, op == effect.OpSearch:
		return refuse(Needless, "stile already allows reads, and asks about secrets")
	case op == effect.OpEdit, op == effect.OpWrite:
		return refuse(Needless, projectWork)
	case known:
		return refuse(Unsafe, "it would let every call of the tool run, whatever that does")
	case strings.Contains(rule.Tool, "*"):
		return refuse(Unsafe, "it would let any number of tools run that stile cannot see into: name each one")
	case now.Action.Runs():
		return refuse(Needless, "stile already allows it")
	case now.Action != effect.Review:
		return refuse(Unsafe, "your configuration says %s for it", now.Action)
	}
	return t.outranked(now)
}

func (t *target) vetPath(imp importedRule) *refusal {
	for _, p := range slices.Compact([]string{imp.path.Path, t.sys.Real(imp.path.Path)}) {
		if r := cmp.Or(t.vetGuarded(p, imp.path.access), t.vetClosed(p, imp)); r != nil {
			return r
		}
	}
	call := effect.Call{Op: effect.OpWrite, Path: imp.path.Path + "/x"}
	if imp.path.access == reading {
		call.Op = effect.OpRead
	}
	switch {
	case t.evaluate(call).Action.Runs():
		return refuse(Needless, "stile already allows it")
	case imp.path.access == reading:
		return refuse(Unsupported, "an allowed path in stile may be written too")
	case t.sys.Within(imp.path.Path, t.workspace.Root()) && imp.path.Path != t.workspace.Root():
		return refuse(Unsafe, "it would lift stile's questions inside the project")
	}
	return nil
}

// vetLost explains a restriction that stile cannot write. It is needless if a built-in rule stops what it names.
func (t *target) vetLost(imp importedRule) *refusal {
	ws := t.trialWorkspace()
	example := strings.NewReplacer("/**/", "/", "/*", "/"+someWord, "*", "").Replace("/" + imp.lost)[1:]
	call := effect.Call{Op: effect.OpRead, Path: t.sys.Abs(ws.Root(), example)}
	if strings.HasSuffix(example, "/") {
		call.Path += "/" + someWord
	}
	if imp.path.access == writing {
		call.Op = effect.OpEdit
	}
	now := t.evaluate(call)
	rule, action := now.Reason.Rule, t.settings().Action(now.Reason.Rule)
	switch isSecret := rule == effect.SecretProject && loss.IsKeyOrEnvFile(call.Path); {
	case action > effect.Ask, !isSecret && rule != effect.SecretPath && rule != effect.ProtectedWrite:
		return refuse(Unsupported, "%s", imp.caveat)
	case action == effect.Deny:
		return refuse(Needless, "stile already refuses it [%s]", rule)
	}
	return refuse(Needless, "stile already asks you about such a file, unless it is an example or a certificate; an override of %s can deny it", rule)
}

// vetGuarded refuses a path at or in which stile has more to say than that it is outside.
func (t *target) vetGuarded(p string, a access) *refusal {
	call := effect.Call{Op: effect.OpShell}
	effects := []effect.Effect{{Kind: effect.Write, Path: p, Tree: &effect.Tree{}}}
	if a == reading {
		effects = []effect.Effect{{Kind: effect.Read, Path: p + "/x"}}
	}
	cfg := config.Config{Settings: config.Settings{Override: map[effect.Rule]effect.Action{effect.OutsideWrite: effect.Allow}}}
	decision := check.Decide(check.Env{System: t.sys, Config: cfg}, call, effects)
	holds := func(dir string) bool { return t.sys.IsAbs(dir) && t.sys.Within(t.sys.Abs("/", dir), p) }
	switch {
	case decision.Reason.Rule == effect.SecretPath, loss.MayBeSecret(p):
		return refuse(Unsafe, "it would open a secret")
	case a == reading:
		return nil
	case holds(t.sys.Home), holds(t.sys.Real(t.sys.Home)):
		return refuse(Unsafe, "it would let your whole home folder be changed")
	case decision.Reason.Rule == effect.Catastrophe, check.IsSystemPath(t.sys, p):
		return refuse(Unsafe, "it would let the system's own files be changed")
	case t.sys.InSharedTemp(p), t.sys.Equal(p, t.trialWorkspace().Root()):
		return nil // these are open as they are
	case !decision.Action.Runs(), decision.Verdicts[0].Encloses, strings.Contains(p+"/", "/.git/"):
		return refuse(Unsafe, "it holds secrets or protected settings: name a narrower folder")
	case !t.sys.Within(p, t.trialWorkspace().Root()) && slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), holds):
		return refuse(Unsafe, "it would let programs on your PATH be replaced")
	}
	return nil
}

// vetClosed refuses a path that would undo a restriction: in stile the more specific path wins.
func (t *target) vetClosed(p string, imp importedRule) *refusal {
	if imp.path.access == reading {
		return nil // an allow for reads alone is never written
	}
	for _, own := range t.settings().Paths {
		excepted := imp.path.excepts && own.Path != p && slices.ContainsFunc(t.imported, func(other importedRule) bool {
			return other.from == imp.from && other.path != nil && other.lost == "" && other.path.Path == own.Path
		})
		if own.Kind != config.PathAllow && !excepted && (t.sys.Within(p, own.Path) || t.sys.Within(p, t.sys.Real(own.Path))) {
			return refuse(Unsafe, "it would open a part of %s, which is closed", t.sys.Abbreviate(own.Path))
		}
	}
	if t.sys.Within(p, t.trialWorkspace().Root()) {
		return nil
	}
	for _, restricted := range t.lostRestrictions {
		if t.sys.Within(p, restricted) || t.sys.Within(restricted, p) {
			return refuse(Unsafe, "a restriction in %s cannot be carried over, and this would let changes there go unasked", t.sys.Abbreviate(restricted))
		}
	}
	return nil
}
