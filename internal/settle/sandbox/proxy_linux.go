package sandbox

import (
	"maps"
	"os"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/textfile"
)

// coverSettings returns the mounts that show package managers' settings without
// their credentials. Yarn and Maven do not start if they cannot read theirs.
func (b *Box) coverSettings() (args []string) {
	cover := func(file, text string) bool {
		public := b.System.State + "/sandbox/settings/" + textfile.Name(text)
		if _, err := os.Stat(public); err != nil && textfile.Replace(public, []byte(text)) != nil {
			return false
		}
		args = append(args, "--ro-bind", public, file)
		return true
	}
	maps.DeleteFunc(b.packageSettings().Files, func(file, text string) bool {
		file = b.System.Real(file)
		m := b.Layout.above(file)
		return m.path == file && m.access == policy.Hidden && cover(file, text)
	})
	for file, text := range b.packageSettings().Bare {
		if file = b.System.Real(file); b.Hold != policy.HoldJail && b.Layout.above(file).access != policy.Hidden && !cover(file, text) {
			args = append(args, "--ro-bind", os.DevNull, file)
		}
	}
	return args
}
