package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Cleanable returns the files and folders that `git clean` would remove if it
// were run in dir with these options and pathspecs.
func (r Repo) Cleanable(ctx context.Context, dir string, options, pathspecs []string) ([]string, error) {
	out, err := r.Run(ctx, dir, slices.Concat([]string{"clean", "--dry-run"}, options, []string{"--"}, pathspecs)...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for line := range strings.Lines(out) {
		name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove ")
		if ok && strings.HasPrefix(name, `"`) {
			if name, err = strconv.Unquote(name); err != nil {
				return nil, fmt.Errorf("git clean printed %q: %w", line, err)
			}
		}
		switch {
		case ok:
			paths = append(paths, join(dir, name))
		case !strings.HasPrefix(line, "Would skip repository "):
			// Git spares the current directory, but not what is in it.
			paths = append(paths, dir)
		}
	}
	return paths, nil
}

// Incoming returns the files that commit has and the index has not.
func (r Repo) Incoming(ctx context.Context, dir, commit string, pathspecs []string) ([]string, error) {
	return r.differences(ctx, dir, []string{"--cached", "--diff-filter=D", commit}, pathspecs)
}

// Differs reports whether a tracked file that matches may differ from commit's.
func (r Repo) Differs(ctx context.Context, commit, pathspec string) (bool, error) {
	files, err := r.differences(ctx, r.Top, []string{commit}, []string{pathspec})
	return len(files) > 0, err
}

// Merging returns the files that a stopped merge, pick, revert or rebase was
// bringing changes to, and whether there is one.
func (r Repo) Merging(ctx context.Context) (files []string, stopped bool, err error) {
	ids, err := r.Commits(ctx, "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
	var commits string
	switch {
	case ids[0] != "":
		commits = "HEAD.." + ids[0]
	case ids[1] != "" || ids[2] != "" || ids[3] != "" && r.rebasing():
		commits = cmp.Or(ids...) + "^!"
	default:
		return nil, r.rebasing(), err
	}
	files, err = r.names(ctx, r.Top, "log", "--format=", "-z", "--name-only", "--no-renames", "--ignore-submodules=all", commits, "--")
	return files, true, err
}

func (r Repo) differences(ctx context.Context, dir string, args, pathspecs []string) ([]string, error) {
	diff := []string{"diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=all"}
	return r.names(ctx, dir, slices.Concat(diff, args, []string{"--"}, pathspecs)...)
}

// names runs a query that prints names from the top level, and makes them absolute.
func (r Repo) names(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := r.Run(ctx, dir, args...)
	files := records(out)
	for i, name := range files {
		files[i] = r.abs(name)
	}
	return files, err
}

func (r Repo) abs(name string) string { return strings.TrimSuffix(r.Top, "/") + "/" + name }

// records splits output in which each record ends with a NUL.
func records(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}
