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

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// maxTime is how long a call waits for its point. Copying ends after copyTime, to leave time for the record.
	maxTime  = 30 * time.Second
	copyTime = 25 * time.Second
	// coarsestTick is that of the clocks by which disks date a change.
	coarsestTick = 2 * time.Second
	maxCommand   = 500
)

// Saved is the outcome of a save.
type Saved struct {
	ID string
	// Omitted is what the point should hold and does not.
	Omitted []Omission
}

// Save makes a point of what is at stake before the command runs. It only reads
// the workspace and its repositories.
func (s Store) Save(ctx context.Context, w effect.Workspace, stake loss.Stake, command string) (Saved, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	stock, err := s.takeStock(ctx, w, stake)
	if err != nil {
		return Saved{}, err
	}
	var saved Saved
	err = s.locked(ctx, func() error {
		l, err := s.ledger(ctx)
		if err != nil {
			return err
		}
		saved, err = s.save(ctx, l, w.Roots, stake, stock, command)
		if err != nil {
			return err
		}
		if err := s.sweepIfDue(ctx, l, projectKey(w.Roots)); ctx.Err() == nil { // else the next save sweeps
			return err
		}
		return nil
	})
	if err != nil {
		return Saved{}, err
	}
	return saved, nil
}

// SaveBefore makes the point for a call, if it has anything at stake. To leave out what the call dooms is an error.
func (s Store) SaveBefore(ctx context.Context, call effect.Call, w effect.Workspace, stake loss.Stake) (Saved, error) {
	if len(stake.Scopes)+len(stake.Histories) == 0 {
		return Saved{}, nil
	}
	label := call.Label()
	if call.Op != effect.OpShell {
		label = call.Tool + " " + label
	}
	saved, err := s.Save(context.WithoutCancel(ctx), w, stake, label) // which has a time limit of its own
	if i := slices.IndexFunc(saved.Omitted, func(o Omission) bool { return stake.Dooms(s.sys, o.Path) }); i >= 0 {
		err = saved.Omitted[i].Err(s.sys)
	}
	return saved, err
}

func (s Store) takeStock(ctx context.Context, w effect.Workspace, stake loss.Stake) (loss.Stock, error) {
	return loss.TakeStock(ctx, stake, loss.Env{System: s.sys, Workspace: w}, maxFiles(stake))
}

// saver makes one point.
type saver struct {
	Store
	ctx   context.Context
	point Point
	// room and maxFiles bound what the point holds.
	room     int64
	maxFiles int
	classes  map[string]loss.Class
	omitted  []Omission
	added    int64 // to the store so far
}

func (s Store) save(ctx context.Context, l *ledger, roots []string, stake loss.Stake, stock loss.Stock, command string) (Saved, error) {
	command = display.Clip(command, 100*maxCommand) // what lies well past the cut is not worth searching
	point := Point{Version: version, Scopes: stake.Scopes, Clock: l.Clock, MaxAge: s.limits.MaxAge, Summary: Summary{
		ID: strings.ToLower(rand.Text()[:8]), Time: s.now(), Roots: roots, Command: display.Clip(secret.NewRedactor(command).Redact(command), maxCommand),
	}}
	// Half of the project's allowance leaves as much for what a restore replaces.
	sv := &saver{Store: s, ctx: ctx, point: point, room: s.allowance(l, point.project()) / 2, maxFiles: maxFiles(stake)}
	files, err := sv.describe(stock.Items)
	if err != nil {
		return Saved{}, err
	}
	// If this process dies now, the next save finds no ledger and sweeps up after it.
	if err := os.RemoveAll(s.path("ledger")); err != nil {
		return Saved{}, err
	}
	lastID, _ := textfile.ReadRegular(s.path("recent", point.scopesKey())) // there may be none
	last, _ := s.read(string(lastID))
	files, err = sv.storeFiles(sv.fit(files), last)
	if err != nil {
		return Saved{}, err
	}
	if err := sv.storeRepositories(stock.Bases, stake.Histories); err != nil {
		return Saved{}, err
	}
	if err := sv.record(files, last); err != nil {
		return Saved{}, err
	}
	l.Sizes[point.project()] += sv.added
	return Saved{sv.point.ID, sv.omitted}, s.writeLedger(l)
}

