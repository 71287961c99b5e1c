package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/stile/stile/internal/textfile"
)

// ledger spares most saves a look through the whole store. Its zero value calls for a sweep.
type ledger struct {
	Size  int64     `json:"size"`
	Swept time.Time `json:"swept"`
}

func (s Store) ledger() ledger {
	var l ledger
	if data, err := textfile.ReadRegular(s.path("ledger")); err != nil || json.Unmarshal(data, &l) != nil {
		return ledger{}
	}
	return l
}

func (s Store) writeLedger(l ledger) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return s.write(data, "ledger")
}

// sweepIfDue drops the points that are too old, the oldest of those that take
// too much room, and whatever no point needs.
func (s Store) sweepIfDue() error {
	l, now := s.ledger(), s.now()
	if l.Size <= s.limits.MaxSize && now.Sub(l.Swept).Abs() < min(s.limits.MaxAge, 24*time.Hour) {
		return nil
	}
	points, unread := s.Points()
	for _, err := range unread {
		if !errors.Is(err, errDamaged) {
			return err // what such a point needs is not known
		}
	}
	var size int64
	kept, recent, needed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, p := range points {
		more, cost := s.needs(p, needed)
		// Stopping short of the limit keeps the next few saves from sweeping again.
		if i > 0 && (size+cost > s.limits.MaxSize/4*3 || now.Sub(p.Time) > s.limits.MaxAge) {
			break
		}
		kept[p.ID], recent[p.scopesKey()], size = true, true, size+cost
		maps.Copy(needed, more)
	}
	// A point goes before its objects do.
	if err := s.keepOnly("points", kept); err != nil {
		return err
	}
	return cmp.Or(s.keepOnly("recent", recent), s.keepOnly("objects", needed), s.keepOnly("scratch", nil), s.writeLedger(ledger{size, now}))
}

// needs returns the objects of a point that are not counted yet, and what keeping it adds.
func (s Store) needs(p Point, counted map[string]bool) (map[string]bool, int64) {
	hashes := []string{p.List}
	for _, repo := range p.Repos {
		hashes = append(hashes, repo.Pack)
	}
	if !counted[p.List] {
		files, _ := s.files(p.List) // a damaged list leads to nothing
		for _, f := range files {
			hashes = append(hashes, f.hash)
		}
	}
	more, cost := map[string]bool{}, sizeOnDisk(s.path("points", p.ID))+onDisk(0)
	for _, hash := range hashes {
		if hash != "" && !counted[hash] && !more[hash] {
			more[hash] = true
			cost += sizeOnDisk(s.path("objects", hash))
		}
	}
	return more, cost
}

func sizeOnDisk(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return onDisk(info.Size())
}

func (s Store) keepOnly(folder string, kept map[string]bool) error {
	names, err := s.names(folder)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return kept[name] }) {
		err = cmp.Or(err, os.RemoveAll(s.path(folder, name)))
	}
	return err
}
