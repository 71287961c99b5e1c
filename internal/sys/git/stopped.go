package git

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
)

// Merging returns the files that a stopped merge, pick, revert, rebase or
// `git am` was bringing changes to, and whether there is one.
func (r Repo) Merging(ctx context.Context) (files []string, stopped bool, err error) {
	ids, err := r.Commits(ctx, "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
	var commits string
	switch {
	case r.has("rebase-apply/applying"):
		return r.patched(ctx, r.Dir+"/rebase-apply/patch"), true, err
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

// patched returns the files that a patch changes, which is none if git cannot read it.
func (r Repo) patched(ctx context.Context, patch string) (files []string) {
	out, _ := r.Run(ctx, r.Top, "apply", "--numstat", "-z", patch)
	for _, record := range records(out) {
		files = append(files, r.abs(record[strings.LastIndexByte(record, '\t')+1:]))
	}
	return files
}

// Resolved returns the files that were in conflict and have since been settled
// by hand: they have no markers, and are none of the versions in the conflict.
func (r Repo) Resolved(ctx context.Context, dir string, pathspecs []string) ([]string, error) {
	unmerged, err := r.entries(ctx, dir, "--unmerged", WithoutExclusions(pathspecs))
	staged, stagedErr := r.entries(ctx, dir, "--resolve-undo", WithoutExclusions(pathspecs))
	versions := map[string][]string{}
	for _, entry := range append(unmerged, staged...) {
		versions[entry.Path] = append(versions[entry.Path], entry.Blob)
	}
	var files []string
	for file := range versions {
		info, err := os.Lstat(file)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, _ := readFile(file) // one that is too large counts as having no markers
		if !strings.Contains("\n"+text, "\n<<<<<<<") {
			files = append(files, file)
		}
	}
	if err := cmp.Or(err, stagedErr); err != nil || len(files) == 0 {
		return nil, err
	}
	out, err := r.Run(ctx, r.Top, append([]string{"hash-object", "--"}, files...)...)
	var resolved []string
	for i, blob := range lines(out) {
		if !slices.Contains(versions[files[i]], blob) {
			resolved = append(resolved, files[i])
		}
	}
	return resolved, err
}

// Rewriting returns what a stopped series of picks or patches may yet take back:
// the commits after base, on HEAD and on the branch or commit that a rebase began
// from. Either is "" if there is none.
func (r Repo) Rewriting() (from, base string) {
	for _, state := range [...]string{r.Dir + "/rebase-merge/", r.Dir + "/rebase-apply/"} {
		if name := firstLine(state + "head-name"); strings.HasPrefix(name, Heads) {
			return name, firstLine(state + "onto")
		} else if name != "" {
			return firstLine(state + "orig-head"), firstLine(state + "onto")
		}
	}
	if r.rebasing() {
		return "", "ORIG_HEAD"
	}
	return "", firstLine(r.Dir + "/sequencer/head")
}

// MadeByHand returns those of the commits, as [Repo.Unheld] gives them, that
// HEAD's log does not show to be a rebase's own copies of others.
func (r Repo) MadeByHand(ctx context.Context, commits []string) ([]string, error) {
	out, err := r.Run(ctx, r.Top, "log", "--walk-reflogs", "--max-count=10000", "--format=%h %gs", "HEAD", "--")
	copies := map[string]bool{}
	for _, line := range slices.Backward(lines(out)) {
		id, message, _ := strings.Cut(line, " ")
		action, _, _ := strings.Cut(message, ": ")
		if _, seen := copies[id]; !seen {
			copies[id] = !strings.HasPrefix(action, "commit") && !strings.HasSuffix(action, "(continue)")
		}
	}
	return slices.DeleteFunc(commits, func(commit string) bool { return copies[strings.Fields(commit)[0]] }), err
}

// rebasing reports whether a rebase or `git am` has stopped halfway.
func (r Repo) rebasing() bool { return r.has("rebase-merge") || r.has("rebase-apply") }

func (r Repo) has(name string) bool {
	_, err := os.Stat(r.Dir + "/" + name)
	return err == nil
}
