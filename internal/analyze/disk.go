package analyze

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
	"github.com/stile/stile/internal/textfile"
)

// disk is the real disk with the call's own changes laid over it. Any change may
// have failed or been skipped, so a change adds a possibility and removes none.
type disk struct {
	sys      paths.System
	versions []*version
	// grafts are the links, copies and moves, oldest first.
	grafts []graft
	read   map[string]bool
	// run holds the files that were run, each with the number of versions at the time.
	run     map[string]int
	entries int // names read from folders so far
}

// version is one opening of a file, or of the files in a tree, for writing.
type version struct {
	path    string
	tree    *effect.Tree
	text    effect.Value
	pieces  int
	appends bool
	intact  bool // the content stays; a file or folder may be made
}

func (v *version) write(text effect.Value) {
	v.text = v.text.Append(text)
	v.pieces++
}

// graft makes what is at from appear at path too.
type graft struct {
	path, from string
	symlink    bool // from is the link's target as written, or a hole
	moved      *effect.Tree
	listed     bool // only files out of a listing of from arrive, from any depth
}

func newDisk(sys paths.System) disk {
	return disk{sys: sys, read: map[string]bool{}, run: map[string]int{}}
}

// overtaking returns a disk with the changes that would matter if they came
// sooner than written: links, and new text for a file that has been run.
func (d *disk) overtaking() disk {
	early := newDisk(d.sys)
	for _, g := range d.grafts {
		if g.symlink {
			early.grafts = append(early.grafts, g)
		}
	}
	for i, v := range d.versions {
		if before, wasRun := d.run[v.path]; wasRun && i >= before {
			early.versions = append(early.versions, v)
		}
	}
	return early
}

func (d *disk) open(v version) *version {
	d.versions = append(d.versions, &v)
	return &v
}

// resolve returns each place that an absolute path may lead to, and false if
// one of them cannot be known.
func (d *disk) resolve(p string) (resolved []string, known bool) {
	for n := range len(d.grafts) + 1 {
		unknownLink := false
		end, ok := d.sys.Resolve(p, func(p string) (string, bool) {
			target, isLink := d.readLink(p, n)
			unknownLink = unknownLink || target == effect.Hole
			return target, isLink
		})
		if !ok || unknownLink {
			return resolved, false
		}
		if !slices.Contains(resolved, end) {
			resolved = append(resolved, end)
		}
	}
	return resolved, true
}

// readLink takes the first n grafts as made.
func (d *disk) readLink(p string, n int) (target string, ok bool) {
	for i, g := range slices.Backward(d.grafts[:n]) {
		if g.symlink && d.sys.Equal(p, g.path) {
			return g.from, true
		}
		if rel, inside := d.sys.Rel(p, g.path); inside && !g.symlink && (rel != "" || g.moved != nil) {
			return d.readLink(path.Join(g.from, rel), i)
		}
	}
	switch {
	case among(p, "/proc/*/cwd /proc/*/root /proc/*/exe /proc/*/fd/* /proc/*/map_files/*"):
		return effect.Hole, true // it depends on the process that asks
	case d.sys.IsStream(p), among(p, "/dev/fd /proc/self /proc/thread-self"):
		return "", false
	}
	return paths.OnDisk(p)
}

// contents returns the texts that the file may hold, the latest last. They are
// all that it may hold only if exact.
func (d *disk) contents(p string) (texts []effect.Value, exact bool) {
	return d.contentsAfter(p, len(d.grafts))
}

func (d *disk) contentsAfter(p string, grafts int) (texts []effect.Value, exact bool) {
	exact = true
	if data, err := textfile.Read(paths.Native(p)); err == nil && !slices.Contains(data, 0) {
		texts = append(texts, effect.Literal(string(data)))
	} else if d.stat(p) != nil {
		texts = append(texts, effect.Opaque(effect.FromOutput))
	}
	for i, g := range d.grafts[:grafts] {
		if rel, inside := d.sys.Rel(p, g.path); inside && !g.symlink && len(texts) < maxVersions {
			more, ok := d.contentsAfter(path.Join(g.from, rel), i)
			texts, exact = append(texts, more...), exact && ok && len(more) > 0
		}
	}
	for _, v := range d.writesTo(p) {
		text := v.text
		if v.appends && len(texts) > 0 {
			texts, text, exact = append(texts, text), texts[len(texts)-1].Append(text), false
		}
		texts, exact = append(texts, text), exact && v.pieces <= 1
	}
	return slices.Compact(texts[max(0, len(texts)-maxVersions):]), exact && len(texts) < maxVersions
}

