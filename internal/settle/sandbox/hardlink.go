package sandbox

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// maxLinkMounts is how many linked files are guarded one by one, before their folders are.
	maxLinkMounts = 100
	// sampleSize is how many entries of a dependency folder are looked at.
	sampleSize = 200
)

// inventory searches the workspace. Hard links are looked for everywhere once in [staleAfter],
// and between those times only in the folders that have changed.
func (l *Layout) inventory(ctx context.Context) (loss.Findings, error) {
	file, start := l.private()+"/links", justBefore()
	since := modified(file)
	known, err := textfile.ReadRegular(file)
	fresh := err == nil && start.After(since) && start.Sub(since) < staleAfter
	if !fresh {
		since = time.Time{}
	}
	found, err := loss.Inventory(ctx, loss.Env{System: l.sys, Workspace: l.workspace}, policy.IsLandmark, since)
	if fresh {
		found.Linked = append(found.Linked, strings.FieldsFunc(string(known), func(c rune) bool { return c == 0 })...)
	} else if err == nil && textfile.Replace(file, []byte(strings.Join(found.Linked, "\x00"))) == nil {
		_ = os.Chtimes(file, start, start) // or else it is a few milliseconds late
	}
	return found, err
}

// linkedOutside returns the files that have a name besides those listed.
func linkedOutside(files []string) (outside []string) {
	slices.Sort(files)
	names := map[inode][]string{}
	for _, file := range slices.Compact(files) {
		node := inodeOf(file)
		names[node] = append(names[node], file)
	}
	for node, files := range names {
		if uint64(len(files)) < node.links {
			outside = append(outside, files...)
		}
	}
	return outside
}

// fewest returns the files or, if they are too many for a mount each, folders that hold them.
func (l *Layout) fewest(files []string) []string {
	for depth := 16; len(files) > maxLinkMounts && depth > 0; depth-- {
		folders := map[string]bool{}
		for _, file := range files {
			for strings.Count(file, "/") > depth && !slices.Contains(l.workspace.Roots, file) {
				file = path.Dir(file)
			}
			folders[file] = true
		}
		files = slices.Collect(maps.Keys(folders))
	}
	return files
}

// sharedPackages returns the parts of a dependency folder in which a sample finds links to a store, as pnpm and uv make.
func sharedPackages(dir string) (parts []string) {
	var sample []string
	_ = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, _ error) error {
		if sample = append(sample, file); len(sample) == sampleSize {
			return fs.SkipAll
		}
		return nil
	})
	for _, file := range linkedOutside(sample) {
		part, _, _ := strings.Cut(file[len(dir)+1:], "/")
		parts = append(parts, dir+"/"+part)
	}
	return parts
}

// hideAliases hides each of the files that is another name for a hidden one.
func (l *Layout) hideAliases(files []string) {
	if len(files) == 0 {
		return
	}
	hidden := map[inode]bool{}
	for _, m := range l.mounts {
		if m.access == policy.Hidden {
			hidden[inodeOf(m.path)] = true
			entries, _ := os.ReadDir(m.path) // it may be a file
			for _, entry := range entries {
				hidden[inodeOf(m.path+"/"+entry.Name())] = true
			}
		}
	}
	for _, file := range files {
		if node := inodeOf(file); node.links > 1 && hidden[node] && l.above(file).access != policy.Hidden {
			l.add(mount{path: file, access: policy.Hidden})
		}
	}
}

// An inode is a regular file, whatever its name. It is zero for anything else.
type inode struct{ device, number, links uint64 }
