package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
)

// Change is a path that is not as the last commit has it.
type Change struct {
	Path string // absolute; a folder if it is a repository
	Gone bool
	// Staged is the blob in the index, if neither the commit nor the file has that content.
	Staged string
}

// Uncommitted returns what is staged, edited or untracked. Of a submodule it compares only the commit.
func (r Repo) Uncommitted(ctx context.Context) ([]Change, error) {
	out, err := r.Run(ctx, r.Top, "status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	var changes []Change
	for _, record := range records(out) {
		switch record[0] {
		case '?':
			changes = append(changes, Change{Path: r.abs(strings.TrimSuffix(record[2:], "/"))})
		case '1': // the two changes, a submodule's state, three modes, two blobs, the name
			fields := strings.SplitN(record, " ", 9)
			change := Change{Path: r.abs(fields[8]), Gone: fields[5] == NoMode}
			if !strings.Contains(fields[1], ".") {
				change.Staged = fields[7]
			}
			changes = append(changes, change)
		case 'u': // as above, with four modes and three blobs
			fields := strings.SplitN(record, " ", 11)
			changes = append(changes, Change{Path: r.abs(fields[10]), Gone: fields[6] == NoMode})
		}
	}
	return changes, err
}

// IsSubmodule reports whether the entry names a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.Mode == submoduleMode }

// Diff writes how head, with the changes read from the disk, differs from base.
// Either commit may be "" for none. The repository is only read.
func (r Repo) Diff(ctx context.Context, out io.Writer, base, head string, changes []Change, options ...string) error {
	scratch, err := os.MkdirTemp("", "stile-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in temp
	r.index, r.objects = scratch+"/index", scratch
	if err := cmp.Or(os.Mkdir(scratch+"/info", 0o700), os.WriteFile(scratch+"/info/alternates", []byte(r.Common+"/objects\n"), 0o600)); err != nil {
		return err
	}
	nothing, err := r.find(ctx, "", "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return err
	}
	var gone, present strings.Builder
	for _, change := range changes {
		if change.Gone {
			gone.WriteString(r.rel(change.Path) + "\x00")
		} else {
			present.WriteString(r.rel(change.Path) + "\x00")
		}
	}
	// `git add` would start a git in each submodule, under that one's configuration.
	if _, err := r.Run(ctx, r.Top, "read-tree", "--no-recurse-submodules", cmp.Or(head, nothing)); err != nil {
		return err
	}
	if _, err := r.run(ctx, r.Top, gone.String(), []string{"update-index", "--force-remove", "-z", "--stdin"}); err != nil {
		return err
	}
	if _, err := r.run(ctx, r.Top, present.String(), []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}); err != nil {
		return err
	}
	diff := []string{"diff-index", "--cached", "--find-renames", "--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=dirty"}
	return r.stream(ctx, r.Top, nil, out, slices.Concat(diff, options, []string{cmp.Or(base, nothing), "--"}))
}

// Commit is a commit's id and subject.
type Commit struct{ ID, Subject string }

// Beyond returns the commits that the tips reach and the held ones do not,
// newest first. An id that is empty, or that the repository lacks, reaches nothing.
func (r Repo) Beyond(ctx context.Context, tips, held []string) ([]Commit, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := r.run(ctx, r.Top, revisionRange(tips, held), []string{"rev-list", "--pretty=oneline", "--encoding=UTF-8", "--ignore-missing", "--stdin"})
	var commits []Commit
	for _, line := range lines(out) {
		id, subject, _ := strings.Cut(line, " ")
		commits = append(commits, Commit{id, subject})
	}
	return commits, err
}

func revisionRange(tips, held []string) string {
	var input strings.Builder
	for i, id := range slices.Concat(tips, held) {
		if id == "" {
			continue
		}
		if i >= len(tips) {
			input.WriteByte('^')
		}
		input.WriteString(id + "\n")
	}
	return input.String()
}

// Import copies a commit and its history from another repository, which is not
// trusted: each object is checked. The held commits are those that r already has.
func (r Repo) Import(ctx context.Context, from Repo, commit string, held []string) error {
	shared, err := from.Commits(ctx, held...)
	if err != nil {
		return err
	}
	pack, err := os.CreateTemp("", "stile-pack-")
	if err != nil {
		return err
	}
	defer os.Remove(pack.Name()) //nolint:errcheck // it is in temp
	defer pack.Close()           //nolint:errcheck // git has checked what it holds
	wanted := strings.NewReader(revisionRange([]string{commit}, shared))
	if err := from.stream(ctx, from.Top, wanted, pack, []string{"pack-objects", "--revs", "--stdout", "--quiet"}); err != nil {
		return err
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := r.stream(ctx, r.Top, pack, nil, []string{"index-pack", "--stdin", "--strict"}); err != nil {
		return err
	}
	_, err = r.Run(ctx, r.Top, "rev-list", "--objects", "--quiet", commit, "--not", "--all", "--")
	return err
}