// maxVersions bounds the texts that are followed for one file.
const maxVersions = 16

// writesTo returns the call's changes to the content at p.
func (d *disk) writesTo(p string) []*version {
	return slices.DeleteFunc(slices.Clone(d.versions), func(v *version) bool {
		rel, inside := d.sys.Rel(p, v.path)
		return v.intact || !inside || rel != "" && (v.tree == nil || !v.tree.Covers(rel))
	})
}

// origin says where the call may have got the content at p from.
func (d *disk) origin(p string) effect.Origin {
	from := effect.FromOutput
	for _, v := range d.writesTo(p) {
		from |= v.text.From
	}
	for _, g := range slices.Backward(d.grafts) {
		if rel, inside := d.sys.Rel(p, g.path); inside && !g.symlink {
			p = path.Join(g.from, rel)
			for _, v := range d.writesTo(p) {
				from |= v.text.From
			}
		}
	}
	return from
}

// rewritten reports whether the call may have changed what is at p.
func (d *disk) rewritten(p string) bool {
	return len(d.writesTo(p)) > 0 || slices.ContainsFunc(d.grafts, func(g graft) bool { return d.sys.Within(p, g.path) })
}

// made returns the names that the call may have put in a folder.
func (d *disk) made(dir string) (names []string) {
	for _, v := range d.versions {
		if rel, _ := d.sys.Rel(v.path, dir); rel != "" {
			name, _, _ := strings.Cut(rel, "/")
			names = append(names, name)
		}
	}
	return names
}

// names returns all that may be in a folder, and false once the call has read too many.
func (d *disk) names(dir string) (names []string, complete bool) {
	folders := []string{dir}
	for _, g := range slices.Backward(d.grafts) {
		for _, folder := range folders {
			if rel, inside := d.sys.Rel(folder, g.path); inside && !g.symlink && len(folders) < maxVersions {
				folders = append(folders, path.Join(g.from, rel))
			}
		}
	}
	complete = len(folders) < maxVersions
	for _, folder := range folders {
		entries, ok := d.list(folder)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		names, complete = append(names, d.made(folder)...), complete && ok
	}
	return names, complete
}

// madeMisleadingName reports whether the call made a name that leads elsewhere
// once a listing of it is split into words.
func (d *disk) madeMisleadingName() bool {
	return slices.ContainsFunc(d.versions, func(v *version) bool {
		return slices.ContainsFunc(strings.Fields(v.path)[1:], func(word string) bool { return word[0] == '/' || climbs(word) })
	})
}

// mayMake reports whether the call may have made something at p.
func (d *disk) mayMake(p string) bool {
	return slices.Contains(d.made(d.sys.Dir(p)), path.Base(p)) || d.rewritten(p)
}

// stat follows links, and returns nil if nothing is there.
func (d *disk) stat(p string) fs.FileInfo {
	info, _ := os.Stat(paths.Native(p)) // what cannot be seen cannot be relied on either
	return info
}

func (d *disk) isDir(p string) bool {
	info := d.stat(p)
	return info != nil && info.IsDir()
}

// isFile reports whether p is certainly not a folder.
func (d *disk) isFile(p string) bool {
	if info := d.stat(p); info != nil {
		return !info.IsDir()
	}
	writes := d.writesTo(p)
	return len(writes) > 0 && writes[len(writes)-1].tree == nil
}

// list reads a folder, and reports false once the call has read too many names.
func (d *disk) list(dir string) ([]fs.DirEntry, bool) {
	if !d.isDir(dir) { // opening a pipe would wait
		return nil, true
	}
	folder, err := os.Open(paths.Native(dir))
	if err != nil {
		return nil, true
	}
	defer folder.Close() //nolint:errcheck // only read
	entries, _ := folder.ReadDir(max(1, maxEntries-d.entries))
	d.entries += len(entries)
	return entries, d.entries < maxEntries
}
