package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// version is that of a point's record and of its list of files.
const version = 1

var errNewer = errors.New("it was saved by a newer stile")

// Summary is what a list of points shows.
type Summary struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// Command is the call that followed, without its secrets.
	Command string   `json:"command"`
	Roots   []string `json:"roots"`
	// Files counts the files and links that were copied, and Size their bytes.
	Files int   `json:"files"`
	Size  int64 `json:"size"`
}

// Point is one saved state of a part of a workspace.
type Point struct {
	Version int `json:"version"`
	Summary
	Scopes []loss.Scope `json:"scopes"`
	List   string       `json:"list"` // the hash of its list of files
	// State is the same for two points that hold the same.
	State string       `json:"state"`
	Repos []repository `json:"repos,omitempty"`
	// Clock is when it was saved by the store's own clock, and MaxAge how long its project wanted it kept.
	Clock  time.Duration `json:"clock,omitempty"`
	MaxAge time.Duration `json:"max_age,omitempty"`
}

// scopesKey leaves out the scopes beside a whole working tree, so that all the points of one share their stamps.
func (p Point) scopesKey() string {
	whole := slices.DeleteFunc(slices.Clone(p.Scopes), func(s loss.Scope) bool { return !s.SparesGit || !slices.Contains(p.Roots, s.Path) })
	if len(whole) > 0 {
		return hashOf(fmt.Sprint(whole))
	}
	return hashOf(fmt.Sprint(p.Scopes))
}

func (p Point) project() string { return projectKey(p.Roots) }

func projectKey(roots []string) string { return textfile.Name(roots[0]) }

// spelled returns a copy with each path and ref escaped for its record, or the reverse.
func (p Point) spelled(spell func(string) string) Point {
	p.Roots, p.Scopes, p.Repos = textfile.Each(spell, p.Roots), slices.Clone(p.Scopes), slices.Clone(p.Repos)
	for i, scope := range p.Scopes {
		p.Scopes[i].Path, p.Scopes[i].Names = spell(scope.Path), textfile.Each(spell, scope.Names)
	}
	for i, repo := range p.Repos {
		p.Repos[i].Top, p.Repos[i].Refs = spell(repo.Top), map[string]string{}
		for ref, id := range repo.Refs {
			p.Repos[i].Refs[spell(ref)] = id
		}
	}
	return p
}

// Points returns the points, newest first, and an error for each that cannot be read.
func (s Store) Points() (points []Point, readErrs []error) {
	ids, err := s.names("points")
	if err != nil {
		return nil, []error{err}
	}
	for _, id := range ids {
		if p, err := s.read(id); err == nil {
			points = append(points, p)
		} else if !errors.Is(err, fs.ErrNotExist) { // else it has just been swept
			readErrs = append(readErrs, err)
		}
	}
	slices.SortFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(b.Clock, a.Clock), b.Time.Compare(a.Time)) })
	return points, readErrs
}

// Find returns the point whose id starts with prefix.
func (s Store) Find(prefix string) (Point, error) {
	ids, err := s.names("points")
	ids = slices.DeleteFunc(ids, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch {
	case err != nil:
		return Point{}, err
	case len(ids) == 0:
		return Point{}, fmt.Errorf("there is no undo point %q; it may have expired", prefix)
	case len(ids) > 1:
		return Point{}, fmt.Errorf("%q is the start of %d undo points; give more of the id", prefix, len(ids))
	}
	return s.read(ids[0])
}

// In reports whether the point is of the workspace that holds dir.
func (p Point) In(sys paths.System, dir string) bool { return sys.Innermost(dir, p.Roots) != "" }

// Last returns the newest point of the workspace that holds dir.
func (s Store) Last(dir string) (Point, error) {
	points, _ := s.Points() // one that cannot be read cannot be restored either
	for _, p := range points {
		if p.In(s.sys, dir) {
			return p, nil
		}
	}
	return Point{}, errors.New("there is no undo point for this folder")
}

// Holds reports whether the point has a copy of anything at or under the path.
func (s Store) Holds(p Point, name string) bool {
	files, _ := s.files(p.List) // a damaged list holds nothing
	return slices.ContainsFunc(files, func(f File) bool { return f.hasContent() && s.sys.Within(f.Path, name) })
}

// FoundNoWork reports whether the point with the id looked at a file, and found it absent or committed.
func (s Store) FoundNoWork(id, file string) bool {
	p, err := s.read(id)
	if err != nil || !loss.Covering(p.Scopes)(file) {
		return false
	}
	files, err := s.files(p.List)
	return err == nil && !slices.ContainsFunc(files, func(f File) bool { return f.Kind != Folder && s.sys.Within(file, f.Path) })
}

func (s Store) read(id string) (Point, error) {
	var p Point
	data, err := textfile.ReadRegular(s.path("points", id))
	if err != nil {
		return p, textfile.WithRemedy(err)
	}
	if err := json.Unmarshal(data, &p); p.Version > version {
		return p, fmt.Errorf("undo point %s: %w", id, errNewer)
	} else if err != nil || p.Version != version || p.ID != id || len(p.Roots) == 0 {
		return p, fmt.Errorf("undo point %s: %w", id, errDamaged)
	}
	return p.spelled(textfile.Unescape), nil
}
