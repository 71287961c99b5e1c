package sandbox

import (
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/stile/stile/internal/check/policy"
)

// Landlock can only give access, to a path and all under it. To keep one entry of a folder
// closed, the others are opened one by one, and nothing new can be made beside them.

// A rule opens a path under Landlock alone. The path is bytes, since it need not be text.
type rule struct {
	Path   []byte        `json:"path"`
	Access policy.Access `json:"access"`
}

// sharedDevices are those that bubblewrap would give.
var sharedDevices = [...]string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"}

// weaken fits the layout to Landlock alone. It gives up what is guarded in a writable
// workspace or temp, where programs must be able to make files, but never home or stile's own folders.
func (l *Layout) weaken() {
	sys, all := l.sys, l.mounts
	own := []string{sys.Real(sys.Config), sys.Real(sys.State)}
	l.Weak, l.mounts = true, nil
	for _, m := range all {
		holdsOwn := slices.ContainsFunc(own, func(dir string) bool { return sys.Within(dir, m.path) })
		crowded := l.inWorkspace(m.path) || sys.InSharedTemp(m.path)
		if holdsOwn || !crowded || l.above(m.path).access != policy.Writable {
			l.add(mount{path: m.path, access: m.access, isDir: m.isDir})
		}
	}
}

// rules compiles a weak layout. Any other has none.
func (l *Layout) rules() (rules []rule) {
	if !l.Weak {
		return nil
	}
	whole := Layout{sys: l.sys, mounts: slices.Clone(l.mounts)}
	whole.add(mount{path: "/", access: policy.ReadOnly})
	whole.add(mount{path: "/dev", access: policy.Hidden})
	for _, name := range sharedDevices {
		whole.add(mount{path: "/dev/" + name, access: policy.Writable})
	}
	var open func(p string, access policy.Access)
	open = func(p string, access policy.Access) {
		least := whole.leastIn(p, access)
		if least > policy.Hidden {
			rules = append(rules, rule{[]byte(p), least})
		}
		if least == access {
			return
		}
		entries, _ := os.ReadDir(p) // what cannot be listed stays closed
		for _, entry := range entries {
			if child := path.Join(p, entry.Name()); whole.above(child).path != child {
				open(child, access)
			}
		}
	}
	for _, m := range whole.mounts {
		open(m.path, m.access)
	}
	return rules
}

// leastIn returns the strictest access in a folder that itself has the given one.
func (l *Layout) leastIn(dir string, access policy.Access) policy.Access {
	for _, m := range l.mounts {
		if l.sys.Within(m.path, dir) {
			access = min(access, m.access)
		}
	}
	return access
}

// spareTemp returns the variable that moves temp to a subfolder, if Landlock
// lets nothing new be made in temp itself, as when home lies in it.
func (l *Layout) spareTemp() (moved []string, err error) {
	temp := l.sys.Real(l.sys.Temp)
	if !l.Weak || l.leastIn(temp, policy.Writable) == policy.Writable {
		return nil, nil
	}
	spare := fmt.Sprint(temp, "/stile-temp-", os.Getuid())
	return []string{"TMPDIR=" + spare}, os.MkdirAll(spare, 0o700)
}
