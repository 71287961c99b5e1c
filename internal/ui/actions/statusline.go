package actions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

// StatusLine is the one line for an agent's footer: tags for what is unusual, the rules, the sandbox, and each judge as describe words it.
func StatusLine(ctx context.Context, sys paths.System, cfg config.Config, tags []string, describe func(judge.Judge) string) string {
	label := "stile"
	if len(tags) > 0 {
		label += " (" + strings.Join(tags, ", ") + ")"
	}
	var judges []string
	for _, j := range judge.InLine(sys, cfg.JudgesInForce()) {
		judges = append(judges, describe(j))
	}
	parts := []string{"rules on", "sandbox " + sandboxState(ctx, sys, cfg)}
	if judges != nil {
		parts = append(parts, strings.Join(judges, " -> "))
	}
	if slices.Contains(tags, string(effect.Bypass)) {
		parts = []string{"only denials hold"}
	}
	return display.Line(label + ": " + cmp.Or(cfg.Broken, strings.Join(parts, ", ")))
}

func sandboxState(ctx context.Context, sys paths.System, cfg config.Config) string {
	switch {
	case cfg.Sandbox.Confine == config.ConfineOff:
		return "off"
	case sandbox.Works(ctx, sys) != nil:
		return "unavailable"
	case sandbox.Weak(ctx, sys):
		return "weak"
	}
	return "on"
}

// ModeTags returns the [StatusLine]'s tag for a mode, unless that is the normal one.
func ModeTags(mode effect.Mode) []string {
	if mode == effect.Normal {
		return nil
	}
	return []string{string(mode)}
}
