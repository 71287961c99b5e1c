package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Kind is what stands at a path.
type Kind byte

// The kinds. A pipe, socket or device holds nothing, and counts as absent.
const (
	Absent  Kind = '-'
	Regular Kind = 'f'
	Link    Kind = 'l'
	Folder  Kind = 'd'

	// A point also lists, without a copy, what it could not save and what a tool makes again.
	omitted    Kind = 'o'
	disposable Kind = 'x'
)

// File is what stands, or stood, at a path.
type File struct {
	Path string
	Kind Kind
	Mode fs.FileMode // the permissions alone
	Size int64

	hash string // of the content, or of a link's target
	// stamp changes whenever the file or its saved copy does, or is "" if that cannot be relied on.
	stamp string
}

func (f File) hasContent() bool { return f.Kind == Regular || f.Kind == Link }

// look describes a path without reading it.
func look(name string) (File, error) {
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
	case err != nil:
		return File{}, err
	case info.IsDir():
		return File{Path: name, Kind: Folder, Mode: info.Mode().Perm()}, nil
	case info.Mode().IsRegular():
		return File{Path: name, Kind: Regular, Mode: info.Mode().Perm(), Size: info.Size()}, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(name)
		return File{Path: name, Kind: Link, Size: int64(len(target)), hash: hashOf(target)}, err
	}
	return File{Path: name, Kind: Absent}, nil
}

// encode gives each file a line. JSON would spoil a name that is not UTF-8.
func encode(files []File) string {
	var list strings.Builder
	for _, f := range files {
		fmt.Fprintf(&list, "%c %o %d %s %s %q\n", f.Kind, uint32(f.Mode), f.Size, f.hash, f.stamp, f.Path)
	}
	return list.String()
}

// files reads the list with this hash.
func (s Store) files(hash string) ([]File, error) {
	list, err := s.text(hash)
	if err != nil {
		return nil, err
	}
	var files []File
	for line := range strings.Lines(list) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 6)
		if len(fields) < 6 || len(fields[0]) != 1 {
			return nil, errDamaged
		}
		mode, badMode := strconv.ParseUint(fields[1], 8, 9)
		size, badSize := strconv.ParseInt(fields[2], 10, 64)
		name, badName := strconv.Unquote(fields[5])
		if cmp.Or(badMode, badSize, badName) != nil {
			return nil, errDamaged
		}
		files = append(files, File{name, Kind(fields[0][0]), fs.FileMode(mode), size, fields[3], fields[4]})
	}
	return files, nil
}
