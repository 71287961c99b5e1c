package sandbox

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

var (
	// installers fetch packages when they are given one of installVerbs.
	installers = []string{
		"npm", "pnpm", "yarn", "bun", "deno", "pip", "pip3", "python", "python3", "uv", "poetry", "pipenv", "pdm", "conda",
		"go", "cargo", "bundle", "gem", "composer", "dotnet", "mix", "swift", "pod", "flutter", "dart",
	}
	installVerbs = []string{"install", "i", "ci", "add", "sync", "fetch", "download", "get", "update", "upgrade", "restore", "tidy", "lock", "audit", "deps.get", "resolve"}
	// fetchers download what is missing as they build.
	fetchers = []string{"go", "cargo", "uv", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "swift", "sbt", "bazel", "deno", "zig", "stack", "cabal", "tox", "nox", "pre-commit"}
)

// Fits reports whether the sandbox can settle a call under review: nothing but
// code holds it there, and the rest of it needs nothing that the sandbox takes
// away. It also reports whether the call gets the network.
func Fits(call effect.Call, verdicts []effect.Verdict, cfg config.Config) (network, ok bool) {
	if call.Op != effect.OpShell || cfg.Sandbox.Confine == config.ConfineOff || AsksForUnconfined(call.Command) || guardsReads(cfg) {
		return false, false
	}
	var unknown, needs, wants bool
	for i := range verdicts {
		e := &verdicts[i]
		switch {
		case runs(e, "stile"): // which needs its state
			return false, false
		case e.Rule == effect.UnknownCode && e.Action >= effect.Review:
			unknown = true
		case e.Rule == effect.RunProject && (e.Action.Runs() || e.Action == effect.Review && cfg.Sandbox.Confine == config.ConfineAll):
			needs, wants = needs || installs(e), wants || runs(e, fetchers...)
		case !e.Action.Runs():
			return false, false
		case e.Rule == effect.NetFetch, e.Rule == effect.PackageAdd:
			needs = true
		case e.Rule != effect.RunKnown && !isFileEffect(e):
			return false, false // it changes git, signs in somewhere, or is the user's to allow as it is
		}
	}
	if unknown {
		return cfg.Sandbox.Network, cfg.Sandbox.Network || !needs
	}
	return cfg.Sandbox.Network || needs || wants, true
}

// AsksForUnconfined reports whether a line of the command ends in [Unconfined].
func AsksForUnconfined(command string) bool {
	for line := range strings.Lines(command) {
		if strings.HasSuffix(strings.TrimSpace(line), Unconfined) {
			return true
		}
	}
	return false
}

// guardsReads reports whether the user wants a say in what is read or changed,
// where confined code would need none.
func guardsReads(cfg config.Config) bool {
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

func isFileEffect(e *effect.Verdict) bool {
	return e.Git == nil && slices.Contains([]effect.Kind{effect.List, effect.Read, effect.Write, effect.Delete}, e.Kind)
}

func runs(e *effect.Verdict, programs ...string) bool {
	return slices.ContainsFunc(e.Commands, func(c effect.Command) bool { return slices.Contains(programs, c.Program) })
}

func installs(e *effect.Verdict) bool {
	return runs(e, installers...) && slices.ContainsFunc(e.Commands, func(c effect.Command) bool {
		words := strings.Fields(c.Text)
		return c.Text == "yarn" || slices.ContainsFunc(words[:min(len(words), 4)], func(word string) bool {
			return slices.Contains(installVerbs, word)
		})
	})
}

// Admits reports whether the known reads and changes among the effects would work in the sandbox.
func (l *Layout) Admits(effects []effect.Verdict) bool {
	for i := range effects {
		e := &effects[i]
		if !isFileEffect(e) || e.Path == "" || l.sys.IsStream(e.Path) {
			continue
		}
		needed := policy.Writable
		if e.OnlyReads() {
			needed = policy.ReadOnly
		}
		if l.above(e.Location()).access < needed {
			return false
		}
	}
	return true
}
