package loss

import (
	"os"

	"github.com/stile/stile/internal/sys/textfile"
)

// A sandbox's placeholder holds a file that ignores only itself. So git neither shows the folder nor cleans it away.
const (
	MarkerName = "/.gitignore"
	MarkerText = "# stile keeps this folder while its sandbox runs.\n/.gitignore\n"
)

// IsPlaceholder reports whether a folder has that file.
func IsPlaceholder(dir string) bool {
	if info, err := os.Lstat(dir + MarkerName); err != nil || info.Size() != int64(len(MarkerText)) {
		return false
	}
	text, _ := textfile.ReadRegular(dir + MarkerName) // what cannot be read is someone else's
	return string(text) == MarkerText
}
