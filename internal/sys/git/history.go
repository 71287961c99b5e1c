package git

import (
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Blob is one version of a file. Its name starts at the top of the working tree.
type Blob struct{ Name, ID string }

// LastStored returns when the repository last gained an object, as with each commit, stash or fetch. It starts no git.
func (r Repo) LastStored() (last time.Time) {
	folders, _ := os.ReadDir(r.Common + "/objects") // git cannot print from it either
	for _, folder := range folders {
		if info, err := folder.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

// CommitsSince returns the commits of every ref, stash and reflog that the tips do not reach, newest first, and tips that reach them all.
func (r Repo) CommitsSince(ctx context.Context, tips []string) (commits, newTips []string, err error) {
	out, err := r.run(ctx, r.Top, revisionRange(nil, tips), []string{"rev-list", "--parents", "--ignore-missing", "--all", "--reflog", "--stdin"})
	var parents []string
	for _, line := range lines(out) {
		ids := strings.Fields(line)
		commits, parents = append(commits, ids[0]), append(parents, ids[1:]...)
	}
	isTip := map[string]bool{}
	for _, id := range slices.Concat(tips, commits) {
		isTip[id] = true
	}
	for _, id := range parents {
		delete(isTip, id)
	}
	return commits, slices.Sorted(maps.Keys(isTip)), err
}

// BlobsAdded returns what the commits have and their parents lack.
func (r Repo) BlobsAdded(ctx context.Context, commits []string) ([]Blob, error) {
	return r.blobs(ctx, strings.Join(commits, "\n")+"\n", "diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-c")
}

// BlobsStaged returns what the index has and HEAD lacks.
func (r Repo) BlobsStaged(ctx context.Context) ([]Blob, error) {
	return r.blobs(ctx, "", "diff", "--cached")
}

func (r Repo) blobs(ctx context.Context, input string, diff ...string) (blobs []Blob, err error) {
	out, err := r.run(ctx, r.Top, input, append(diff, "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules"))
	for change := range slices.Chunk(records(out), 2) { // the modes, the ids and the status; then the name
		if fields := strings.Fields(change[0]); len(change) == 2 && len(fields) > 2 && strings.Trim(fields[len(fields)-2], "0") != "" {
			blobs = append(blobs, Blob{change[1], fields[len(fields)-2]})
		}
	}
	return blobs, err
}

// Contents returns the text of each blob that this clone has.
func (r Repo) Contents(ctx context.Context, blobs []Blob) (map[Blob]string, error) {
	if len(blobs) == 0 {
		return map[Blob]string{}, nil
	}
	var ids strings.Builder
	for _, blob := range blobs {
		ids.WriteString(blob.ID + "\n")
	}
	out, err := r.run(ctx, r.Top, ids.String(), []string{"cat-file", "--batch=%(objectsize)"})
	texts := map[Blob]string{}
	for _, blob := range blobs {
		var header string
		header, out, _ = strings.Cut(out, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(out) { // else "ID missing"
			texts[blob], out = out[:size], out[size+1:]
		}
	}
	return texts, err
}
