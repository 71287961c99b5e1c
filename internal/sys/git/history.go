package git

import (
	"context"
	"strings"
	"time"
)

// recentCommits is how far back the history is searched. Commits that only a stash or the reflog has count too.
const recentCommits = "300"

// An Edit is the lines that one commit or stash has put in a file or taken from it.
type Edit struct{ File, Text string }

// RecentEdits returns those to the files that match the pathspecs.
func (r Repo) RecentEdits(ctx context.Context, pathspecs ...string) (edits []Edit) {
	for line := range strings.Lines(r.recentLog(ctx, pathspecs, "--patch", "--unified=0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv")) {
		switch header := strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "); {
		case header && line[len("--- "):] != "/dev/null\n":
			edits = append(edits, Edit{File: r.abs(strings.Trim(line[len("--- "):], "\"\t\n"))})
		case !header && edits != nil && (line[0] == '+' || line[0] == '-'):
			edits[len(edits)-1].Text += line[1:]
		}
	}
	return edits
}

// RecentlyEdited returns those of the files that a recent commit or stash has changed.
func (r Repo) RecentlyEdited(ctx context.Context, files []string) (edited []string) {
	pathspecs := make([]string, len(files))
	for i, file := range files {
		pathspecs[i] = ":(literal)" + file
	}
	for _, name := range records(r.recentLog(ctx, pathspecs, "--name-only", "-z")) {
		edited = append(edited, r.abs(name))
	}
	return edited
}

// recentLog returns what git has printed, even if it then fails or takes too long.
func (r Repo) recentLog(ctx context.Context, pathspecs []string, form ...string) string {
	if len(pathspecs) == 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	commits, _ := r.Run(ctx, r.Top, "rev-list", "--all", "--reflog", "--max-count="+recentCommits)
	args := append([]string{
		"-c", "core.quotePath=false", "log", "--no-walk", "--stdin", "--full-history", "--root", "-m", "--format=", "--no-renames", "--no-follow", "--ignore-submodules",
	}, form...)
	var log boundedBuffer
	_ = r.stream(ctx, r.Top, strings.NewReader(commits), &log, append(append(args, "--"), pathspecs...))
	return log.text.String()
}
