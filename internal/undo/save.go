package undo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/redact"
	"github.com/stile/stile/internal/stakes"
	"github.com/stile/stile/internal/textfile"
)

const (
	// maxTime is how long a call waits for its point.
	maxTime = 30 * time.Second
	// coarsestTick is that of the clocks by which disks date a change.
	coarsestTick = 2 * time.Second
	maxCommand   = 500
)

var errTooSlow = errors.New("saving took too long")

// Save makes a point of what is at stake before the command runs, and returns
// its id. It only reads the workspace and its repositories.
func (s Store) Save(ctx context.Context, w effect.Workspace, stake stakes.Stake, command string) (id string, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	stock, err := stakes.TakeStock(ctx, stake, stakes.Ground{System: s.sys, Workspace: w})
	if err != nil {
		return "", err
	}
	err = s.locked(ctx, func() error {
		id, err = s.save(ctx, w.Roots, stake, stock, command)
		return cmp.Or(err, s.sweepIfDue())
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// saving is a point in the making.
type saving struct {
	Store
	ctx   context.Context
	point Point
	added int64 // to the store so far
}

// room is the most that one point holds, which leaves as much for what its restore replaces.
func (s Store) room() int64 { return s.limits.MaxSize / 2 }

func (s Store) save(ctx context.Context, roots []string, stake stakes.Stake, stock stakes.Stock, command string) (string, error) {
	sv := &saving{Store: s, ctx: ctx, point: Point{Version: version, Scopes: stake.Scopes, Summary: Summary{
		ID: strings.ToLower(rand.Text()[:8]), Time: s.now(), Roots: roots, Command: redact.Clipped(command, maxCommand),
	}}}
	files, err := sv.describe(stock.Paths)
	if err != nil {
		return "", err
	}
	before := s.ledger()
	// If this process dies now, the next save finds no ledger and sweeps up after it.
	if err := os.RemoveAll(s.path("ledger")); err != nil {
		return "", err
	}
	lastID, _ := textfile.ReadRegular(s.path("recent", sv.point.scopesKey())) // there may be none
	last, _ := s.read(string(lastID))
	if err := sv.storeFiles(files, last); err != nil {
		return "", err
	}
	if err := sv.storeRepositories(stock.Bases, stake.Histories); err != nil {
		return "", err
	}
	if err := sv.record(files, last); err != nil {
		return "", err
	}
	before.Size += sv.added
	return sv.point.ID, s.writeLedger(before)
}

// record renews the last point instead, if the same call is repeated with nothing changed.
func (s *saving) record(files []File, last Point) error {
	for i := range files {
		files[i].stamp = ""
	}
	s.point.State = hashOf(encode(files) + fmt.Sprint(s.point.Repos))
	if last.Command == s.point.Command && last.State == s.point.State {
		s.point.ID = last.ID
	}
	record, err := json.Marshal(s.point.spelled(textfile.Escape))
	if err != nil {
		return err
	}
	if err := s.write(record, "points", s.point.ID); err != nil || s.point.ID == last.ID {
		return err
	}
	s.added += onDisk(int64(len(record))) + onDisk(0)
	return s.write([]byte(s.point.ID), "recent", s.point.scopesKey())
}

// describe returns what stands at the paths and the folders above them, in
// order, if it all fits in a point.
func (s *saving) describe(names []string) ([]File, error) {
	found := map[string]File{}
	var largest File
	var total int64
	for _, name := range names {
		root := s.sys.Innermost(name, s.point.Roots)
		if root == "" {
			return nil, fmt.Errorf("%s is outside the workspace", name)
		}
		for at := name; at != root && found[at].Path == ""; at = s.sys.Dir(at) {
			f, err := look(at)
			if err != nil {
				return nil, err
			} else if f.Kind == Absent && at != name {
				continue
			}
			if found[at] = f; f.Size > largest.Size {
				largest = f
			}
			if f.Kind == Regular || f.Kind == Link {
				s.point.Files++
				s.point.Size += f.Size
				total += onDisk(f.Size)
			}
		}
	}
	if total > s.room() {
		return nil, fmt.Errorf("%s is at stake, more than half of undo.max_size; the largest file is %s",
			Bytes(total), s.sys.Abbreviate(largest.Path))
	}
	return slices.SortedFunc(maps.Values(found), func(a, b File) int { return strings.Compare(a.Path, b.Path) }), nil
}

func (s *saving) storeFiles(files []File, last Point) (err error) {
	earlier, _ := s.files(last.List) // with none, or a damaged one, every file is read
	known := make(map[string]File, len(earlier))
	for _, f := range earlier {
		known[f.Path] = f
	}
	roots := s.openRoots(s.point)
	defer roots.close()
	for i := range files {
		f := &files[i]
		if f.Kind != Regular && f.Kind != Link {
			continue
		}
		f.stamp = stampOf(f.Path, s.point.Time.Add(-coarsestTick))
		if was := known[f.Path]; f.stamp != "" && f.stamp == was.stamp && s.has(was.hash, was.Size) {
			*f = was
		} else if err := s.storeFile(roots, f); err != nil {
			return fmt.Errorf("%s: %w", s.sys.Abbreviate(f.Path), err)
		}
	}
	s.point.List, err = s.putText(encode(files))
	return err
}

func (s *saving) storeFile(roots roots, f *File) error {
	root, name, err := roots.holding(f.Path)
	if err != nil {
		return err
	}
	if f.Kind == Link {
		target, err := root.Readlink(name)
		if err == nil {
			f.hash, err = s.putText(target)
		}
		return err
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may have taken its place
	if errors.Is(err, fs.ErrNotExist) {
		*f = File{Path: f.Path, Kind: Absent}
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	f.hash, f.Size, err = s.put(file)
	return err
}

// Bytes spells a size for people to read.
func Bytes(size int64) string {
	value, unit := float64(size), 0
	for ; value >= 1024 && unit < 3; unit++ {
		value /= 1024
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + [...]string{" B", " KB", " MB", " GB"}[unit]
}
