package analyze

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// disk is the real disk with the call's own changes laid over it.
type disk struct {
	overlay
	seen    map[string]linkInfo
	entries int    // names read from folders so far
	limit   string // the limit that a lookup has reached, if any
}

// linkInfo is the cached result of readlink on the real disk.
type linkInfo struct {
	target string // of a link
	absent bool
}

const tooManyEntries = "look through more than the limit of 100,000 names in folders"

func newDisk(sys paths.System, budget *shell.Budget) disk {
	changes := overlay{sys: sys, budget: budget, states: map[string]*pathState{}, ran: map[string]bool{}}
	return disk{overlay: changes, seen: map[string]linkInfo{}}
}

// resolve returns each path that an absolute path may lead to, and false if
// one of them cannot be known.
func (d *disk) resolve(p string) (resolved []string, known bool) {
	if len(p) > maxPath {
		d.limit = "use a path past the limit of 8 KB"
		return nil, false
	}
	// Each alias on the path may send it somewhere new, so it is resolved before and after each.
	for n := 0; n <= len(d.aliases); {
		next, unknownLink := len(d.aliases), false
		end, ok := d.sys.Resolve(p, func(p string) (string, bool) {
			if !d.budget.Spend(shell.CostLookup + len(p)) {
				unknownLink = true
				return p, true // a loop, which ends the walk
			}
			over := d.aliasesOver(p, len(d.aliases))
			if i, _ := slices.BinarySearch(over, n); i < len(over) {
				next = min(next, over[i])
			}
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
		n = next + 1
	}
	return resolved, true
}

// processLinks lead somewhere else for each process.
var processLinks = []string{"/proc/*/cwd", "/proc/*/root", "/proc/*/exe", "/proc/*/fd/*", "/proc/*/map_files/*"}

// readLink returns the target of a link at p, as it would be after the first n aliases.
func (d *disk) readLink(p string, n int) (target string, ok bool) {
	for _, i := range slices.Backward(d.aliasesOver(p, n)) {
		switch al, exactly := d.aliases[i], d.sys.Equal(p, d.aliases[i].path); {
		case al.symlink && exactly:
			return al.from, true
		case !al.symlink && (!exactly || al.moved != nil):
			return d.readLink(d.before(p, i), i)
		}
	}
	switch {
	case strings.HasPrefix(p, "/proc/") && effect.WildcardAny(p, processLinks...):
		return effect.Hole, true // it depends on the process that asks
	case strings.HasPrefix(p, "/dev/") && d.sys.IsStream(p), p == "/dev/fd", p == "/proc/self", p == "/proc/thread-self":
		return "", false
	}
	return d.linkOnDisk(p)
}

func (d *disk) linkOnDisk(p string) (target string, ok bool) {
	target = d.linkInfo(p).target
	return target, target != ""
}

func (d *disk) linkInfo(p string) linkInfo {
	s, looked := d.seen[p]
	if looked {
		return s
	}
	s.absent = d.seen[p[:max(0, strings.LastIndexByte(p, '/'))]].absent
	if !s.absent {
		d.budget.Spend(shell.CostItem)
		target, err := os.Readlink(paths.Native(p))
		s = linkInfo{target, os.IsNotExist(err)}
	}

	d.seen[p] = s
	return s
}

// real is [paths.System.Real]: it follows the links on the disk, and not those that the call makes.
func (d *disk) real(p string) string {
	if len(p) > maxPath || !d.budget.Spend(len(p)*strings.Count(p, "/")/shell.CostLookup) {
		return p
	}
	if resolved, ok := d.sys.Resolve(p, d.linkOnDisk); ok {
		return resolved
	}
	return p
}

// onDisk returns the text of a real file, if there is one.
func (d *disk) onDisk(p string) []effect.Value {
	if d.seen[p].absent {
		return nil
	}
	d.budget.Spend(shell.CostStep)
	data, err := textfile.Read(paths.Native(p))
	switch {
	case err == nil && d.budget.Spend(len(data)/shell.CostLookup) && !slices.Contains(data, 0):
		d.budget.Spend(len(data))
		return []effect.Value{effect.Literal(string(data))}
	case d.stat(p) != nil:
		return []effect.Value{effect.Opaque(effect.FromOutput)}
	}
	return nil
}

// contents returns the texts that the file may hold, the latest last. Unless exact is set, it may hold others too.
func (d *disk) contents(p string) (texts []effect.Value, exact bool) {
	return d.contentsAfter(p, len(d.aliases))
}

func (d *disk) contentsAfter(p string, aliases int) (texts []effect.Value, exact bool) {
	if !d.budget.Spend(shell.CostItem) {
		return nil, false
	}
	texts, exact = d.onDisk(p), true
	for _, i := range d.aliasesOver(p, aliases) {
		if !d.aliases[i].symlink && len(texts) < maxVersions {
			more, ok := d.contentsAfter(d.before(p, i), i)
			texts, exact = append(texts, more...), exact && ok && len(more) > 0
		}
	}
	for _, v := range d.writesTo(p) {
		text := effect.Join(v.pieces, "")
		if v.appends && len(texts) > 0 {
			texts, text, exact = append(texts, text), texts[len(texts)-1].Append(text), false
		}
		if !d.budget.Spend(shell.CostItem + len(text.Text)) {
			return nil, false
		}
		texts, exact = append(texts, text), exact && len(v.pieces) <= 1
	}
	return slices.Compact(texts[max(0, len(texts)-maxVersions):]), exact && len(texts) < maxVersions
}

// maxVersions bounds the texts that are followed for one file.
const maxVersions = 16

// head returns the start of a script that is too long to read, for its #! line.
func (d *disk) head(p string) []effect.Value {
	if info := d.stat(p); info == nil || !info.Mode().IsRegular() || info.Size() <= shell.MaxText {
		return nil
	}
	file, err := os.Open(paths.Native(p))
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // only read
	start := make([]byte, 256)
	if _, err := io.ReadFull(file, start); err != nil || slices.Contains(start, 0) {
		return nil
	}
	return []effect.Value{effect.Literal(string(start))}
}

// names returns all that may be in a folder, and false once the call has read too many.
func (d *disk) names(dir string) (names []string, complete bool) {
	folders := d.appendCopied(nil, dir, len(d.aliases))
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

// appendCopied adds dir, and the folders that the first n aliases copy or move to it.
func (d *disk) appendCopied(folders []string, dir string, n int) []string {
	folders = append(folders, dir)
	for _, i := range d.aliasesOver(dir, n) {
		if !d.aliases[i].symlink && len(folders) < maxVersions {
			folders = d.appendCopied(folders, d.before(dir, i), i)
		}
	}
	return folders
}

// stat follows links, and returns nil if nothing is there.
func (d *disk) stat(p string) fs.FileInfo {
	if d.seen[p].absent || !d.budget.Spend(shell.CostItem) {
		return nil
	}
	info, _ := os.Stat(paths.Native(p)) // a path that cannot be examined counts as absent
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
	if d.entries >= maxEntries {
		d.limit = tooManyEntries
	}
	return entries, d.budget.Spend(shell.CostStep/2+shell.CostItem/2*len(entries)) && d.entries < maxEntries
}
