package host

import (
	"errors"
	"os"
	"path"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/stile/stile/internal/sys/paths"
)

// LastingBinary returns the path under which hosts should run stile. That is the
// running binary, unless `go run` built it or it lies in temp.
func LastingBinary(sys paths.System) (string, error) {
	if sys.Binary == "" {
		return "", errors.New("the path of the running stile is not known")
	}
	folder := path.Base(path.Dir(sys.Binary))
	const cachedName = 64 + len("-d") // how Go's build cache names a program's folder
	built := strings.Contains(sys.Binary, "/go-build") || len(folder) == cachedName && strings.HasSuffix(folder, "-d")
	if !built && (!sys.InTemp(sys.Binary) || sys.Within(sys.Binary, sys.Home)) {
		return sys.Binary, nil
	}
	if sys.OS == paths.Windows {
		return sys.Home + "/.local/bin/stile.exe", nil
	}
	return sys.Home + "/.local/bin/stile", nil
}

// CopyBinary puts the running binary at to in one step, so that hooks which are
// running meanwhile see the old one or the new.
func CopyBinary(sys paths.System, to string) error {
	program, err := os.ReadFile(sys.Binary)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	if err := maybe.WriteFile(to, program, 0o755); err != nil {
		return err
	}
	return os.Chmod(to, 0o755) // a file that was there keeps its own mode
}
