package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/paths"
)

const (
	// maxOmissions is how many paths a sandbox can well keep read-only.
	maxOmissions = 100
	// maxPieces is how many parts of a folder are omitted before all of it is.
	maxPieces = 8
)

var (
	errTooLarge   = errors.New("it does not fit in undo.max_size")
	errTooSlow    = errors.New("saving took too long")
	errUnreadable = errors.New("it cannot be read")
)

// Omission is a file or folder that a point could not save.
type Omission struct {
	Path string
	// Derived says that all of it is [loss.Derived].
	Derived bool
	Cause   error
}

// Err says that the path is not saved, and why.
func (o Omission) Err(sys paths.System) error {
	return fmt.Errorf("%s is not saved, since %w", sys.Abbreviate(o.Path), o.Cause)
}

// maxFiles bounds the files of a point. It is lower for the kind that every test run waits for.
func maxFiles(stake loss.Stake) int {
	if slices.ContainsFunc(stake.Scopes, func(s loss.Scope) bool { return s.SparesGit && !s.Verbatim }) {
		return 20_000
	}
	return 100_000
}

func (s *saver) omit(name string, cause error) {
	if errors.Is(cause, fs.ErrPermission) {
		cause = errUnreadable
	}
	s.omitted = append(s.omitted, Omission{name, s.classes[name] == loss.Derived, cause})
}

// A load is a file, or the files under a folder, with the share of a point that they would take.
type load struct {
	path  string
	files []File
	share float64
}

// fit omits the largest files and folders until the rest fits in the point.
func (s *saver) fit(files []File) []File {
	all := load{}
	for _, f := range files {
		if f.hasContent() {
			all.files, all.share = append(all.files, f), all.share+s.share(f)
		}
	}
	gone := map[string]bool{}
	for _, part := range s.shed(all, all.share-1) {
		o := Omission{Path: part.path, Derived: true, Cause: errTooLarge}
		if float64(len(part.files))/float64(s.maxFiles) > part.share/2 {
			o.Cause = loss.ErrCrowded
		}
		for _, f := range part.files {
			gone[f.Path], o.Derived = true, o.Derived && s.classes[f.Path] == loss.Derived
		}
		s.omitted = append(s.omitted, o)
	}
	return slices.DeleteFunc(files, func(f File) bool { return gone[f.Path] })
}

func (s *saver) share(f File) float64 {
	return max(float64(onDisk(f.Size))/float64(s.room), 1/float64(s.maxFiles))
}

// shed picks few parts of a folder, and as little of it as it can, that make up the excess.
func (s *saver) shed(folder load, excess float64) (picked []load) {
	if excess <= 0 {
		return nil
	}
	for _, part := range s.split(folder) {
		holdsRoot := slices.ContainsFunc(s.point.Roots, func(root string) bool { return s.sys.Within(root, part.path) })
		pieces := []load{part}
		if part.files[0].Path != part.path {
			if inner := s.shed(part, min(excess, part.share)); holdsRoot || len(inner) <= maxPieces {
				pieces = inner
			}
		}
		for _, piece := range pieces {
			picked, excess = append(picked, piece), excess-piece.share
		}
		if excess <= 0 {
			break
		}
	}
	return picked
}

// split returns the entries of a folder, largest first.
func (s *saver) split(folder load) []load {
	parts := map[string]load{}
	for _, f := range folder.files {
		name := f.Path
		if end := strings.IndexByte(name[len(folder.path)+1:], '/'); end >= 0 {
			name = name[:len(folder.path)+1+end]
		}
		part := parts[name]
		parts[name] = load{name, append(part.files, f), part.share + s.share(f)}
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b load) int {
		return cmp.Or(cmp.Compare(b.share, a.share), cmp.Compare(a.path, b.path))
	})
}

// mergeOmissions names folders in place of their files until there are few enough.
func (s *saver) mergeOmissions() error {
	for {
		slices.SortFunc(s.omitted, func(a, b Omission) int { return cmp.Compare(a.Path, b.Path) })
		var merged []Omission
		for _, o := range s.omitted {
			if last := len(merged) - 1; last >= 0 && merged[last].Path == o.Path {
				merged[last].Derived = merged[last].Derived && o.Derived
			} else {
				merged = append(merged, o)
			}
		}
		s.omitted = merged
		if len(merged) <= maxOmissions {
			return nil
		}
		lifted := false
		for i, o := range merged {
			if parent := s.sys.Dir(o.Path); parent != s.sys.Innermost(parent, s.point.Roots) {
				merged[i].Path, lifted = parent, true
			}
		}
		if !lifted {
			return fmt.Errorf("%d paths at the top of the workspace cannot be saved: %w", len(merged), merged[0].Err(s.sys))
		}
	}
}
