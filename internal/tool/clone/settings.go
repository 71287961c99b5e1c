package clone

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/textfile"
)

// noPush is an address that git refuses, with a message that shows it.
const noPush = "an-isolated-workspace-cannot-push-to-its-original://"

// detachSettings rewrites the configuration of repo's copy, so that nothing in it leads back.
func (c *cloner) detachSettings(ctx context.Context, repo git.Repo) error {
	config := c.gitFolder(repo) + "/config"
	var edits [][]string
	for _, file := range [...]string{config, config + ".worktree"} {
		if !exists(file) {
			continue
		}
		out, err := repo.Run(ctx, repo.Top, "config", "--file", file, "--list", "-z")
		if err != nil {
			return err
		}
		for entry := range strings.SplitSeq(out, "\x00") {
			key, value, _ := strings.Cut(entry, "\n")
			if key == "core.worktree" {
				edits = append(edits, []string{file, "--fixed-value", "--unset-all", key, value})
			} else if detached := c.detachValue(repo, key, value); detached != value {
				edits = append(edits, []string{file, "--fixed-value", "--replace-all", key, detached, value})
			}
		}
	}
	settings, err := repo.Config()
	if err != nil {
		return err
	}
	for _, remote := range slices.Sorted(maps.Keys(settings.Remotes())) {
		if slices.ContainsFunc(settings.PushAddresses(remote), func(address string) bool { return c.isOriginal(repo, address) }) {
			edits = append(edits, []string{config, "--replace-all", "remote." + remote + ".pushurl", noPush})
			c.note("the remote "+remote, "is the original: the workspace can fetch from it, but not push")
		}
	}
	// The copies have new inodes and change times, for which git would read every file again.
	edits = append(edits, []string{config, "--replace-all", "core.checkStat", "minimal"}, []string{config, "--replace-all", "core.trustCtime", "false"})
	for _, edit := range slices.CompactFunc(edits, slices.Equal) {
		if _, err := repo.Run(ctx, repo.Top, append([]string{"config", "--file"}, edit...)...); err != nil {
			return err
		}
	}
	return nil
}

func (c *cloner) detachValue(repo git.Repo, key, value string) string {
	switch {
	case key == "core.bare": // the original may be a worktree of a bare repository
		return "false"
	case strings.HasPrefix(key, "remote.") && (strings.HasSuffix(key, ".url") || strings.HasSuffix(key, ".pushurl")):
		if place, local := c.localPlace(repo, value); local && !c.sys.IsAbs(value) && exists(place) {
			return place
		}
	case c.sys.IsAbs(c.sys.Expand(value)), key == "core.hookspath" && !filepath.IsLocal(value):
		if moved, ok := c.counterpart(repo, c.sys.Real(c.sys.Join(repo.Top, c.sys.Expand(value)))); ok {
			return moved
		}
	}
	return value
}

// counterpart returns the place in the finished clone for one in the original,
// its other worktrees or the git folder that they share.
func (c *cloner) counterpart(repo git.Repo, place string) (string, bool) {
	if rel, within := c.sys.Rel(place, c.sys.Real(repo.Common)); within {
		return path.Join(c.root, strings.TrimPrefix(c.gitFolder(repo), c.tree), rel), true
	}
	if rel, within := c.sys.Rel(place, c.sys.Real(c.original.Common)); within {
		return path.Join(c.root, ".git", rel), true
	}
	for _, top := range c.original.Worktrees() {
		if rel, within := c.sys.Rel(place, c.sys.Real(top)); within {
			return path.Join(c.root, rel), true
		}
	}
	return "", false
}

func (c *cloner) isOriginal(repo git.Repo, address string) bool {
	place, local := c.localPlace(repo, address)
	_, within := c.counterpart(repo, place)
	return local && within && (exists(place) || exists(place+".git"))
}

// localPlace returns the folder that a remote's address names, if it names one.
func (c *cloner) localPlace(repo git.Repo, address string) (string, bool) {
	address = c.sys.Expand(strings.TrimPrefix(address, "file://"))
	host, _, hasColon := strings.Cut(address, ":")
	return c.sys.Real(c.sys.Join(repo.Top, address)), !hasColon || strings.Contains(host, "/") || c.sys.IsAbs(address)
}

// inheritIncludes gives the clone the files that the user's configuration includes
// only where the original is, which often hold a work address or a signing key.
func inheritIncludes(ctx context.Context, original, clone git.Repo) error {
	wanted, err := userFiles(ctx, original)
	if err != nil {
		return err
	}
	had, err := userFiles(ctx, clone)
	if err != nil {
		return err
	}
	var includes []byte
	for _, file := range wanted {
		if !slices.Contains(had, file) {
			includes = fmt.Appendf(includes, "[include]\n\tpath = \"%s\"\n", strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(file))
			had = append(had, file)
		}
	}
	if includes == nil {
		return nil
	}
	// They go first, as the repository's own settings win over them.
	text, err := textfile.Read(clone.Dir + "/config")
	if err != nil {
		return err
	}
	return os.WriteFile(clone.Dir+"/config", append(includes, text...), 0o600)
}

// userFiles returns the file of each of the user's settings that is in force in repo.
func userFiles(ctx context.Context, repo git.Repo) ([]string, error) {
	out, err := repo.Run(ctx, repo.Top, "config", "--list", "--show-scope", "--show-origin", "--name-only", "-z")
	var files []string
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if fields[0] == "global" {
			files = append(files, strings.TrimPrefix(fields[1], "file:"))
		}
	}
	return files, err
}
