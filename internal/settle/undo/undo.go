// Package undo saves what a call is about to destroy, and puts it back.
//
// The store is a private folder of five parts:
//
//	objects/HASH  contents, packs and lists of files, each stored once
//	points/ID     one small record for each point
//	recent/HASH   names the last point of the same scopes, to spare reading files again
//	scratch/      committed files that are being compared or restored
//	ledger        how much each project has stored at most, and the store's clock
//
// Each file appears by a rename and a record comes last, so a process that is
// killed leaves a whole point or none. docs/undo.md is the manual.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/gofrs/flock"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Store holds the undo points of all of one user's workspaces.
type Store struct {
	sys    paths.System
	limits config.Undo
	now    func() time.Time
	uptime func() time.Duration
}

// At returns the user's store. It touches nothing until it is used.
func At(sys paths.System, limits config.Undo) Store { return Store{sys, limits, time.Now, uptime} }

func (s Store) path(parts ...string) string {
	return path.Join(s.sys.State, "undo", path.Join(parts...))
}

// locked runs work while no other process changes the store.
func (s Store) locked(ctx context.Context, work func() error) error {
	if err := s.prepare(); err != nil {
		return textfile.WithRemedy(err)
	}
	lock := flock.New(s.path("lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("another save or restore is still running: %w", err)
	}
	return cmp.Or(work(), lock.Unlock())
}

// prepare makes the lock's file too, since locking would wait for ever on a pipe.
func (s Store) prepare() error {
	for _, folder := range [...]string{"objects", "points", "recent", "scratch"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	file, err := textfile.OpenRegular(s.path("lock"), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	return file.Close()
}

// receive writes the one file that is on its way into the store, and moves it
// to the place that fill returns.
func (s Store) receive(fill func(io.Writer) (place string, err error)) error {
	incoming := s.path("incoming")
	file, err := textfile.OpenRegular(incoming, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return textfile.WithRemedy(err)
	}
	place, err := fill(file)
	if err := cmp.Or(err, file.Close()); err != nil {
		return errors.Join(textfile.WithRemedy(err), os.Remove(incoming))
	}
	return textfile.WithRemedy(os.Rename(incoming, place))
}

func (s Store) write(data []byte, parts ...string) error {
	return s.receive(func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return s.path(parts...), err
	})
}

// names lists one of the store's folders.
func (s Store) names(folder string) ([]string, error) {
	entries, err := os.ReadDir(s.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, textfile.WithRemedy(err)
}
