package sandbox

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// How deep the secrets of a repository, and of any other folder, are looked for.
	repositoryLevels, folderLevels = 4, 2
	// maxOthersSecrets bounds the mounts, each of which costs a quarter of a millisecond.
	maxOthersSecrets = 300
	// staleAfter is when a folder is searched again although its top level has not changed.
	staleAfter = time.Minute
)

// A glance is the stored result of a search in another project.
type glance struct {
	At      time.Time `json:"at"`
	Secrets []string  `json:"secrets,omitempty"`
}

// othersSecrets returns the secrets of the workspace's siblings and of the projects that stile has seen.
// A run searches those whose top level has changed, and the one that has waited longest.
func (l *Layout) othersSecrets(ctx context.Context) (secrets []string) {
	file := l.private() + "/others.json"
	var stored map[string]glance
	text, _ := textfile.ReadRegular(file) // what is not stored is searched again
	_ = json.Unmarshal(text, &stored)
	others := l.otherProjects()
	slices.SortFunc(others, func(a, b string) int { return stored[a].At.Compare(stored[b].At) })
	glances, changed := map[string]glance{}, false
	for i, dir := range others {
		g := stored[dir]
		if !modified(dir).Before(g.At) || i == 0 && time.Since(g.At) > staleAfter {
			levels := folderLevels
			if isRepository(dir) {
				levels = repositoryLevels
			}
			g, changed = glance{At: justBefore()}, true
			g.Secrets = textfile.Each(textfile.Escape, loss.Glance(ctx, l.sys, dir, levels, policy.IsSecretName))
		}
		glances[dir] = g
		secrets = append(secrets, textfile.Each(textfile.Unescape, g.Secrets)...)
	}
	if text, err := json.Marshal(glances); changed && err == nil {
		_ = textfile.Replace(file, text)
	}
	secrets = slices.DeleteFunc(secrets, l.inWorkspace)
	slices.SortFunc(secrets, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return secrets[:min(len(secrets), maxOthersSecrets)]
}

func (l *Layout) otherProjects() []string {
	others := session.Seen(l.sys)
	if root := l.workspace.Root(); root != "" {
		parent := path.Dir(root)
		// Beside system folders and temp files, and where macOS would ask the user about each folder, only repositories count.
		mixed := parent == "/" || parent == "/tmp" || parent == l.sys.Temp || parent == l.sys.Home && l.sys.OS == paths.MacOS
		entries, _ := os.ReadDir(parent) // confined code cannot list it either
		for _, entry := range entries {
			if dir := path.Join(parent, entry.Name()); entry.IsDir() && entry.Name()[0] != '.' && (!mixed || isRepository(dir)) {
				others = append(others, dir)
			}
		}
	}
	slices.Sort(others)
	return slices.DeleteFunc(slices.Compact(others), l.inWorkspace)
}

func isRepository(dir string) bool {
	_, err := os.Lstat(dir + "/.git")
	return err == nil
}

// justBefore is earlier than the time that any later change to a file gets, by the kernel's coarse clock.
func justBefore() time.Time { return time.Now().Add(-10 * time.Millisecond) }
