package sandbox

import (
	"errors"
	"os"
	"path/filepath"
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
	below    string // the part of that folder which is the cache
	// tools make it when it is missing. They are programs on the PATH, or in the project.
	tools string
	// products are the folders in it that are no cache, since they are meant for use outside.
	products string
	// movable marks one that can start empty, in another place, where there are no overlays.
	movable bool
	// refills marks one that is movable for a call that can download. The file of settings in it goes
	// along, and installs is the variable that keeps its products bound for their real place.
	refills            bool
	settings, installs string
	// state marks one where the project's tools keep notes, but a script would keep what the user wants.
	state bool
}

var caches = [...]cache{
	{variable: "XDG_CACHE_HOME", fallback: ".cache", tools: "sh", movable: true},
	{variable: "XDG_CONFIG_HOME", fallback: ".config", tools: "sh", products: "git stile", state: true},
	{variable: "XDG_DATA_HOME", fallback: ".local/share", tools: "sh", products: "pnpm/global uv/tools pipx", state: true},
	{variable: "MPLCONFIGDIR", fallback: ".config/matplotlib", movable: true},
	{variable: "npm_config_cache", fallback: ".npm", tools: "npm", movable: true},
	{variable: "GOCACHE", movable: true},
	{variable: "UV_CACHE_DIR", movable: true},
	{variable: "PIP_CACHE_DIR", movable: true},
	{variable: "YARN_CACHE_FOLDER", movable: true},
	{variable: "GOPATH", fallback: "go", below: "/pkg", tools: "go", refills: true, installs: "GOBIN=/bin"},
	{variable: "GOMODCACHE", tools: "go", refills: true},
	{variable: "CARGO_HOME", fallback: ".cargo", tools: "cargo", products: "bin", refills: true, settings: "config.toml", installs: "CARGO_INSTALL_ROOT="},
	{variable: "GRADLE_USER_HOME", fallback: ".gradle", tools: "gradle gradlew", refills: true, settings: "gradle.properties"},
	{fallback: ".m2", tools: "mvn mvnw", refills: true},
	{fallback: ".yarn", tools: "yarn", products: "bin"},
	{variable: "YARN_GLOBAL_FOLDER", fallback: ".yarn/berry", refills: true},
	{variable: "BUN_INSTALL_CACHE_DIR", fallback: ".bun/install/cache", tools: "bun", refills: true},
	{variable: "NUGET_PACKAGES", fallback: ".nuget/packages", tools: "dotnet", refills: true},
}

// projectsFolder holds a folder for each project, with what only its confined runs use.
func projectsFolder(sys paths.System) string { return sys.Real(sys.State) + "/sandbox/cache" }

func (l *Layout) private() string { return l.projects + "/" + textfile.Name(l.workspace.Root()) }

// addCaches lays an overlay over each cache. Where it cannot, it returns the
// variables that move the cache to a folder that only confined code uses.
func (l *Layout) addCaches(user paths.System, env []string, overlays bool) (moved []string, err error) {
	table, _ := os.ReadFile("/proc/self/mounts") // without it, the self-test finds out
	private := l.private() + "/moved"
	for _, c := range caches {
		dir := c.locate(user, env)
		if dir == "" || c.state && !l.spec.Registries || l.inWorkspace(dir) || l.above(dir).overlay {
			continue
		}
		// An overlay cannot hold its own layers.
		fits := overlays && l.above(dir).access != policy.Hidden && !hasMountsBeneath(string(table), dir) && !l.sys.Within(l.projects, dir)
		if fits && !isDir(dir) && l.hasTool(c, env) {
			_ = os.MkdirAll(dir, 0o755) // as the tool would, since only a folder can be mounted on
		}
		switch present := isDir(dir); {
		case present && fits:
			l.addOverlay(dir, c)
			continue
		case present && l.above(dir).access == policy.Writable && !c.state:
			l.add(mount{path: dir, access: policy.ReadOnly, isDir: true})
		}
		if c.movable || c.refills && l.spec.Registries && !overlays {
			moved = append(moved, c.move(dir, private, env)...)
		}
	}
	if user.OS == paths.MacOS { // where Go ignores XDG_CACHE_HOME
		moved = append(moved, "GOCACHE="+private+"/gocache")
	}
	if l.spec.Registries { // its usual place holds stile's own state
		moved = append(moved, "XDG_STATE_HOME="+private+"/xdg_state_home")
	}
	if len(moved) == 0 {
		return nil, nil
	}
	l.add(mount{path: private, access: policy.Writable, isDir: true})
	return moved, os.MkdirAll(private, 0o700)
}

