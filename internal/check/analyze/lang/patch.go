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
		for strings.HasPrefix(line, "- ") {                              // and the dashes that each forwarding by mail adds
			line = line[len("- "):]
		}
		if makesLink(line) {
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

// makesLink reports whether a line gives a file a link's mode, however it is padded.
func makesLink(line string) bool {
	start, rest, _ := strings.Cut(line, " mode ")
	c := cursor{text: strings.TrimLeft(rest, " \t+")}
	mode := c.skip("01234567")
	return (start == "new" || start == "new file") && len(mode) >= 6 && mode[len(mode)-5] == '2'
}

// patchedNames returns the file names in one line of a patch, if it is a header.
func patchedNames(line string) []string {
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		return strings.Fields(names)
	}
	for _, mark := range [...]string{"--- ", "+++ ", "*** ", "Index:", "rename from ", "rename to ", "rename old ", "rename new ", "copy from ", "copy to "} {
		if rest, ok := strings.CutPrefix(line, mark); ok && strings.TrimSpace(rest) != "" {
			name, _, _ := strings.Cut(strings.TrimSpace(rest), "\t")
			return []string{name, strings.Fields(name)[0]}
		}
	}
	return nil
}
