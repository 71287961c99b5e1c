//go:build !unix

package loss

import (
	"io/fs"
	"os"
	"time"

	"github.com/stile/stile/internal/sys/paths"
)

func listWithLinks(dir string, _ time.Time) (entries []fs.DirEntry, linked []string, err error) {
	entries, err = os.ReadDir(paths.Native(dir))
	return entries, nil, err
}
