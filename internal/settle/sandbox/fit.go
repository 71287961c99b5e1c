package sandbox

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/broker"
)

// Fit opens the spec as far as a call's parts need. It reports false if one of them could not work in the sandbox.
func (spec *Spec) Fit(verdicts []effect.Verdict) bool {
	known := true // whether the rules would have let all of it run
	for i := range verdicts {
		if v := &verdicts[i]; !v.Grant.IsZero() && v.Settlers&effect.Sandbox == 0 {
			spec.Grant(v.Grant)
		}
		for _, g := range implied(&verdicts[i]) {
			if g, err := spec.env().Resolve(g, "/"); err == nil && (g.Kind != effect.PathGrant || spec.Workspace.Contains(spec.System, g.Value)) {
				spec.Grant(g)
			}
		}
	}
	clients, verdicts, ok := broker.Fit(spec.System, spec.Workspace, verdicts)
	spec.Clients = clients
	if !ok {
		return false
	}
	for i := range verdicts {
		v := &verdicts[i]
		switch rule := v.Effect.Rule; {
		case runs(v, "stile") && v.Client == nil: // which needs its state
			return false
		case v.RunsProjectCode(), v.AsksRegistry:
			spec.Registries = true
		case v.SendsSignal():
			spec.SendsSignals = true
		case v.IsFileEffect() && v.Settlers&effect.Sandbox != 0, v.LoadsSettings(), v.Glimpse != effect.NoGlimpse, v.ToolOption:
		case !v.Action.Runs() && v.Settlers&effect.Sandbox != 0, rule == effect.UnknownCode:
			known = false
		case rule == effect.RunKnown, rule == effect.SandboxGrant, v.IsFileEffect(), v.ReadsEnvFile:
		case rule == effect.GitLocal && len(v.Commands) > 0 && strings.HasPrefix(v.Commands[len(v.Commands)-1].Text, broker.BisectRun):
		case rule == effect.NetFetch && (spec.Network || clonesFolder(v)):
		default:
			return false
		}
	}
	spec.Services = spec.Registries && known
	return true
}

// workflows is the one folder beside an agent's settings that calls often change.
const workflows = "/.github/workflows"

// implied returns the grants that a part of a call needs, and that go with the leave to run it.
// Whoever allows a copy or an archive of a folder expects the real secrets in it.
func implied(v *effect.Verdict) (grants []effect.Grant) {
	if top, _, ok := strings.Cut(v.Location()+"/", workflows+"/"); ok && v.Rule == effect.CIWrite && (v.Kind == effect.Write || v.Location() != top+workflows) {
		return []effect.Grant{{Kind: effect.PathGrant, Value: top + workflows}}
	}
	if v.Kind == effect.Read && v.Tree != nil && v.Search == nil && v.Glimpse == effect.NoGlimpse && !v.Named {
		for _, file := range v.Secrets {
			grants = append(grants, effect.Grant{Kind: effect.SecretGrant, Value: file})
		}
	}
	return grants
}

func (spec Spec) env() check.Env {
	return check.Env{System: spec.System, Workspace: spec.Workspace, Config: spec.Config}
}

// Grant adds a grant to the spec, if it is one that the sandbox has a use for.
func (spec *Spec) Grant(g effect.Grant) {
	if g.Kind == effect.ToolGrant || g.Kind == effect.UnconfinedGrant || slices.Contains(spec.Grants, g) {
		return
	}
	if g.Kind == effect.PathGrant && !spec.Workspace.Contains(spec.System, g.Value) {
		spec.Workspace.Roots = append(slices.Clip(spec.Workspace.Roots), g.Value)
	}
	spec.Grants = append(spec.Grants, g)
}

// GuardsReads reports whether the user wants a say in what is read or changed,
// where confined code would need none.
func GuardsReads(cfg config.Config) bool {
	for _, view := range cfg.Views() {
		for _, rule := range [...]effect.Rule{effect.OutsideRead, effect.PathRead, effect.PathWrite, effect.PathDelete} {
			exempt := rule == effect.OutsideRead && slices.Contains(view.OutsideExempt, "shell")
			if action, ok := view.Override[rule]; ok && !action.Runs() && !exempt {
				return true
			}
		}
	}
	return false
}

// clonesFolder reports whether a verdict is on a clone that needs no network.
func clonesFolder(v *effect.Verdict) bool {
	return runs(v, "git") && effect.WildcardAny(v.Target, ".", "./*", "..", "../*", "/*") && !strings.Contains(v.Source, "--recurs")
}

func runs(v *effect.Verdict, program string) bool {
	return slices.ContainsFunc(v.Commands, func(c effect.Command) bool { return c.Program == program })
}

// Admits reports whether the known reads and changes among the verdicts would work in the sandbox.
func (l *Layout) Admits(verdicts []effect.Verdict) bool {
	withheld := func(g effect.Grant) bool { return !slices.Contains(l.spec.Grants, g) }
	for i := range verdicts {
		v := &verdicts[i]
		if !v.IsFileEffect() || v.Path == "" || l.sys.IsStream(v.Path) || v.Named && v.Kind == effect.List {
			continue
		}
		needed := policy.Writable
		if v.OnlyReads() {
			needed = policy.ReadOnly
		}
		access, grants := l.above(v.Location()).access, implied(v)
		if grants != nil && v.Rule == effect.CIWrite { // whose folder may be yet to be made
			access = policy.Writable
		}
		if min(access, l.atSecret(v)) < needed || slices.ContainsFunc(grants, withheld) || l.movesSecret(v) {
			return false
		}
	}
	return true
}

// movesSecret reports whether a verdict moves or removes a folder with a secret in it, whose mount would hold it in place.
func (l *Layout) movesSecret(v *effect.Verdict) bool {
	if v.Kind != effect.Delete || !isDir(v.Location()) || !l.inWorkspace(v.Location()) {
		return false
	}
	moved := v.Into != "" && !loss.HoldsOthersCode(v.Location())
	return v.Secrets != nil || moved && loss.Glance(context.Background(), l.sys, v.Location(), policy.IsSecretName) != nil
}

// atSecret returns the access to what a verdict is on, if that is one of the project's secrets, which an outline lacks.
func (l *Layout) atSecret(v *effect.Verdict) policy.Access {
	switch p := v.Location(); {
	case !slices.Contains(v.Secrets, v.Path) || v.Glimpse >= effect.ConfinedGlimpse || isDir(p) || modified(p).IsZero():
		return policy.Writable
	case l.spec.grantsSecret(p), v.LoadsSettings() && loss.IsEnvFile(p) && runtime.GOOS == "linux":
		return policy.ReadOnly
	default:
		return l.bounds.AtSecret(p)
	}
}
