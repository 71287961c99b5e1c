package sandbox

import (
	"maps"
	"os"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/textfile"
)

// coverSettings returns the mounts that show package managers' hidden settings without
// their credentials. Yarn and Maven do not start if they cannot read theirs.
func (b *Box) coverSettings() (args []string) {
	maps.DeleteFunc(b.packageSettings().Files, func(file, text string) bool {
		file = b.System.Real(file)
		if m := b.Layout.above(file); m.path != file || m.access != policy.Hidden {
			return false
		}
		public := b.System.State + "/sandbox/settings/" + textfile.Name(text)
		if _, err := os.Stat(public); err != nil && textfile.Replace(public, []byte(text)) != nil {
			return false
		}
		args = append(args, "--ro-bind", public, file)
		return true
	})
	return args
}
