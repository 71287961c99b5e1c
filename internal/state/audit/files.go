package audit

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// dayFiles returns the paths of the journal's files, oldest first.
func dayFiles(sys paths.System) ([]string, error) {
	entries, err := os.ReadDir(journal.Folder(sys))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	for _, entry := range entries {
		if _, err := time.Parse(journal.DayLayout, entry.Name()); err == nil && entry.Type().IsRegular() {
			files = append(files, journal.Folder(sys)+entry.Name())
		}
	}
	return files, err
}

// A snapshot is how far a file of the journal reached at one moment.
type snapshot struct {
	path string
	// id holds the first line's hash, which tells a file from a deleted one of its name.
	id   string
	size int64
}

// snapshots returns the files that hold a line, oldest first. It looks at the
// newest first, so that it never sees a result without its call from before midnight.
func snapshots(sys paths.System) ([]snapshot, error) {
	files, err := dayFiles(sys)
	var all []snapshot
	for _, file := range slices.Backward(files) {
		switch s, failure := snap(file); {
		case failure == nil:
			all = append(all, s)
		case !errors.Is(failure, io.EOF) && !errors.Is(failure, fs.ErrNotExist):
			err = errors.Join(err, failure)
		}
	}
	slices.Reverse(all)
	return all, err
}

func snap(name string) (snapshot, error) {
	file, err := os.Open(name)
	if err != nil {
		return snapshot{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	return snapOpen(file)
}

func snapOpen(file *os.File) (snapshot, error) {
	info, err := file.Stat()
	if err != nil {
		return snapshot{}, err
	}
	first, err := bufio.NewReader(io.NewSectionReader(file, 0, info.Size())).ReadString('\n')
	return snapshot{file.Name(), path.Base(file.Name()) + " " + textfile.Name(first), info.Size()}, err
}
