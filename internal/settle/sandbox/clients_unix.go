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
	"github.com/stile/stile/internal/sys/git"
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
		if m.guarded {
			b.Protected = append(b.Protected, m.path)
		}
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
	box.Setenv(broker.UnchangedVariable, strings.Join(box.unchangedSecrets(ctx), "\n"))
	return wait, err
}

// unchangedSecrets returns the tracked files that git would take for changed only because they are hidden, or have stand-ins.
func (b *Box) unchangedSecrets(ctx context.Context) []string {
	repo, ok := git.Find(b.Workspace.Root())
	query := []string{"--literal-pathspecs", "ls-files", "-z", "-t", "--cached", "--modified", "--"}
	var files []string
	for _, m := range b.Layout.mounts {
		if ok && m.access == policy.Hidden && !m.isDir && b.System.Within(m.path, repo.Top) {
			files = append(files, m.path)
		}
	}
	if files == nil || !repo.MayTrack(files) {
		return nil
	}
	out, _ := repo.Run(ctx, repo.Top, append(query, files...)...) // or else they look changed
	return slices.DeleteFunc(files, func(file string) bool {
		name, _ := b.System.Rel(file, repo.Top)
		return !strings.Contains("\x00"+out, "\x00H "+name+"\x00") || strings.Contains("\x00"+out, "\x00C "+name+"\x00")
	})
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
