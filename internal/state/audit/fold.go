package audit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
)

// excerptBytes bounds how long one transaction keeps a waiting call from the store.
const excerptBytes = 256 << 10

// Fold moves what is new in the journal into the store, exactly once, and drops
// from both what is older than the user's retention. It is cheap when nothing is new.
// A fault in one file does not hold up the others.
func Fold(ctx context.Context, sys paths.System, st *store.Store) error {
	oldest := oldestKept(sys)
	_, unremoved := removeDays(sys, oldest)
	files, unread := snapshots(sys)
	faults := []error{unremoved, unread}
	for _, file := range files {
		if err := foldFile(ctx, st, file, oldest); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", sys.Abbreviate(file.path), err))
		}
	}
	return errors.Join(append(faults, st.Prune(ctx, oldest), st.Index(ctx))...)
}

// patience is how long a person who has other things to do waits for a fold.
const patience = 2 * time.Second

// CatchUp runs a fold for a moment at most, and leaves the rest of a large journal for later.
func CatchUp(ctx context.Context, fold func(context.Context) error) error {
	brief, stop := context.WithTimeout(ctx, patience)
	defer stop()
	if err := fold(brief); brief.Err() == nil {
		return err
	}
	return ctx.Err()
}

func foldFile(ctx context.Context, st *store.Store, s snapshot, oldest time.Time) error {
	skipped := 0
	for {
		from, err := st.Folded(ctx, s.id)
		if err != nil {
			return err
		}
		x, damaged, stopped := s.excerpt(from, oldest)
		if x.To == from {
			if stopped == nil && skipped > 0 {
				return fmt.Errorf("skipped lines that are damaged: %d", skipped)
			}
			return stopped
		}
		if err := st.Fold(ctx, x); err == nil {
			skipped += damaged
		} else if !errors.Is(err, store.ErrOvertaken) {
			return err
		}
	}
}

// excerpt returns the events after an offset, and counts the damaged lines. With
// an error, it holds the lines before the one at fault.
func (s snapshot) excerpt(from int64, oldest time.Time) (x store.Excerpt, damaged int, err error) {
	x = store.Excerpt{Journal: s.id, From: from}
	x.To, err = s.lines(from, func(text []byte) error {
		l, torn, err := parse(text)
		if torn {
			damaged++
		}
		if l != nil && !l.Time.Before(oldest) {
			x.Events = append(x.Events, l.event())
		}
		return err
	})
	return x, damaged, err
}

// lines visits an excerpt's worth of whole lines, and returns the offset after the last that was taken.
func (s snapshot) lines(from int64, take func(text []byte) error) (to int64, err error) {
	if from == s.size {
		return from, nil
	}
	file, err := os.Open(s.path)
	if err != nil {
		return from, ignoring(fs.ErrNotExist, err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	switch now, err := snapOpen(file); {
	case err != nil || now.id != s.id: // replaced, so it is for the next fold
		return from, ignoring(io.EOF, err)
	case now.size < from: // lines were edited out, and new ones will follow the end
		return now.size, nil
	}
	// If power fails, the store must not be ahead of the file. Not every system lets a reader see to that.
	_ = file.Sync()

	lines := bufio.NewReader(io.NewSectionReader(file, from, max(0, s.size-from)))
	for to = from; to-from < excerptBytes; {
		text, err := lines.ReadBytes('\n')
		if err != nil {
			return to, ignoring(io.EOF, err) // a line with no end may yet get one
		}
		if err := take(text); err != nil {
			return to, err
		}
		to += int64(len(text))
	}
	return to, nil
}

func ignoring(harmless, err error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
