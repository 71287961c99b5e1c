package git

import (
	"context"
	"strings"
)

// An Addition is the lines that one commit or stash has put in a file.
type Addition struct{ File, Text string }

// Additions returns those to the files that match the pathspecs, the newest first, as far back as it gets before ctx ends.
func (r Repo) Additions(ctx context.Context, pathspecs ...string) (additions []Addition) {
	var patches boundedBuffer
	_ = r.stream(ctx, r.Top, nil, &patches, append([]string{ // what it has printed by then is of use
		"-c", "core.quotePath=false", "log", "--all", "--reflog", "--full-history", "--root", "-m", "--patch", "--unified=0", "--format=", "--no-prefix",
		"--no-color", "--no-renames", "--no-follow", "--no-ext-diff", "--no-textconv", "--ignore-submodules", "--",
	}, pathspecs...))
	for line := range strings.Lines(patches.text.String()) {
		if name, ok := strings.CutPrefix(line, "+++ "); ok {
			additions = append(additions, Addition{File: r.abs(strings.Trim(name, "\"\t\n"))})
		} else if line[0] == '+' && additions != nil {
			additions[len(additions)-1].Text += line[1:]
		}
	}
	return additions
}
