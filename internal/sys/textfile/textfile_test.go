//go:build unix

package textfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestOnlyAnAbsentFileReadsAsAbsent(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := cmp.Or(
		syscall.Mkfifo("pipe", 0o600), os.Symlink("/dev/zero", "device"), os.Symlink("absent", "dangling"),
		os.Mkdir("folder", 0o700), os.WriteFile("huge", make([]byte, maxSize+1), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"absent", "pipe", "device", "dangling", "folder", "huge"} {
		if _, err := Read(name); err == nil || errors.Is(err, fs.ErrNotExist) != (name == "absent") {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
