package host

import (
	"os"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Setup is what installing or uninstalling would do.
type Setup struct {
	Edits []Edit
	// Advice is a step that only the user can take, or empty.
	Advice string
}

// Edit is a planned change to one of a host's files. An empty After removes the file.
type Edit struct {
	Path          string
	Before, After string
}

// Changes reports whether there is anything to write.
func (e Edit) Changes() bool { return e.Before != e.After }

// Apply writes the edit in one step. A settings file that is a link stays one.
func (e Edit) Apply(sys paths.System) error {
	switch {
	case !e.Changes():
		return nil
	case e.After == "":
		return os.Remove(e.Path)
	}
	return textfile.Replace(sys.Real(e.Path), []byte(e.After))
}
