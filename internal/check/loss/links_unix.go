//go:build unix

package loss

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// listWithLinks returns a folder's entries and, if it has changed since a time, its files that have several hard links.
func listWithLinks(dir string, since time.Time) (entries []fs.DirEntry, linked []string, err error) {
	fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close() //nolint:errcheck // only read
	entries, err = folder.ReadDir(-1)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) == nil && time.Unix(stat.Ctim.Unix()).Before(since) {
		return entries, nil, err
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() && unix.Fstatat(fd, entry.Name(), &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Nlink > 1 {
			linked = append(linked, child(dir, entry.Name()))
		}
	}
	return entries, linked, err
}
