package git

import (
	"context"
	"slices"
	"strings"
)

// State is how a tracked file differs from the last commit. The zero value is
// committed and unchanged.
type State uint8

// The differences.
const (
	Staged     State = 1 << iota // the index differs from the commit
	Edited                       // the working tree differs from the index
	Conflicted                   // a merge left it unresolved
	Assumed                      // git was told to assume that it is unchanged
	Skipped                      // git was told to leave it alone
)

// Tracked returns the files in the index that match the pathspecs, which are
// taken from dir, by absolute path. It does not compare them with anything, and
// leaves out no excluded file, since ls-files may leave out others with it.
func (r Repo) Tracked(ctx context.Context, dir string, pathspecs []string) (map[string]State, error) {
	out, err := r.Run(ctx, dir, append([]string{"ls-files", "-z", "-v", "--full-name", "--"}, WithoutExclusions(pathspecs)...)...)
	files := make(map[string]State, strings.Count(out, "\x00"))
	for _, entry := range records(out) {
		var state State
		switch entry[0] {
		case 'H':
		case 'M':
			state = Conflicted
		case 'S', 's':
			state = Skipped
		default:
			state = Assumed
		}
		files[r.abs(entry[2:])] = state
	}
	return files, err
}

// WithoutExclusions returns the pathspecs that select files, not leave them out.
func WithoutExclusions(pathspecs []string) []string {
	return slices.DeleteFunc(slices.Clone(pathspecs), func(pathspec string) bool {
		if long, ok := strings.CutPrefix(pathspec, ":("); ok {
			magic, _, _ := strings.Cut(long, ")")
			return slices.Contains(strings.Split(magic, ","), "exclude")
		}
		short, ok := strings.CutPrefix(pathspec, ":")
		return ok && strings.IndexAny(strings.TrimLeft(short, "/"), "!^") == 0
	})
}

// Status is [Repo.Tracked] with each file compared.
func (r Repo) Status(ctx context.Context, dir string, pathspecs []string) (map[string]State, error) {
	files, err := r.Tracked(ctx, dir, pathspecs)
	if len(files) == 0 {
		return files, err
	}
	status := []string{"status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all", "--"}
	out, err := r.Run(ctx, dir, append(status, pathspecs...)...)
	for _, entry := range records(out) {
		file := r.abs(entry[3:])
		if state, ok := files[file]; !ok || state == Conflicted {
			continue
		}
		if entry[0] != ' ' {
			files[file] |= Staged
		}
		if entry[1] != ' ' {
			files[file] |= Edited
		}
	}
	return files, err
}

// Ignored returns those of the absolute paths that an ignore rule covers.
func (r Repo) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	out, err := r.find(ctx, strings.Join(paths, "\x00")+"\x00", "check-ignore", "-z", "--stdin", "--no-index")
	for _, p := range records(out) {
		ignored[p] = true
	}
	return ignored, err
}
