package git

import (
	"context"
	"slices"
	"strings"
)

// The prefixes of full ref names.
const (
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	Remotes = "refs/remotes/"
)

// Detached is what [Repo.Head] returns when no branch is checked out.
const Detached = "HEAD"

// Head returns the full name of the current branch, or [Detached].
func (r Repo) Head(ctx context.Context) (string, error) {
	ref, onBranch := strings.CutPrefix(firstLine(r.Dir+"/HEAD"), "ref:")
	ref = strings.TrimSpace(ref)
	if !onBranch {
		return Detached, nil
	}
	if ref != Heads+".invalid" {
		return ref, nil
	}
	// A reftable keeps HEAD in a binary file, and that name as a stand-in.
	ref, err := r.find(ctx, "", "symbolic-ref", "--quiet", "HEAD")
	if ref == "" {
		return Detached, err
	}
	return ref, nil
}

// Commits returns the id of the commit that each revision names, or "" for none.
func (r Repo) Commits(ctx context.Context, revisions ...string) ([]string, error) {
	if strings.Join(revisions, "") == "" {
		return make([]string, len(revisions)), nil
	}
	var input strings.Builder
	for _, revision := range revisions {
		if !strings.ContainsAny(revision, "\x00\r\n") {
			input.WriteString(revision)
		}
		input.WriteString("^{commit}\n")
	}
	out, err := r.find(ctx, input.String(), "cat-file", "--batch-check=%(objectname)")
	ids := make([]string, len(revisions))
	for i, line := range lines(out) {
		if i < len(ids) && !strings.Contains(line, " ") { // else "NAME missing"
			ids[i] = line
		}
	}
	return ids, err
}

// Refs returns the refs that are or lie under one of the full names. Each maps
// to the ref that it points at if it is symbolic, and otherwise to "".
func (r Repo) Refs(ctx context.Context, names ...string) (map[string]string, error) {
	out, err := r.Run(ctx, r.Top, append([]string{"for-each-ref", "--format=%(refname) %(symref)", "--"}, names...)...)
	refs := map[string]string{}
	for _, line := range lines(out) {
		name, target, _ := strings.Cut(line, " ")
		refs[name] = target
	}
	return refs, err
}

// Unheld returns the commits, each as its short id and subject, that the tips
// reach and that neither keep nor any branch, tag or remote branch would once
// the refs in gone, which may be globs, are gone. A tip that does not exist has none.
func (r Repo) Unheld(ctx context.Context, tips []string, keep string, gone []string) ([]string, error) {
	args := append([]string{"rev-list", "--oneline", "--ignore-missing"}, tips...)
	args = append(args, "--not")
	if keep != "" {
		args = append(args, keep)
	}
	// The edge of a shallow history came from a remote, often with no ref of its own.
	shallow, _ := readFile(r.Common + "/shallow")
	args = append(args, slices.DeleteFunc(lines(shallow), func(line string) bool { return !isID(line) })...)
	for _, holders := range [...]string{Heads, Tags, Remotes} {
		for _, ref := range gone {
			args = append(args, "--exclude="+ref)
		}
		args = append(args, "--exclude="+Remotes+"*/HEAD", "--glob="+holders+"*")
	}
	out, err := r.Run(ctx, r.Top, append(args, "--")...)
	return lines(out), err
}

func lines(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' })
}
