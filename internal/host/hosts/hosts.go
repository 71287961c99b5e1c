// Package hosts lists the coding agents that stile guards.
package hosts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/host/codex"
	"github.com/stile/stile/internal/host/copilot"
	"github.com/stile/stile/internal/host/cursor"
	"github.com/stile/stile/internal/host/gemini"
	"github.com/stile/stile/internal/host/opencode"
	"github.com/stile/stile/internal/host/pi"
	"github.com/stile/stile/internal/sys/paths"
)

// All returns the hosts that stile knows.
func All() []*host.Host {
	return []*host.Host{
		claude.Host,
		codex.Host,
		copilot.Host,
		cursor.Host,
		gemini.Host,
		opencode.Host,
		pi.New(All),
	}
}

// Present returns those that seem to be on this machine.
func Present(sys paths.System) []*host.Host {
	return slices.DeleteFunc(All(), func(h *host.Host) bool { return !h.Present(sys) })
}

// Names lists what the command line calls the hosts.
func Names() string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return strings.Join(names, ", ")
}

// Named returns the host that the command line calls name.
func Named(name string) (*host.Host, error) {
	for _, h := range All() {
		if h.Name == name {
			return h, nil
		}
	}
	return nil, fmt.Errorf("%q is not a host that stile knows: use %s", name, Names())
}
