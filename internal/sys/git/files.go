package git

import (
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
			name, err = strconv.Unquote(name)
			if err != nil {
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

// Restageable returns the files that match and whose staged version is neither the
// commit's nor the one on the disk. It reads the disk only if something is staged.
func (r Repo) Restageable(ctx context.Context, dir string, pathspecs []string) ([]string, error) {
	staged, err := r.differences(ctx, dir, []string{"--cached", "--diff-filter=AMT", "HEAD"}, pathspecs)
	if err == nil && len(staged) == 0 { // it fails before the first commit
		return nil, nil
	}
	tracked, err := r.Status(ctx, dir, pathspecs)
	var files []string
	for file, state := range tracked {
		if state&Staged != 0 && state&Edited != 0 {
			files = append(files, file)
		}
	}
	return files, err
}

// Cone returns the folders to which a sparse checkout is narrowed, if it is one.
func (r Repo) Cone(ctx context.Context) []string {
	out, _ := r.Run(ctx, r.Top, "-c", "core.quotePath=false", "sparse-checkout", "list")
	folders := lines(out)
	for i, name := range folders {
		folders[i] = r.abs(name)
	}
	return folders
}

// entries returns the entries of the index that an option of ls-files lists.
func (r Repo) entries(ctx context.Context, dir, option string, pathspecs []string) ([]Entry, error) {
	out, err := r.Run(ctx, dir, append([]string{"ls-files", "-z", "--full-name", option, "--"}, pathspecs...)...)
	var entries []Entry
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			entries = append(entries, Entry{r.abs(name), fields[0], fields[1]})
		}
	}
	return entries, err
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
