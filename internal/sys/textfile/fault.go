package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ErrDamaged is the error for a stored file whose content makes no sense.
var ErrDamaged = errors.New("it is damaged")

var errIrregular = errors.New("it is not a regular file")

// OpenRegular opens or makes a private file. Unlike [os.OpenFile], it does not
// wait on a pipe that stands in the file's place.
func OpenRegular(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, flags|syscall.O_NONBLOCK, 0o600)
	if err == nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, syscall.ENXIO) { // which is a pipe that nobody reads
		return nil, err
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: errIrregular}
}

// ReadRegular returns the bytes of a regular file of any size, as they are.
func ReadRegular(path string) ([]byte, error) {
	file, err := OpenRegular(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	return io.ReadAll(file)
}

// Writable returns why a folder cannot take a new file, or nil. Only a real
// write finds a full disk.
func Writable(folder string) error {
	const enough = 256 << 10 // for a new store and its log
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "probe-")
	if err == nil {
		_, err = file.Write(make([]byte, enough))
		err = cmp.Or(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", folder, withoutPath(err))
	}
	return nil
}

// WithRemedy adds what the user can do about an error in the state folder, if that is known.
func WithRemedy(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w; free some space on that disk", err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; make it writable, or set XDG_STATE_HOME to a folder that is", err)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%w; move aside the file that stands in a folder's place", err)
	case errors.Is(err, syscall.EISDIR), errors.Is(err, fs.ErrExist), errors.Is(err, ErrFolder), errors.Is(err, errIrregular), errors.Is(err, ErrDamaged):
		return fmt.Errorf("%w; move it aside", err)
	}
	return err
}
