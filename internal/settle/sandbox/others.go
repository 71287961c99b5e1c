package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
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

// othersSecrets returns the secrets in the folders of home, in the workspace's siblings and in the projects that stile has seen.
// A run searches those whose top level has changed, and the one that has waited longest.
func (l *Layout) othersSecrets(ctx context.Context) (secrets []string) {
	file := l.private() + "/others.json"
	var stored map[string]glance
	text, _ := textfile.ReadRegular(file) // what is not stored is searched again
	_ = json.Unmarshal(text, &stored)
	avoid := append(remoteMounts(), l.workspace.Root()) // the workspace has a search of its own
	others := l.otherProjects(avoid)
	slices.SortFunc(others, func(a, b string) int { return stored[a].At.Compare(stored[b].At) })
	glances, changed := map[string]glance{}, false
	for i, dir := range others {
		g := stored[dir]
		if !modified(dir).Before(g.At) || i == 0 && time.Since(g.At) > staleAfter {
			g, changed = glance{At: justBefore()}, true
			g.Secrets = textfile.Each(textfile.Escape, loss.Glance(ctx, l.sys, dir, policy.IsSecretName, avoid...))
		}
		glances[dir] = g
		secrets = append(secrets, textfile.Each(textfile.Unescape, g.Secrets)...)
	}
	if changed {
		_ = textfile.ReplaceJSON(file, glances) // or else they are searched again
	}
	secrets = slices.DeleteFunc(secrets, l.inWorkspace)
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), cmp.Compare(a, b)) })
	secrets = slices.Compact(secrets)
	return secrets[:min(len(secrets), maxOthersSecrets)]
}

func (l *Layout) otherProjects(avoid []string) []string {
	others := slices.Concat(session.Seen(l.sys), l.foldersIn(l.sys.Home, avoid))
	if root := l.workspace.Root(); root != "" {
		others = append(others, l.foldersIn(path.Dir(root), nil)...)
	}
	slices.Sort(others)
	return slices.DeleteFunc(slices.Compact(others), l.inWorkspace)
}

// foldersIn returns the folders in parent that may be projects, or hold some.
func (l *Layout) foldersIn(parent string, avoid []string) (folders []string) {
	// Beside system folders and temp files, and where macOS would ask the user about each folder, only repositories count.
	mixed := parent == "/" || parent == "/tmp" || parent == l.sys.Temp || parent == l.sys.Home && l.sys.OS == paths.MacOS
	entries, _ := os.ReadDir(parent) // confined code cannot list it either
	for _, entry := range entries {
		if dir := path.Join(parent, entry.Name()); entry.IsDir() && entry.Name()[0] != '.' && !slices.Contains(avoid, dir) && (!mixed || isRepository(dir)) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// remoteMounts returns where Linux has mounted other machines' disks, whose search could hold a run up for minutes.
func remoteMounts() (folders []string) {
	table, _ := os.ReadFile("/proc/self/mounts") // other systems have none
	return remoteAmong(string(table))
}

func remoteAmong(table string) (folders []string) {
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 2 && effect.WildcardAny(fields[2], "nfs*", "cifs", "smb*", "9p", "fuse.*", "autofs") {
			folders = append(folders, strings.ReplaceAll(fields[1], `\040`, " "))
		}
	}
	return folders
}

func isRepository(dir string) bool {
	_, err := os.Lstat(dir + "/.git")
	return err == nil
}

// justBefore is earlier than the time that any later change to a file gets, by the kernel's coarse clock.
func justBefore() time.Time { return time.Now().Add(-10 * time.Millisecond) }
