package undo

import (
	"fmt"
	"os"
)

// roots reach a point's files in such a way that no link leads out of the workspace.
type roots struct {
	store Store
	point Point
	open  map[string]*os.Root
}

func (s Store) openRoots(p Point) roots { return roots{s, p, map[string]*os.Root{}} }

// holding returns the root that holds a path, and the path's name in it.
func (r roots) holding(path string) (*os.Root, string, error) {
	sys := r.store.sys
	dir := sys.Innermost(path, r.point.Roots)
	name, _ := sys.Rel(path, dir)
	if root, ok := r.open[dir]; ok {
		return root, name, nil
	}
	if dir == "" || sys.Real(dir) != dir {
		return nil, "", fmt.Errorf("%s no longer leads into the workspace", sys.Abbreviate(path))
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		r.open[dir] = root
	}
	return root, name, err
}

func (r roots) close() {
	for _, root := range r.open {
		_ = root.Close() // it holds no data of its own
	}
}
