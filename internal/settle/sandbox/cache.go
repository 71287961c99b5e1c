package sandbox

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A cache is a folder that tools must be able to write, and whose content
// unconfined tools later run.
type cache struct {
	variable string // moves it
	fallback string // where it is under home when the variable is not set
	// required marks one that tools cannot do without, and can fill with no network.
	required bool
}

var caches = [...]cache{
	{"XDG_CACHE_HOME", ".cache", true},
	{"npm_config_cache", ".npm", true},
	{"GOCACHE", "", true},
	{"UV_CACHE_DIR", "", true},
	{"GOMODCACHE", "go/pkg/mod", false},
	{"CARGO_HOME", ".cargo", false},
	{"GRADLE_USER_HOME", ".gradle", false},
	{"", ".m2/repository", false},
	{"BUN_INSTALL_CACHE_DIR", ".bun/install/cache", false},
	{"NUGET_PACKAGES", ".nuget/packages", false},
}

// addCaches lays an overlay over each cache. Where it cannot, it returns the
// variables that move the required ones to a folder that only confined code uses.
func (l *Layout) addCaches(user paths.System, env []string, overlays bool) (moved []string, err error) {
	table, _ := os.ReadFile("/proc/self/mounts") // without it, the self-test finds out
	private := l.sys.Real(l.sys.State) + "/sandbox/cache/" + textfile.Name(l.workspace.Root())
	for _, c := range caches {
		dir := c.locate(user, env)
		if dir == "" || l.inWorkspace(dir) || l.above(dir).overlay {
			continue
		}
		info, err := os.Stat(dir)
		present, access := err == nil && info.IsDir(), l.above(dir).access
		if present && access != policy.Hidden && overlays && !hasMountsBeneath(string(table), dir) {
			l.add(mount{path: dir, access: policy.Writable, isDir: true, overlay: true})
			continue
		}
		if present && access == policy.Writable {
			l.add(mount{path: dir, access: policy.ReadOnly, isDir: true})
		}
		if c.required {
			moved = append(moved, c.variable+"="+private+"/"+strings.ToLower(c.variable))
		}
	}
	if user.OS == paths.MacOS { // where Go ignores XDG_CACHE_HOME
		moved = append(moved, "GOCACHE="+private+"/gocache")
	}
	if len(moved) == 0 {
		return nil, nil
	}
	l.add(mount{path: private, access: policy.Writable, isDir: true})
	return moved, os.MkdirAll(private, 0o700)
}

// locate returns the cache's folder with symlinks resolved, or "" if it has none of its own.
func (c cache) locate(user paths.System, env []string) string {
	var dir string
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, c.variable+"="); ok && user.IsAbs(value) {
			dir = cmp.Or(dir, value)
		}
	}
	switch {
	case dir != "":
		return user.Real(dir)
	case c.fallback != "":
		return user.Real(user.Home + "/" + c.fallback)
	}
	return ""
}

// hasMountsBeneath reports whether the table of mounts lists one strictly under dir.
func hasMountsBeneath(table, dir string) bool {
	return strings.Contains(table, " "+strings.ReplaceAll(dir, " ", `\040`)+"/")
}