// move returns the variables that move the cache from dir to a folder in private.
func (c cache) move(dir, private string, env []string) []string {
	name := strings.ToLower(c.variable)
	if c.variable == "" { // Maven has only an option
		return []string{"MAVEN_OPTS=" + strings.TrimSpace(getenv(env, "MAVEN_OPTS")+" -Dmaven.repo.local="+private+"/maven")}
	}
	if c.settings != "" && len(existing([]string{dir + "/" + c.settings})) > 0 && os.MkdirAll(private, 0o700) == nil {
		if root, err := os.OpenRoot(private); err == nil { // which a link of confined code's cannot lead out of
			_ = errors.Join(root.MkdirAll(name, 0o700), root.Symlink(dir+"/"+c.settings, name+"/"+c.settings), root.Close()) // it is there after the first run
		}
	}
	moved := []string{c.variable + "=" + private + "/" + name}
	if variable, below, ok := strings.Cut(c.installs, "="); ok && getenv(env, variable) == "" {
		moved = append(moved, variable+"="+strings.TrimSuffix(dir, c.below)+below)
	}
	return moved
}

func (l *Layout) addOverlay(dir string, c cache) {
	l.add(mount{path: dir, access: policy.Writable, isDir: true, overlay: true})
	// A write to these must fail, and not merely seem to work.
	closed := append([]string{l.sys.Real(l.sys.Clones)}, l.workspace.Fences...)
	for name := range strings.FieldsSeq(c.products) {
		closed = append(closed, dir+"/"+name)
	}
	for _, p := range closed {
		if isDir(p) && l.sys.Real(p) == p && l.above(p).overlay {
			l.add(mount{path: p, access: policy.ReadOnly, isDir: true})
		}
	}
}

// pinStore names pnpm's store. Finding that on another mount than the project, pnpm would start a new one in the project.
func (l *Layout) pinStore(user paths.System, args, env []string) []string {
	store := cache{variable: "XDG_DATA_HOME", fallback: ".local/share"}.locate(user, env) + "/pnpm/store"
	if home := getenv(env, "PNPM_HOME"); home != "" {
		store = home + "/store"
	}
	used := slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "pnpm") })
	if !used || !l.above(store).overlay || getenv(env, "npm_config_store_dir")+getenv(env, "pnpm_config_store_dir") != "" {
		return nil
	}
	return []string{"npm_config_store_dir=" + store, "pnpm_config_store_dir=" + store}
}

func (l *Layout) hasTool(c cache, env []string) bool {
	for tool := range strings.FieldsSeq(c.tools) {
		for _, dir := range slices.Concat(filepath.SplitList(getenv(env, "PATH")), l.workspace.Roots) {
			if info, err := os.Stat(dir + "/" + tool); err == nil && !info.IsDir() {
				return true
			}
		}
	}
	return false
}

// locate returns the cache's folder with symlinks resolved, or "" if it has none of its own.
func (c cache) locate(user paths.System, env []string) string {
	dir, _, _ := strings.Cut(getenv(env, c.variable), ":")
	switch {
	case user.IsAbs(dir):
		return user.Real(dir + c.below)
	case c.fallback != "":
		return user.Real(user.Home + "/" + c.fallback + c.below)
	}
	return ""
}

// hasMountsBeneath reports whether the table of mounts lists one strictly under dir.
func hasMountsBeneath(table, dir string) bool {
	return strings.Contains(table, " "+strings.ReplaceAll(dir, " ", `\040`)+"/")
}

func isDir(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.IsDir()
}

// getenv returns a variable's last value in env.
func getenv(env []string, name string) (value string) {
	for _, variable := range env {
		if rest, ok := strings.CutPrefix(variable, name+"="); ok {
			value = rest
		}
	}
	return value
}
