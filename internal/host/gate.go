package host

import (
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

// A Gate is the guard and the machine, as every host's hook needs them.
type Gate struct{ guard.Guard }

// OpenGate fails if the user's home folder is not known.
func OpenGate() (Gate, error) {
	sys, err := paths.Current()
	return Gate{guard.Guard{System: sys, Binary: sys.Binary}}, err
}

// ToTell returns what the user should read of a decision.
func ToTell(decision effect.Decision) []string {
	if decision.Action == effect.Notify {
		return append([]string{decision.Reason}, decision.Warnings...)
	}
	return decision.Warnings
}

// Notice makes one message for the user out of several.
func Notice(messages []string) string {
	lines := make([]string, len(messages))
	for i, message := range messages {
		lines[i] = "stile: " + display.Line(message)
	}
	return strings.Join(lines, "\n")
}

// Record journals a refusal that the guard never saw. The refusal holds whether
// or not that works. The input stays out, since it may be a file's content.
func Record(call effect.Call, refusal effect.Decision) {
	if sys, err := paths.Current(); err == nil {
		call.Input = nil
		_ = audit.Append(sys, call, refusal, "")
	}
}

// Refuse journals and returns the refusal of a call that could not be judged.
func Refuse(call effect.Call, cause error) effect.Decision {
	refusal := effect.Refusal(cause)
	Record(call, refusal)
	return refusal
}
