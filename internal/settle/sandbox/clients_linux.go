package sandbox

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/settle/sandbox/broker"
	"github.com/stile/stile/internal/sys/git"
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
	view := Layout{sys: l.sys, spec: Spec{Clients: l.spec.Clients}}
	for _, m := range l.mounts {
		ours := l.inWorkspace(m.path)
		switch _, err := os.Lstat(m.path); {
		case err != nil, slices.Contains(job.Writable, m.path), slices.Contains(l.secrets, m.path), l.sys.Within(m.path, repo.Common):
		case m.access == policy.Writable && !ours && !l.sys.InTemp(m.path): // a cache
		case m.access == policy.ReadOnly && ours && job.Written:
		default:
			view.add(mount{path: m.path, access: m.access, isDir: m.isDir})
		}
	}
	tracked := b.secretsListed(ctx, repo, "--cached")
	for _, secret := range l.secrets {
		if info, err := os.Stat(secret); err == nil && !slices.Contains(tracked, secret) {
			view.add(mount{path: secret, access: policy.Hidden, isDir: info.IsDir()})
		}
	}
	if job.StagesAll {
		for _, secret := range b.secretsListed(ctx, repo, "--others", "--exclude-standard") {
			b.Refuse(Refusal{What: "to stage the secret " + l.sys.Abbreviate(secret)})
		}
	}
	args := append([]string{b.backend.Program, "--unshare-user", "--cap-drop", "ALL"}, view.bwrapArgs()...)
	for _, p := range append(job.Writable, repo.Common) {
		args = append(args, "--bind-try", p, p)
	}
	return append(args, "--"), nil
}

// secretsListed returns the project's secrets that "git ls-files" lists with the options.
func (b brokered) secretsListed(ctx context.Context, repo git.Repo, options ...string) (listed []string) {
	secrets := slices.DeleteFunc(slices.Clone(b.Layout.secrets), func(p string) bool { return !b.System.Within(p, repo.Top) })
	if len(secrets) == 0 {
		return nil
	}
	out, _ := repo.Run(ctx, repo.Top, slices.Concat([]string{"--literal-pathspecs", "ls-files", "-z"}, options, []string{"--"}, secrets)...) // or else all stay hidden
	for name := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		listed = append(listed, repo.Top+"/"+name)
	}
	return listed
}
