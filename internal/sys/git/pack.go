package git

import (
	"context"
	"slices"
	"strings"
)

// Stash is the ref whose log is the list of stashes.
const Stash = "refs/stash"

// Tips maps each ref that is not symbolic, but for [Stash], to the id of its object.
func (r Repo) Tips(ctx context.Context) (map[string]string, error) {
	out, err := r.Run(ctx, r.Top, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
	tips := map[string]string{}
	for _, line := range lines(out) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] != Stash {
			tips[fields[0]] = fields[1]
		}
	}
	return tips, err
}

// Stashed is one stash.
type Stashed struct{ Commit, Message string }

// Stashes returns the stashes, newest first.
func (r Repo) Stashes(ctx context.Context) ([]Stashed, error) {
	if top, err := r.Commits(ctx, Stash); top[0] == "" {
		return nil, err
	}
	out, err := r.Run(ctx, r.Top, "log", "--walk-reflogs", "--format=%H %gs", Stash, "--")
	var stashes []Stashed
	for _, line := range lines(out) {
		commit, message, _ := strings.Cut(line, " ")
		stashes = append(stashes, Stashed{commit, message})
	}
	return stashes, err
}

// Pack returns a pack of the objects with these ids and all that they reach, but
// for what the held ones reach.
func (r Repo) Pack(ctx context.Context, ids, held []string) (string, error) {
	input := strings.Join(slices.Concat(ids, []string{"--not"}, held), "\n") + "\n"
	return r.run(ctx, r.Top, input, []string{"pack-objects", "--revs", "--stdout", "--quiet"})
}

// Unpack adds the objects of a pack to the repository, and fails if the ids still
// reach one that is missing.
func (r Repo) Unpack(ctx context.Context, pack string, ids []string) error {
	if _, err := r.run(ctx, r.Top, pack, []string{"unpack-objects", "-q"}); err != nil {
		return err
	}
	_, err := r.run(ctx, r.Top, strings.Join(ids, "\n")+"\n", []string{"rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"})
	return err
}

// SetRef moves a ref to id if it is still at old, which is "" for one that does not exist.
func (r Repo) SetRef(ctx context.Context, ref, id, old, message string) error {
	_, err := r.Run(ctx, r.Top, "update-ref", "--no-deref", "-m", message, ref, id, old)
	return err
}

// PushStash makes s the newest stash.
func (r Repo) PushStash(ctx context.Context, s Stashed) error {
	_, err := r.Run(ctx, r.Top, "update-ref", "--create-reflog", "-m", s.Message, Stash, s.Commit)
	return err
}
