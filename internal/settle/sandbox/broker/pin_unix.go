//go:build linux || darwin

package broker

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/effect"
)

// pin turns each argument that names a file within confined code's reach into a link, in folder, to the judged file's descriptor.
// So no link that is swapped after the judging leads the client elsewhere.
func (b *Broker) pin(call *invocation, folder string) (files []*os.File, err error) {
	if call.repo.Top != "" && !slices.Contains([]string{"commit", "commit-tree", "tag", "merge"}, call.git.verb) {
		return files, nil // its operands are names, and only those that may sign can read a key
	}
	args := slices.Clone(call.Args)
	for _, v := range call.verdicts {
		if v.Effect.Rule != "" || v.Kind == effect.List || b.System.IsStream(v.Path) || !within(v.Path, b.Open) && !within(v.Location(), b.Open) {
			continue
		}
		file, err := openJudged(v.Location(), v.Kind == effect.Write)
		if err != nil {
			return files, fmt.Errorf("%s: %w", v.Path, err)
		}
		fd := strconv.Itoa(unix.Stderr + 1 + len(files))
		link := folder + "/" + fd + "/" + path.Base(v.Path) // some clients send the name along
		files = append(files, file)
		named := false
		for i, arg := range args {
			if at := b.nameIn(arg, call.Dir, v.Path); i > 0 && at >= 0 {
				call.Args[i], named = arg[:at]+link, true
			}
		}
		if !named {
			return files, fmt.Errorf("no argument names %s in full", v.Path)
		}
		if err := cmp.Or(os.Mkdir(path.Dir(link), 0o700), os.Symlink("/dev/fd/"+fd, link)); err != nil {
			return files, err
		}
	}
	return files, nil
}

// nameIn returns where in an argument the file's name starts, or -1.
func (b *Broker) nameIn(arg, dir, file string) int {
	for at := range len(arg) {
		starts := at == 0 || strings.ContainsRune("=@<", rune(arg[at-1])) || at == len("-o") && arg[0] == '-' || strings.HasSuffix(arg[:at], "file://")
		if starts && b.System.Abs(dir, arg[at:]) == file {
			return at
		}
	}
	return -1
}

// openJudged opens a plain file without following any link.
func openJudged(name string, write bool) (*os.File, error) {
	fd, err := unix.Open("/", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	parts := strings.Split(name[1:], "/")
	for i := 0; err == nil && i < len(parts); i++ {
		parent, flags := fd, unix.O_RDONLY
		if write && i == len(parts)-1 {
			flags = unix.O_RDWR | unix.O_CREAT
		}
		fd, err = unix.Openat(parent, parts[i], flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o666)
		_ = unix.Close(parent) // only read
	}
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), name)
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		closeAll(file)
		return nil, cmp.Or(err, errors.New("it is not a plain file"))
	}
	return file, nil
}