// record renews the last point instead if nothing has changed since, so that calls which change nothing leave one point.
func (s *saver) record(files []File, last Point) (err error) {
	if err := s.mergeOmissions(); err != nil {
		return err
	}
	for _, o := range s.omitted {
		files = append(files, File{Path: o.Path, Kind: omitted})
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) })
	s.point.List, err = s.putText(encode(files))
	if err != nil {
		return err
	}
	for i, f := range files {
		if f.hasContent() {
			s.point.Files++
			s.point.Size += f.Size
		}
		files[i].stamp = ""
	}
	s.point.State = hashOf(encode(files) + fmt.Sprint(s.point.Repos, s.point.Roots, s.point.Scopes))
	if last.State == s.point.State {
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

// describe returns what stands at the items and the folders above them.
func (s *saver) describe(items []loss.Item) ([]File, error) {
	found := map[string]File{}
	s.classes = make(map[string]loss.Class, len(items))
	for _, item := range items {
		root := s.sys.Innermost(item.Path, s.point.Roots)
		s.classes[item.Path] = item.Class
		switch {
		case root == "":
			return nil, fmt.Errorf("%s is outside the workspace", item.Path)
		case item.Err != nil:
			s.omit(item.Path, item.Err)
			continue
		case item.Class == loss.Disposable:
			found[item.Path] = File{Path: item.Path, Kind: disposable}
			continue
		}
		for at := item.Path; at != root && found[at].Path == ""; at = s.sys.Dir(at) {
			switch f, err := look(at); {
			case errors.Is(err, fs.ErrPermission):
				s.omit(s.sys.Dir(at), err)
			case err != nil:
				return nil, err
			case f.Kind != Absent || at == item.Path:
				found[at] = f
			}
		}
	}
	return slices.Collect(maps.Values(found)), nil
}

// storeFiles returns the files that it has stored. It takes the small ones first, in case time runs out.
func (s *saver) storeFiles(files []File, last Point) (stored []File, err error) {
	copying := s.ctx
	if deadline, ok := s.ctx.Deadline(); ok {
		var cancel context.CancelFunc
		copying, cancel = context.WithDeadline(s.ctx, deadline.Add(copyTime-maxTime))
		defer cancel()
	}
	known, roots := s.trustedFiles(last), s.openRoots(s.point)
	defer roots.close()
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Size, b.Size) })
	for _, f := range files {
		if f.hasContent() {
			f, err = s.storeChanged(copying, roots, f, known[f.Path])
		}
		switch {
		case err == nil:
			stored = append(stored, f)
		case errors.Is(err, errUnreadable), errors.Is(err, errTooSlow), errors.Is(err, errTooLarge):
			s.omit(f.Path, err)
			err = nil
		default:
			return nil, fmt.Errorf("%s: %w", s.sys.Abbreviate(f.Path), err)
		}
	}
	return stored, nil
}

// trustedFiles returns what the last point holds, unless the machine has been
// restarted since: a power cut can spoil a copy and leave its stamp.
func (s *saver) trustedFiles(last Point) map[string]File {
	known := map[string]File{}
	if s.point.Time.Sub(last.Time) < s.uptime() {
		earlier, _ := s.files(last.List) // with a damaged list, every file is read
		for _, f := range earlier {
			known[f.Path] = f
		}
	}
	return known
}

// storeChanged reads a file only if it, or its copy, has changed since it was last saved.
func (s *saver) storeChanged(ctx context.Context, roots roots, f, was File) (File, error) {
	stamp, changed := StampOf(f.Path)
	withCopy := func(hash string) string {
		copyStamp, _ := StampOf(s.path("objects", hash))
		return stamp + "/" + copyStamp
	}
	if was.stamp != "" && was.stamp == withCopy(was.hash) {
		return was, nil
	}
	f, err := s.storeFile(ctx, roots, f)
	// A fresh file could change again within the same tick of the disk's clock.
	if stamp != "" && f.hasContent() && changed.Before(s.point.Time.Add(-coarsestTick)) {
		f.stamp = withCopy(f.hash)
	}
	return f, err
}

func (s *saver) storeFile(ctx context.Context, roots roots, f File) (File, error) {
	if ctx.Err() != nil {
		return f, errTooSlow
	}
	root, name, err := roots.holding(f.Path)
	if err != nil {
		return f, err
	}
	if f.Kind == Link {
		target, err := root.Readlink(name)
		if err == nil {
			f.hash, err = s.putText(target)
		}
		return f, err
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may have taken its place
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{Path: f.Path, Kind: Absent}, nil
	case errors.Is(err, fs.ErrPermission):
		return f, errUnreadable
	case err != nil:
		return f, err
	}
	defer file.Close() //nolint:errcheck // only read
	f.hash, f.Size, err = s.put(ctx, file, s.room)
	return f, err
}

// Bytes spells a size for people to read.
func Bytes(size int64) string {
	value, unit := float64(size), 0
	for ; value >= 1024 && unit < 3; unit++ {
		value /= 1024
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + [...]string{" B", " KB", " MB", " GB"}[unit]
}
