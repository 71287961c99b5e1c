package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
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
	s, err := r.compare(ctx, dir, pathspecs, "--untracked-files=no")
	for _, entry := range s.Staged {
		if entry.Mode == NoMode {
			delete(s.Tracked, entry.Path)
		}
	}
	return s.Tracked, err
}

// Snapshot is how a working tree and its index stand to the last commit. Its paths are absolute.
type Snapshot struct {
	Commit string // "" before the first
	// Tracked holds the files of the index and of the commit.
	Tracked map[string]State
	Staged  []Entry
	// Ignored holds the untracked files and folders that an ignore rule matches, but not what is in those.
	Ignored map[string]bool
	// Filtered holds the tracked files that pass through a filter on their way into
	// git, so that a commit may lack some of their content. Git LFS keeps all of it.
	Filtered map[string]bool
}

// Snapshot describes the files that match the pathspecs, or with none all files.
func (r Repo) Snapshot(ctx context.Context, pathspecs []string) (Snapshot, error) {
	s, err := r.compare(ctx, r.Top, pathspecs, "--branch", "--no-ahead-behind", "--untracked-files=normal", "--ignored=matching")
	if err != nil {
		return Snapshot{}, err
	}
	config, err := r.Config()
	lossy := slices.DeleteFunc(config.subsections("filter"), func(name string) bool { return name == "lfs" })
	if len(lossy) == 0 {
		return s, err
	}
	filters, err := r.filters(ctx, slices.Collect(maps.Keys(s.Tracked)))
	s.Filtered = map[string]bool{}
	for file, filter := range filters {
		s.Filtered[file] = slices.Contains(lossy, filter)
	}
	return s, err
}

func (r Repo) compare(ctx context.Context, dir string, pathspecs []string, options ...string) (Snapshot, error) {
	s := Snapshot{Ignored: map[string]bool{}}
	var listing sync.WaitGroup
	var listErr error
	listing.Go(func() { s.Tracked, listErr = r.Tracked(ctx, dir, pathspecs) })
	status := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"}
	out, err := r.Run(ctx, dir, slices.Concat(status, options, []string{"--"}, pathspecs)...)
	listing.Wait()
	if err := cmp.Or(err, listErr); err != nil {
		return Snapshot{}, err
	}
	for _, record := range records(out) {
		switch record[0] {
		case '#':
			if commit, ok := strings.CutPrefix(record, "# branch.oid "); ok && commit != "(initial)" {
				s.Commit = commit
			}
		case '!':
			s.Ignored[r.abs(strings.TrimSuffix(record[2:], "/"))] = true
		case '1': // the two changes, a submodule's state, three modes, two blobs, the name
			fields := strings.SplitN(record, " ", 9)
			file := r.abs(fields[8])
			if fields[1][0] != '.' {
				s.Tracked[file] |= Staged
				s.Staged = append(s.Staged, Entry{file, fields[4], fields[7]})
			}
			if fields[1][1] != '.' {
				s.Tracked[file] |= Edited
			}
		}
	}
	return s, nil
}

// filters returns the name of the filter of each file that has one.
func (r Repo) filters(ctx context.Context, files []string, options ...string) (map[string]string, error) {
	var names strings.Builder
	for _, file := range files {
		names.WriteString(r.rel(file) + "\x00")
	}
	out, err := r.run(ctx, r.Top, names.String(), slices.Concat([]string{"check-attr", "-z", "--stdin"}, options, []string{"filter"}))
	filters := map[string]string{}
	// Each answer is a name, the attribute and its value.
	for answers := strings.Split(out, "\x00"); len(answers) >= 3; answers = answers[3:] {
		if name, filter := answers[0], answers[2]; filter != "unspecified" && filter != "unset" {
			filters[r.abs(name)] = filter
		}
	}
	return filters, err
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
