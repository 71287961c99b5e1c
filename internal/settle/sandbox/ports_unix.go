//go:build linux || darwin

package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/ports"
)

// joinPorts is the last service, since a listener that appears after it counts as the program's.
func joinPorts(ctx context.Context, box *Box) (stop func(), err error) {
	if !box.Isolated {
		return nil, nil
	}
	table, err := box.link.call(message{Op: tableOp})
	if err == nil {
		box.bridge, err = ports.Join(ctx, box, table.files[0], &gate{Box: box, holders: map[ports.Listener][]ports.Holder{}})
	}
	if err != nil {
		box.refusals.say("cannot share ports with this machine: " + err.Error())
		return nil, nil //nolint:nilerr // most programs need none
	}
	return box.bridge.Close, nil
}

// SyncPorts opens and closes at once the ports that have changed on either side of the sandbox.
func (b *Box) SyncPorts() {
	if b.bridge != nil {
		b.bridge.Sync()
	}
}

// A gate is the policy for a sandbox's ports.
type gate struct {
	*Box

	mu      sync.Mutex
	holders map[ports.Listener][]ports.Holder // which are slow to find
}

func (g *gate) MayOpen(port uint16) bool {
	reserved := g.reserves(port)
	if reserved {
		g.Refuse(Refusal{What: fmt.Sprintf("to open port %d on this machine, since stile, a judge or an agent uses it", port)})
	}
	return !reserved
}

func (g *gate) Reach(conn net.Conn, port uint16, listeners []ports.Listener, pass func()) {
	own, agent, tunnel := true, false, false
	for _, l := range listeners {
		holders := g.holdersOf(l)
		own = own && g.owns(holders)
		agent = agent || slices.ContainsFunc(holders, ports.Holder.IsAgent)
		// A process of the user's that hides its files may be one too, as sshd is.
		tunnel = tunnel || slices.ContainsFunc(holders, ports.Holder.IsTunnel) || holders == nil && int(l.User) == os.Getuid()
	}
	refusal := Refusal{What: fmt.Sprintf("a connection to port %d", port), Grant: effect.Port(port)}
	switch {
	case agent || g.reserves(port):
		refusal = Refusal{What: refusal.What + ", which stile, a judge or an agent uses"}
	case g.proxy != nil && g.proxy.ServeLocal(conn, port, pass):
		return
	case own, slices.Contains(g.Grants, refusal.Grant), !tunnel && g.isService(port), g.isPublished(port):
		pass()
		return
	case tunnel:
		refusal.What += ", which may lead to another machine"
	}
	g.Refuse(refusal)
	ports.Reset(conn)
}

func (g *gate) holdersOf(l ports.Listener) []ports.Holder {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, known := g.holders[l]; !known {
		g.holders[l] = l.Holders()
	}
	return g.holders[l]
}

func (g *gate) isService(port uint16) bool {
	return g.Services && len(g.Workspace.Roots) > 0 && slices.Contains(ports.Pinned(g.System, g.Workspace.Roots[0]), port)
}

func (g *gate) isPublished(port uint16) bool {
	return slices.ContainsFunc(g.Grants, func(grant effect.Grant) bool { return grant.ControlsContainers() && ports.Published(grant.Value, port) })
}
