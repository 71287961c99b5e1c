package undo

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// repository is what a point keeps of one. All but Top and Commit is kept only
// if git itself was about to discard something.
type repository struct {
	Top string `json:"top"`
	// Commit holds the files in scope of which the point has no copy.
	Commit  string            `json:"commit,omitempty"`
	Refs    map[string]string `json:"refs,omitempty"`
	Stashes []git.Stashed     `json:"stashes,omitempty"`
	Staged  []git.Entry       `json:"staged,omitempty"`
	// Pack is the hash of a pack of the objects that only these held.
	Pack string `json:"pack,omitempty"`
}

func (r repository) objects() []string {
	ids := slices.Collect(maps.Values(r.Refs))
	for _, stash := range r.Stashes {
		ids = append(ids, stash.Commit)
	}
	for _, entry := range r.Staged {
		if entry.HasBlob() {
			ids = append(ids, entry.Blob)
		}
	}
	slices.Sort(ids)
	return ids
}

func (s *saver) storeRepositories(bases []loss.Base, histories []loss.History) error {
	for _, base := range bases {
		saved := repository{Top: base.Repo.Top, Commit: base.Commit}
		if history, ok := s.historyAt(saved.Top, histories); ok {
			saved.Staged = base.Staged
			if err := s.storeHistory(base.Repo, history, &saved); err != nil {
				return err
			}
		}
		s.point.Repos = append(s.point.Repos, saved)
	}
	return nil
}

// historyAt returns what is at stake in a repository, by itself or as a submodule.
func (s *saver) historyAt(top string, histories []loss.History) (history loss.History, ok bool) {
	if i := slices.IndexFunc(histories, func(h loss.History) bool { return h.Top == top }); i >= 0 {
		history, ok = histories[i], true
	}
	if slices.ContainsFunc(histories, func(h loss.History) bool { return h.Submodules && h.Top != top && s.sys.Within(top, h.Top) }) {
		history.Heads, ok = append(slices.Clip(history.Heads), git.Detached), true
	}
	return history, ok
}

func (s *saver) storeHistory(repo git.Repo, h loss.History, saved *repository) error {
	tips, err := repo.Tips(s.ctx)
	if err != nil {
		return err
	}
	saved.Refs = map[string]string{}
	var held []string
	for ref, id := range tips {
		if slices.ContainsFunc(h.Refs, func(glob string) bool { return effect.Wildcard(glob, ref) }) {
			saved.Refs[ref] = id
		} else {
			held = append(held, id)
		}
	}
	kept, _ := repo.Commits(s.ctx, h.Kept) // git fails on the upstream of a branch that has none
	if kept[0] != "" {
		held = append(held, kept[0])
	}
	heads, err := repo.Commits(s.ctx, h.Heads...)
	if err != nil {
		return err
	}
	adrift, err := repo.Beyond(s.ctx, heads, slices.AppendSeq(kept, maps.Values(tips)))
	if err != nil {
		return err
	}
	for _, commit := range adrift {
		if slices.Contains(heads, commit.ID) { // it comes back on a branch of its own
			saved.Refs[git.Heads+"undo-"+commit.ID[:8]] = commit.ID
		}
	}
	if h.Stashes {
		saved.Stashes, err = repo.Stashes(s.ctx)
		if err != nil {
			return err
		}
	}
	if len(saved.objects()) == 0 {
		return nil
	}
	pack, err := repo.Pack(s.ctx, saved.objects(), held)
	if err == nil {
		saved.Pack, err = s.putText(pack)
	}
	return err
}

// Revival is what a restore changes in one repository.
type Revival struct {
	Refs []Move
	// Stashes are those that are gone, oldest first.
	Stashes []git.Stashed
	Staged  []git.Entry

	repo git.Repo
	// rewound is the commit to which the checked-out branch goes back, if it moves.
	rewound string
}

// Move takes a ref From where it is, or "" if it is gone, back To where it was.
type Move struct{ Ref, From, To string }

func (r Revival) changes() int { return len(r.Refs) + len(r.Stashes) + len(r.Staged) }

func (r repository) revival(ctx context.Context, repo git.Repo) (Revival, error) {
	revival := Revival{repo: repo}
	if len(r.Refs)+len(r.Stashes)+len(r.Staged) == 0 {
		return revival, nil
	}
	tips, err := repo.Tips(ctx)
	if err != nil {
		return revival, err
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return revival, err
	}
	for _, ref := range slices.Sorted(maps.Keys(r.Refs)) {
		if id := r.Refs[ref]; id != tips[ref] {
			revival.Refs = append(revival.Refs, Move{ref, tips[ref], id})
			if ref == head {
				revival.rewound = id
			}
		}
	}
	stashes, err := repo.Stashes(ctx)
	if err != nil {
		return revival, err
	}
	for _, stash := range slices.Backward(r.Stashes) {
		if !slices.ContainsFunc(stashes, func(s git.Stashed) bool { return s.Commit == stash.Commit }) {
			revival.Stashes = append(revival.Stashes, stash)
		}
	}
	index, err := repo.Index(ctx)
	for _, entry := range r.Staged {
		if now, indexed := index[entry.Path]; revival.rewound != "" || now != entry && (indexed || entry.Mode != git.NoMode) {
			revival.Staged = append(revival.Staged, entry)
		}
	}
	return revival, err
}

// stake adds what the revival itself would take away.
func (r Revival) stake(stake *loss.Stake) {
	history := loss.History{Top: r.repo.Top}
	for _, move := range r.Refs {
		if move.From != "" {
			history.Refs = append(history.Refs, move.Ref)
		}
	}
	if len(history.Refs)+len(r.Staged) == 0 && r.rewound == "" {
		return
	}
	if r.rewound != "" {
		history.Kept = r.rewound
		stake.Scopes = append(stake.Scopes, loss.Scope{Path: r.repo.Top, Tree: effect.Tree{Tracked: true}})
	}
	for _, entry := range r.Staged {
		stake.Scopes = append(stake.Scopes, loss.Scope{Path: entry.Path, Tree: effect.Tree{Tracked: true}})
	}
	stake.Histories = append(stake.Histories, history)
}

// apply moves the refs last, so that a restore that was cut short plans the same again.
func (r Revival) apply(ctx context.Context, message string) error {
	if err := r.repo.Stage(ctx, r.rewound, r.Staged); err != nil {
		return err
	}
	for _, stash := range r.Stashes {
		if err := r.repo.PushStash(ctx, stash); err != nil {
			return err
		}
	}
	for _, move := range r.Refs {
		if err := r.repo.SetRef(ctx, move.Ref, move.To, move.From, message); err != nil {
			return fmt.Errorf("%s: %w", move.Ref, err)
		}
	}
	return nil
}
