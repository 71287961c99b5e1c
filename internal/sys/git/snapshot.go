package git

import (
	"context"
	"fmt"
	"strings"
)

// Entry is a file as the index holds it. One that it does not hold has the Mode [NoMode].
type Entry struct{ Path, Mode, Blob string }

// MarshalText keeps a name that is not UTF-8 as it is.
func (e Entry) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%s %s %q", e.Mode, e.Blob, e.Path), nil
}

// UnmarshalText is the reverse of [Entry.MarshalText].
func (e *Entry) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%s %s %q", &e.Mode, &e.Blob, &e.Path)
	return err
}

// NoMode is git's mode for a file that is not there.
const NoMode = "000000"

// submoduleMode marks an entry that names a commit of another repository.
const submoduleMode = "160000"

// Index returns the entries of the index that are in no conflict, by absolute path.
func (r Repo) Index(ctx context.Context) (map[string]Entry, error) {
	out, err := r.Run(ctx, r.Top, "ls-files", "-z", "--stage")
	entries := map[string]Entry{}
	for _, record := range records(out) {
		about, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[2] == "0" {
			entries[r.abs(name)] = Entry{r.abs(name), fields[0], fields[1]}
		}
	}
	return entries, err
}

// Since returns the commit's files that may be otherwise on the disk, and the
// tracked files that it lacks.
func (r Repo) Since(ctx context.Context, commit string) (changed, added []string, err error) {
	changed, err = r.differences(ctx, r.Top, []string{"--diff-filter=a", commit}, nil)
	if err != nil {
		return nil, nil, err
	}
	added, err = r.differences(ctx, r.Top, []string{"--diff-filter=A", commit}, nil)
	return changed, added, err
}

// Export checks files of a commit out under scratch, an empty folder, and returns
// where each is. It leaves out those that need a filter, such as Git LFS.
func (r Repo) Export(ctx context.Context, commit string, files []string, scratch string) (map[string]string, error) {
	r.index = scratch + "/index"
	if _, err := r.Run(ctx, r.Top, "read-tree", "--no-recurse-submodules", commit); err != nil {
		return nil, err
	}
	filters, err := r.filters(ctx, files, "--cached")
	if err != nil {
		return nil, err
	}
	var names strings.Builder
	exported := map[string]string{}
	for _, file := range files {
		if filters[file] == "" {
			names.WriteString(r.rel(file) + "\x00")
			exported[file] = scratch + "/files/" + r.rel(file)
		}
	}
	_, err = r.run(ctx, r.Top, names.String(), []string{"checkout-index", "--prefix=" + scratch + "/files/", "-z", "--stdin"})
	return exported, err
}

// Stage puts entries in the index. With a commit, the index first becomes that commit's.
func (r Repo) Stage(ctx context.Context, commit string, entries []Entry) error {
	if commit != "" {
		if _, err := r.Run(ctx, r.Top, "read-tree", "--no-recurse-submodules", "--reset", "-i", commit); err != nil {
			return err
		}
	}
	if len(entries) == 0 {
		return nil
	}
	var input strings.Builder
	for _, e := range entries {
		input.WriteString(e.Mode + " " + e.Blob + "\t" + r.rel(e.Path) + "\x00")
	}
	_, err := r.run(ctx, r.Top, input.String(), []string{"update-index", "-z", "--index-info"})
	return err
}

// HasBlob reports whether the entry's content is an object of this repository.
func (e Entry) HasBlob() bool { return e.Mode != NoMode && e.Mode != submoduleMode }

func (r Repo) rel(file string) string { return strings.TrimPrefix(file, r.abs("")) }
