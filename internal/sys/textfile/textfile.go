// Package textfile reads and replaces the small files that hold settings and state.
package textfile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 4 << 20

// ErrFolder is the error for a folder where a file was expected.
var ErrFolder = errors.New("it is a folder")

// Read returns a file's text as UTF-8, without a byte order mark. It never
// waits on a pipe or a device. The error is [fs.ErrNotExist] only if nothing is
// there, so that a dangling link is not taken for a file left out on purpose.
func Read(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		info, err = os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("it is a link to nothing")
		}
	}
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, ErrFolder
	case !info.Mode().IsRegular():
		return nil, errIrregular
	case info.Size() > maxSize:
		return nil, errors.New("it is larger than 4 MB")
	}
	data, err := ReadAtOnce(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	return Decode(data)
}

// ReadAtOnce is [os.ReadFile] for a file that never makes its reader wait. It takes a third of the system calls, since it
// leaves Go's poller out, and a hook reads a dozen files.
func ReadAtOnce(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.EINTR) { // as on a network's disk
		return ReadAtOnce(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer syscall.Close(fd) //nolint:errcheck // it is only read
	data := make([]byte, 0, 512)
	for {
		switch n, err := syscall.Read(fd, data[len(data):cap(data)]); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		case n == 0:
			return data, nil
		default:
			data = slices.Grow(data[:len(data)+n], 1)
		}
	}
}

// Decode returns data as UTF-8, without a byte order mark.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf { // it has no mark, and needs no copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// withoutPath leaves naming the file to the caller, who knows how people spell it.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Replace writes a file in one step. A new file, and any folder made for it, is private.
func Replace(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(path, text, 0o600)
}

// Create makes a private file in one step. It reports false if one is there
// already, or the disk has no hard links.
func Create(path string, text []byte) (made bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return false, err
	}
	_, err = draft.Write(text)
	err = cmp.Or(err, draft.Close())
	made = err == nil && os.Link(draft.Name(), path) == nil
	return made, cmp.Or(err, os.Remove(draft.Name()))
}

// Append adds a line to a private file with one write, which the system does
// not interleave with those of other processes.
func Append(path string, line []byte) error {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, err := OpenRegular(path, flags)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			file, err = OpenRegular(path, flags)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

// Remove removes a file, if it is there.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Take returns a file's text and removes the file. Of several processes that try at once, one gets it.
func Take(path string) (text string, ok bool) {
	data, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		return "", false
	}
	return string(data), true
}

// Hash returns the SHA-256 of a regular file's first bytes, in hex.
func Hash(path string, limit int64) (string, error) {
	file, err := OpenRegular(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, io.LimitReader(file, limit))
	return hex.EncodeToString(sum.Sum(nil)), cmp.Or(err, file.Close())
}

// Name turns any text into a file name of its own.
func Name(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
