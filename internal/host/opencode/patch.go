package opencode

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/paths"
)

const (
	addFile    = "*** Add File:"
	deleteFile = "*** Delete File:"
	updateFile = "*** Update File:"
	moveTo     = "*** Move to:"
)

// strictPatch spells a patch so that a strict reader finds the files that opencode
// will change. opencode skips each line that it does not expect, where Codex
// gives up, and it takes ".." out of a path before it follows any link.
func strictPatch(sys paths.System, dir, patch string) (string, error) {
	lines := []string{"*** Begin Patch"}
	var previous, marks string // marks are what the lines of the present file can begin with
	for line := range strings.SplitSeq(patch, "\n") {
		header, written, _ := strings.Cut(line, ":")
		header += ":"
		switch {
		case header == addFile:
			marks = "+"
		case header == deleteFile:
			marks = ""
		case header == updateFile, header == moveTo && previous == updateFile:
			marks = "@+- "
		default:
			if previous = ""; line != "" && strings.Contains(marks, line[:1]) {
				lines = append(lines, inert(line))
			}
			continue
		}
		written = strings.TrimFunc(written, isSpace)
		file := sys.Abs(dir, written)
		if written == "" || strings.Contains(file, "\n") || host.TrimSpace(file) != file {
			return "", fmt.Errorf("the patch's line %q names no plain path", line)
		}
		lines, previous = append(lines, header+" "+file), header
	}
	return strings.Join(append(lines, "*** End Patch"), "\n"), nil
}

// inert keeps a line of context from being read as a header, which Codex allows to be indented.
func inert(line string) string {
	if strings.HasPrefix(host.TrimSpace(line), "***") {
		return " …" + line[1:]
	}
	return line
}
