package clone

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	maxBatch = 256
	// chunk is how much is copied between two looks at the context.
	chunk = 16 << 20
)

// Progress counts the files of a copy as it goes.
type Progress struct {
	Found, Done atomic.Int64
	// Copied and Shared are the bytes that were written, and those cloned by copy-on-write.
	Copied, Shared atomic.Int64
}

// A batch is files of one folder. Workers that shared a folder would wait for its lock.
type batch []job

func (c *cloner) queue(files batch) {
	c.progress.Found.Add(int64(len(files)))
	c.batches = slices.AppendSeq(c.batches, slices.Chunk(files, maxBatch))
}

func (c *cloner) copyBatches(ctx context.Context) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(2*runtime.GOMAXPROCS(0), 16))
	for _, files := range c.batches {
		workers.Go(func() error {
			for _, j := range files {
				if err := c.excuse(j, c.copyFile(ctx, j)); err != nil {
					return err
				}
				c.progress.Done.Add(1)
			}
			return nil
		})
	}
	c.batches = nil
	return workers.Wait()
}

func (c *cloner) copyFile(ctx context.Context, j job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	source, err := os.Open(j.from)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // it is only read
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, shared, err := createFrom(source, j.to)
	switch {
	case errors.Is(err, fs.ErrExist) && j.history:
		return nil // an object that an alternate has too
	case err != nil:
		return err
	case shared:
		c.progress.Shared.Add(info.Size())
	default:
		err = c.fill(ctx, target, source, info.Size())
	}
	return cmp.Or(err, target.Close(), imitate(j.to, info))
}

func (c *cloner) fill(ctx context.Context, target, source *os.File, size int64) error {
	for size > 0 {
		n, err := io.CopyN(target, source, min(size, chunk))
		if errors.Is(err, io.EOF) {
			return nil // it has shrunk
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		c.progress.Copied.Add(n)
		size -= n
	}
	return nil
}

func createEmpty(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// imitate gives a copy its source's permissions and time. Its owner may differ, so never set-user-id.
func imitate(name string, source fs.FileInfo) error {
	return cmp.Or(os.Chtimes(name, time.Time{}, source.ModTime()), os.Chmod(name, source.Mode().Perm()))
}
