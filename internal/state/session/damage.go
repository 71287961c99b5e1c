package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Unreadable returns an error for each session in which only reads run, since its file cannot be read.
func Unreadable(sys paths.System) (faults []error) {
	entries, _ := os.ReadDir(sys.State + "/sessions") // absent until the first call
	for _, entry := range entries {
		s := Session{sys: sys, folder: sys.State + "/sessions/" + entry.Name()}
		if err := s.load(); err != nil && entry.IsDir() {
			faults = append(faults, err)
		}
	}
	return faults
}

// unreadable names the file and the way out.
func unreadable(file string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return textfile.WithRemedy(err)
}
