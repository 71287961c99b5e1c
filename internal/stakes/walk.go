package stakes

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/paths"
)

var (
	errTooMany = errors.New("there are too many files to look through")
	errTooSlow = errors.New("looking took too long")
)

// lstat returns nil if nothing is at the path.
func lstat(name string) (fs.FileInfo, error) {
	info, err := os.Lstat(paths.Native(name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil
	}
	return info, err
}

func exists(name string) bool {
	info, _ := lstat(name)
	return info != nil
}

// readDir lists a folder within the call's bounds.
func (a *assessor) readDir(dir string) ([]fs.DirEntry, error) {
	folder, err := os.Open(paths.Native(dir))
	if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // only read
	var entries []fs.DirEntry
	for {
		batch, err := folder.ReadDir(4096)
		entries = append(entries, batch...)
		switch err := cmp.Or(a.tally(len(batch)), err); {
		case errors.Is(err, io.EOF):
			return entries, nil
		case err != nil:
			return nil, err
		}
	}
}

// tally adds to the entries seen, and fails once the call's bounds are passed.
func (a *assessor) tally(entries int) error {
	switch a.entries += entries; {
	case a.entries > maxEntries:
		return errTooMany
	case a.ctx.Err() != nil:
		return errTooSlow
	}
	return nil
}

// head returns up to n bytes from the start of a regular file.
func head(name string, n int64) (string, error) {
	file, err := os.Open(paths.Native(name))
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, n))
	return string(data), err
}

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// reach is the part of the disk that an effect covers.
type reach struct {
	root string
	effect.Tree
}

// covers reports whether the reach includes a file that is, or is under, its
// root. It leaves out of account what only git can say.
func (r reach) covers(file string) bool {
	below := strings.TrimPrefix(file[min(len(r.root), len(file)):], "/")
	byName := effect.Tree{Names: r.Names}
	return r.Enters(below) && byName.Covers(child(path.Base(r.root), below))
}

// enters reports whether the reach goes on into a folder of that name.
func (r reach) enters(name string) bool {
	return r.Enters(name + "/")
}

// listed reports whether word is one of a list that is separated by white space.
func listed(list, word string) bool {
	if word == "" || !strings.Contains(list, word) {
		return false
	}
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
