//go:build linux || darwin

package sandbox

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/broker"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// serveClients is the service that runs git and other clients for the sandbox.
func serveClients(ctx context.Context, box *Box) (stop func(), err error) {
	if box.Judge == nil {
		return nil, nil
	}
	b := &broker.Broker{
		Sandbox: brokered{box}, System: box.System, Workspace: box.Workspace, Judge: box.Judge, Clients: box.Clients, Grants: box.Grants,
		HoldSignals: []string{box.System.Binary, "run", "--session=" + box.Session, "--" + launch.SignalsOnlyFlag, "--"},
		Open:        slices.Clone(box.Workspace.Roots), Unseen: slices.Clone(box.Layout.secrets),
	}
	for _, m := range box.Layout.mounts {
		switch top, isGit := strings.CutSuffix(m.path, "/.git"); {
		case m.vacant:
			b.Unseen = append(b.Unseen, m.path)
		case m.access == policy.Writable:
			b.Open = append(b.Open, m.path)
		case isGit && m.isDir && box.Layout.inWorkspace(top) && !slices.Contains(box.Workspace.Roots, top):
			b.Nested = append(b.Nested, top)
		}
	}
	listener, err := box.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	standIns, address, wait, err := b.Start(ctx, listener)
	box.Setenv("PATH", standIns+":"+box.Getenv("PATH"))
	box.Setenv(broker.Variable, address)
	return wait, err
}

// brokered implements [broker.Sandbox].
type brokered struct{ *Box }

func (b brokered) Writable(p string) bool { return b.Layout.above(p).access == policy.Writable }

// Listens leaves out the machine's other ports, though the sandbox mirrors them.
func (b brokered) Listens(port uint16) bool {
	return b.bridge != nil && (b.bridge.Serves(port) || b.Serves(port))
}

func (b brokered) Declined(what string, grant effect.Grant) {
	b.Refuse(Refusal{What: what, Grant: grant})
}
