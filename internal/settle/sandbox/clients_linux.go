package sandbox

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/settle/sandbox/broker"
)

// coverGit mounts the stand-in over the system's git, which many tools find by a PATH of their own.
func (b *Box) coverGit() []string {
	const systemGit = "/usr/bin/git"
	if info, err := os.Lstat(systemGit); err != nil || !info.Mode().IsRegular() || b.Judge == nil {
		return nil
	}
	return []string{"--ro-bind", systemGit, broker.Covered + "/git", "--ro-bind", b.System.Binary, systemGit}
}

// Walls gives git the sandbox's view of the disk, but with its own folder writable and the real
// files in the working tree. An untracked secret stays hidden, since confined code can read what git stores.
func (b brokered) Walls(ctx context.Context, job broker.LocalGit) ([]string, error) {
	l, repo := b.Layout, job.Repo
	if l.Weak {
		return nil, nil
	}
	secrets := slices.DeleteFunc(slices.Clone(l.secrets), func(p string) bool { _, err := os.Stat(p); return err != nil })
	var tracked []string
	if own := slices.DeleteFunc(slices.Clone(secrets), func(p string) bool { return !l.sys.Within(p, repo.Top) }); len(own) > 0 {
		out, _ := repo.Run(ctx, repo.Top, append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, own...)...) // or else all stay hidden
		tracked = strings.Split(out, "\x00")
	}
	view := Layout{sys: l.sys}
	for _, m := range l.mounts {
		ours, secret := l.inWorkspace(m.path), slices.Contains(l.secrets, m.path)
		plain := mount{path: m.path, access: m.access, isDir: m.isDir}
		switch _, err := os.Lstat(m.path); {
		case err != nil, slices.Contains(job.Writable, m.path), m.access == policy.Writable && !ours && !l.sys.InTemp(m.path):
		case secret && slices.Contains(tracked, strings.TrimPrefix(m.path, repo.Top+"/")):
		case secret:
			plain.access = policy.Hidden
			view.add(plain)
		case l.sys.Within(m.path, repo.Common), ours && job.Written && m.access == policy.ReadOnly:
		default:
			view.add(plain)
		}
	}
	args := append([]string{b.backend.Program, "--unshare-user", "--cap-drop", "ALL"}, view.bwrapArgs()...)
	for _, p := range append(job.Writable, repo.Common) {
		args = append(args, "--bind-try", p, p)
	}
	return append(args, "--"), nil
}
