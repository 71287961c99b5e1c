package lang

import (
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Patch reads a diff for the files that it changes. How much of a name is kept
// depends on flags and versions, so each ending of it counts.
func Patch(text string) (r Reading) {
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(strings.TrimRight(line, "\r\n"), " \tX") // patch skips an indent
		if strings.HasPrefix(line, "new ") && strings.HasSuffix(line, "mode 120000") {
			r.find(effect.UnknownCode, "apply a patch that makes a symbolic link")
		}
		for _, name := range patchedNames(line) {
			if strings.HasPrefix(name, `"`) {
				r.find(effect.UnknownCode, "patch a file whose name is escaped")
			}
			for more := name != "/dev/null"; more && name != ""; _, name, more = strings.Cut(name, "/") {
				add(&r.Appends, name)
			}
		}
	}
	return r
}

// patchedNames returns the file names in one line of a patch, if it is a header.
func patchedNames(line string) []string {
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		return strings.Fields(names)
	}
	for _, mark := range [...]string{"--- ", "+++ ", "*** ", "Index:", "rename from ", "rename to ", "copy to "} {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(line, "- "), mark); ok && strings.TrimSpace(rest) != "" {
			name, _, _ := strings.Cut(strings.TrimSpace(rest), "\t")
			return []string{name, strings.Fields(name)[0]}
		}
	}
	return nil
}
