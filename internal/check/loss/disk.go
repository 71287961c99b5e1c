package loss

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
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

// budget bounds the folder entries that one look at the disk may see, and its time.
type budget struct {
	ctx  context.Context
	left int
}

// readDir lists a folder within the budget.
func (b *budget) readDir(dir string) ([]fs.DirEntry, error) {
	folder, err := os.Open(paths.Native(dir))
	if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // only read
	var entries []fs.DirEntry
	for {
		batch, err := folder.ReadDir(4096)
		entries = append(entries, batch...)
		switch err := cmp.Or(b.spend(len(batch)), err); {
		case errors.Is(err, io.EOF):
			return entries, nil
		case err != nil:
			return nil, err
		}
	}
}

// spend counts entries, and fails once the budget is used up.
func (b *budget) spend(entries int) error {
	b.left -= entries
	switch {
	case b.left < 0:
		return errTooMany
	case b.ctx.Err() != nil:
		return errTooSlow
	}
	return nil
}

// head returns up to n bytes from the start of a regular file.
func head(name string, n int64) (string, error) {
	file, err := os.OpenFile(paths.Native(name), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not hold up the call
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
