package undo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/stile/stile/internal/sys/textfile"
)

var errDamaged = errors.New("its saved copy is damaged")

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// copyHashed copies all of r, and returns its hash and size.
func copyHashed(w io.Writer, r io.Reader) (string, int64, error) {
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(w, sum), r)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

// has reads the object, so that a damaged one is stored again and not relied on.
func (s Store) has(hash string) bool {
	return copyChecked(io.Discard, s.path("objects", hash), hash) == nil
}

// put stores content that is not stored yet, and returns its hash and size.
func (s *saver) put(ctx context.Context, content io.ReadSeeker, limit int64) (string, int64, error) {
	bounded := &boundedReader{ctx, content, limit}
	hash, size, err := copyHashed(io.Discard, bounded)
	if err != nil || s.has(hash) {
		return hash, size, err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", 0, err
	}
	// The content may have changed since, so the copy is named for what is read now.
	bounded.left = size
	err = s.receive(func(w io.Writer) (string, error) {
		hash, size, err = copyHashed(w, io.LimitReader(bounded, size))
		return s.path("objects", hash), err
	})
	s.added += onDisk(size)
	return hash, size, err
}

func (s *saver) putText(text string) (string, error) {
	hash, _, err := s.put(s.ctx, strings.NewReader(text), int64(len(text)))
	return hash, err
}

// boundedReader gives up on a file that is slow, or that grows as it is read.
type boundedReader struct {
	ctx  context.Context
	from io.Reader
	left int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.ctx.Err() != nil {
		return 0, errTooSlow
	}
	n, err := b.from.Read(p)
	b.left -= int64(n)
	if b.left < 0 {
		return 0, errTooLarge
	}
	return n, err
}

// copyChecked copies a file, and fails if its content is not that of the hash.
func copyChecked(w io.Writer, name, hash string) error {
	file, err := textfile.OpenRegular(name, os.O_RDONLY)
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer file.Close() //nolint:errcheck // only read
	got, _, err := copyHashed(w, file)
	if err == nil && got != hash {
		return errDamaged
	}
	return err
}

func (s Store) text(hash string) (string, error) {
	var text strings.Builder
	err := copyChecked(&text, s.path("objects", hash), hash)
	return text.String(), err
}

// onDisk rounds a size up to the blocks that it takes.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}
