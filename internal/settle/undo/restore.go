package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// temporaryName is the name of a file until it is whole. It is always the same, so
// that the next restore clears away what a killed one left.
const temporaryName = ".stile-undo.tmp"

var errNoRepository = errors.New("the repository is gone")

// Restore puts back what [Store.Compare] shows. It first saves what it replaces,
// and returns the id of that point, or "" if it replaces nothing. If it is cut
// short, each file is whole, and running it again finishes it.
func (s Store) Restore(ctx context.Context, p Point, only []string) (done Plan, replaced string, err error) {
	err = s.locked(ctx, func() error {
		l, err := s.ledger(ctx)
		if err != nil {
			return err
		}
		if len(only) == 0 {
			if err := s.unpack(ctx, p); err != nil {
				return err
			}
		}
		err = s.Compare(ctx, p, only, func(plan Plan) (err error) {
			replaced, err = s.saveReplaced(ctx, l, p, plan)
			if err != nil {
				return fmt.Errorf("nothing was restored, since what it would replace cannot be saved: %w", err)
			}
			done = plan
			return s.apply(ctx, p, plan)
		})
		if err != nil {
			return err // and the point is still needed, however full the store is
		}
		return s.sweepIfDue(ctx, l, p.project())
	})
	return done, replaced, err
}

// unpack gives each repository the objects that it may have pruned since.
func (s Store) unpack(ctx context.Context, p Point) error {
	for _, saved := range p.Repos {
		repo, ok := git.At(saved.Top)
		if !ok || saved.Pack == "" {
			continue
		}
		pack, err := s.text(saved.Pack)
		if err == nil {
			err = repo.Unpack(ctx, pack, saved.objects())
		}
		if err != nil {
			return fmt.Errorf("the history cannot be restored, though files that you name can: %w", err)
		}
	}
	return nil
}

func (s Store) saveReplaced(ctx context.Context, l *ledger, p Point, plan Plan) (string, error) {
	var stake loss.Stake
	for _, c := range plan.Changes {
		if c.Now.Kind != Absent {
			stake.Scopes = append(stake.Scopes, loss.Scope{Path: c.Now.Path, Verbatim: true, SparesGit: true})
		}
	}
	for _, revival := range plan.Revivals {
		revival.stake(&stake)
	}
	if len(stake.Scopes)+len(stake.Histories) == 0 {
		return "", nil
	}
	stock, err := s.takeStock(ctx, effect.Workspace{Roots: p.Roots}, stake)
	if err != nil {
		return "", err
	}
	saved, err := s.save(ctx, l, p.Roots, stake, stock, "stile undo restore "+p.ID)
	if err == nil && len(saved.Omitted) > 0 {
		return "", saved.Omitted[0].Err(s.sys)
	}
	return saved.ID, err
}

// apply goes on past a file that fails, so that one damaged copy costs no other.
func (s Store) apply(ctx context.Context, p Point, plan Plan) error {
	roots := s.openRoots(p)
	defer roots.close()
	var first error
	failed := map[string]bool{}
	for _, c := range plan.Changes {
		name := c.Was.Path
		if failed[s.sys.Dir(name)] { // a link may still stand in the folder's place
			failed[name] = true
		} else if err := s.putBack(roots, c); err != nil {
			failed[name], first = true, cmp.Or(first, fmt.Errorf("%s: %w", s.sys.Abbreviate(name), err))
		}
	}
	if first != nil {
		return fmt.Errorf("%d of %d paths were not restored, starting with %w", len(failed), len(plan.Changes), first)
	}
	for _, revival := range plan.Revivals {
		if err := revival.apply(ctx, "stile undo restore "+p.ID); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) putBack(roots roots, c Change) error {
	if dir := s.sys.Innermost(c.Was.Path, roots.point.Roots); !exists(dir) && s.sys.Real(dir) == dir {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	root, name, err := roots.holding(c.Was.Path)
	switch {
	case err != nil:
		return err
	case c.Was.Kind == Absent:
		return root.Remove(name)
	case c.Was.Kind == Folder:
		if c.Now.Kind != Absent {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
		return root.Mkdir(name, c.Was.Mode|0o700)
	}
	temporary := path.Join(path.Dir(name), temporaryName)
	if err := root.RemoveAll(temporary); err != nil {
		return err
	}
	err = c.writeTo(root, temporary)
	if err == nil && c.Now.Kind == Folder {
		err = root.RemoveAll(name)
	}
	if err != nil {
		_ = root.Remove(temporary) // it may never have been made
		return err
	}
	return root.Rename(temporary, name)
}

func (c Change) writeTo(root *os.Root, name string) error {
	if c.Was.Kind == Link {
		target, err := c.Old()
		if err != nil {
			return err
		}
		return root.Symlink(target, name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(copyChecked(file, c.source, c.Was.hash), file.Chmod(c.Was.Mode), file.Close())
}
