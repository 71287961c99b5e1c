package undo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"
)

// sweepIfDue sweeps once a day, and when the project that has just saved is over its allowance.
func (s Store) sweepIfDue(ctx context.Context, l *ledger, project string) error {
	if l.Sizes[project] <= s.allowance(l, project) && l.Clock-l.Swept < min(s.limits.MaxAge, 24*time.Hour) {
		return nil
	}
	return s.sweep(ctx, l, project)
}

// sweep drops the points that have expired, what the project has too much, and
// whatever no point needs. It takes nothing from another project before its time.
func (s Store) sweep(ctx context.Context, l *ledger, project string) error {
	points, readErrs := s.Points()
	for _, err := range readErrs {
		if !errors.Is(err, errDamaged) {
			return err // what such a point needs is not known
		}
	}
	points = slices.DeleteFunc(points, func(p Point) bool {
		maxAge := s.limits.MaxAge
		if p.project() != project {
			maxAge = max(maxAge, p.MaxAge)
		}
		return l.Clock-p.Clock > maxAge
	})
	byProject := map[string][]Point{}
	for _, p := range points {
		byProject[p.project()] = append(byProject[p.project()], p)
	}
	sizes, kept := map[string]int64{}, map[string]bool{}
	for key, points := range byProject {
		parts := s.partsOf(ctx, points, nil)
		if allowance := s.allowance(l, project); key == project && parts.size() > allowance {
			// Stopping short of the limit keeps the next few saves from sweeping again.
			parts = s.partsOf(ctx, points, parts.evict(parts.size()-allowance/4*3))
		}
		sizes[key] = parts.size()
		for name := range parts {
			kept[name] = true
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	l.Sizes, l.Swept = sizes, l.Clock
	// A point goes before its objects do.
	for _, folder := range [...]string{"points", "recent", "objects", "scratch"} {
		if err := s.keepOnly(ctx, folder, kept); err != nil {
			return err
		}
	}
	return s.writeLedger(l)
}

// parts are the files of the store that a project's points need, by their paths.
type parts map[string]part

type part struct {
	size int64
	// age counts the project's points that are newer than the last to need it.
	age int
}

// partsOf takes points newest first. It leaves out the evicted parts, and the points that are of no use without them.
func (s Store) partsOf(ctx context.Context, points []Point, evicted map[string]bool) parts {
	needed := parts{}
	isEvicted := func(name string) bool { return evicted[name] }
	for age, p := range points {
		if ctx.Err() != nil {
			break
		}
		frame, contents := s.frameOf(p), s.contentsOf(p)
		hadContents := len(contents) > 0
		contents = slices.DeleteFunc(contents, isEvicted)
		if slices.ContainsFunc(frame, isEvicted) || hadContents && len(contents) == 0 && len(p.Repos) == 0 {
			continue
		}
		for _, name := range slices.Concat(frame, contents) {
			if _, counted := needed[name]; !counted {
				needed[name] = part{sizeOnDisk(name), age}
			}
		}
	}
	return needed
}

// frameOf returns the parts that a point cannot do without.
func (s Store) frameOf(p Point) []string {
	frame := []string{s.path("points", p.ID), s.path("recent", p.scopesKey()), s.path("objects", p.List)}
	for _, repo := range p.Repos {
		if repo.Pack != "" {
			frame = append(frame, s.path("objects", repo.Pack))
		}
	}
	return frame
}

func (s Store) contentsOf(p Point) (contents []string) {
	files, _ := s.files(p.List) // a damaged list leads to nothing
	objects := s.path("objects") + "/"
	for _, f := range files {
		if f.hasContent() {
			contents = append(contents, objects+f.hash)
		}
	}
	return contents
}

func (ps parts) size() (total int64) {
	for _, p := range ps {
		total += p.size
	}
	return total
}

// evict picks parts that make up the excess: the large and old first, so that a
// small file outlives the large one beside it. It spares the newest point.
func (ps parts) evict(excess int64) map[string]bool {
	burden := func(name string) int64 { return ps[name].size * int64(ps[name].age) }
	evicted := map[string]bool{}
	for _, name := range slices.SortedFunc(maps.Keys(ps), func(a, b string) int { return cmp.Compare(burden(b), burden(a)) }) {
		if excess <= 0 || burden(name) == 0 {
			break
		}
		evicted[name], excess = true, excess-ps[name].size
	}
	return evicted
}

func sizeOnDisk(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return onDisk(info.Size())
}

func (s Store) keepOnly(ctx context.Context, folder string, kept map[string]bool) error {
	names, err := s.names(folder)
	for _, name := range names {
		if file := s.path(folder, name); err == nil && !kept[file] {
			err = cmp.Or(os.RemoveAll(file), ctx.Err())
		}
	}
	return err
}
