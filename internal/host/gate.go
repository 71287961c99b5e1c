package host

import (
	"strings"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/audit"
	"github.com/stile/stile/internal/display"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
)

// A gate is the guard and the machine, as every host's hook needs them.
type gate struct {
	*stile.Guard
	sys paths.System
}

func openGate() (gate, error) {
	sys, err := paths.Host()
	if err != nil {
		return gate{}, err
	}
	guard, err := stile.New()
	return gate{guard, sys}, err
}

// toTell returns what the user should read of a decision.
func toTell(decision effect.Decision) []string {
	if decision.Action == effect.Notify {
		return append([]string{decision.Reason}, decision.Warnings...)
	}
	return decision.Warnings
}

// notice makes one message for the user out of several.
func notice(messages []string) string {
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = "stile: " + display.Line(message)
	}
	return strings.Join(lines, "\n")
}

// record journals a refusal that the guard never saw. The refusal holds whether
// or not that works. The input stays out, since it may be a file's content.
func record(call effect.Call, refusal effect.Decision) {
	if sys, err := paths.Host(); err == nil {
		call.Input = nil
		_ = audit.Append(sys, call, refusal, "")
	}
}
