// Package host holds what the adapters of all coding agents share. An adapter, in
// a package below, turns its agent's events into calls and decisions into its
// replies, and wires the hook into its settings.
package host

import (
	"context"
	"encoding/json"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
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
	// Install plans what makes the agent run binary as its hook.
	Install(sys paths.System, binary string) (Setup, error)
	// Uninstall plans what takes the hook out.
	Uninstall(sys paths.System) (Setup, error)
	// Enabled returns why the agent's settings would not run the hook when it is started in dir, or nil.
	Enabled(sys paths.System, dir string) error
	// Verify is Enabled, and also runs the installed hook.
	Verify(ctx context.Context, sys paths.System, dir string) error

	// Answer returns the reply to a valid JSON event, or nil for no opinion.
	Answer(ctx context.Context, event []byte) ([]byte, error)
	// Refuse returns the reply to an event, however malformed, that could not be answered.
	Refuse(event []byte, cause error) []byte
}
