// Package host speaks to each coding agent: it turns the agent's events into
// calls and decisions into its replies, and wires the hook into its settings.
package host

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
)

// Host is one coding agent. It only translates: no policy lives here.
type Host interface {
	// Name is the word for the host on the command line, and Title its full name.
	Name() string
	Title() string

	// Call translates a use of one of the host's tools. It reports false for a
	// tool on which stile has no opinion.
	Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error)

	// Present reports whether the agent seems to be on this machine.
	Present(sys paths.System) bool
	// Install plans the edit that makes the agent run binary as its hook.
	Install(sys paths.System, binary string) (Edit, error)
	// Uninstall plans the edit that takes the hook out.
	Uninstall(sys paths.System) (Edit, error)
	// Enabled returns why the agent's settings would not run the hook when it is started in dir, or nil.
	Enabled(sys paths.System, dir string) error
	// Verify is Enabled, and also runs the installed hook.
	Verify(ctx context.Context, sys paths.System, dir string) error

	// answer returns the reply to a valid JSON event, or nil for no opinion.
	answer(ctx context.Context, event []byte) ([]byte, error)
	// refuse returns the reply to an event, however malformed, that could not be answered.
	refuse(event []byte, cause error) []byte
}

// All returns the hosts that stile knows.
func All() []Host { return []Host{claude{}} }

// Named returns the host that the command line calls name.
func Named(name string) (Host, error) {
	var names []string
	for _, h := range All() {
		if h.Name() == name {
			return h, nil
		}
		names = append(names, h.Name())
	}
	return nil, fmt.Errorf("%q is not a host that stile knows: use %s", name, strings.Join(names, ", "))
}
