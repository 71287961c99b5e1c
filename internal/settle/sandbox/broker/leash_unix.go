//go:build linux || darwin

package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// leashVariable holds the [leash] of a client that runs outside.
const leashVariable = "STILE_LEASH"

// A leash keeps the outside git from starting what confined code can change. Stile is git's folder
// of programs, its hooks and its drivers, so it sees each thing that git starts, and another git above all.
type leash struct {
	// Address and Token lead back into the sandbox.
	Address, Token string
	// Git is the real program, and ExecPath the real folder of its helpers.
	Git, ExecPath string
	// Folder is where the stand-ins for hooks are made.
	Folder string
	// Own are the git folders that confined code cannot change, and Open the folders that it can.
	Own, Open []string
	// Settings are added to git's own, as key=value.
	Settings []string
}

// leashed are the programs of git's folder that stile stands in for. The last is for the commands that settings name.
var leashed = []string{"git", "git-receive-pack", "git-upload-pack", "git-upload-archive", driverName}

const driverName = "stile-driver"

func startedByGit(args []string) (status int, err error) {
	var l leash
	dir, err := syscall.Getwd()
	if err := errors.Join(err, json.Unmarshal([]byte(os.Getenv(leashVariable)), &l)); err != nil {
		return statusUnknown, err
	}
	switch name := path.Base(args[0]); {
	case name == "git":
		return l.git(parseGit(dir, args))
	case name == driverName:
		isMessage := len(args) > 2 && within(path.Clean(args[2]), l.Own) && effect.WildcardAny(args[2], "*MSG", "*/final-commit")
		return l.callBack(request{Args: args[1:], Dir: dir, Shell: true}, isMessage)
	case slices.Contains(leashed, name):
		return l.localRemote(dir, name, args[1:])
	default:
		return l.hook(dir, name, args[1:])
	}
}

// git pins the real one to one of the workspace's own repositories. In any other, git runs inside.
func (l leash) git(g gitCommand) (status int, err error) {
	dir, err := filepath.EvalSymlinks(g.dir)
	if err != nil {
		return statusUnknown, err
	}
	named, isChild := os.Getenv("GIT_DIR"), strings.Contains(os.Getenv("GIT_CONFIG_PARAMETERS"), path.Base(l.Folder))
	repo, found := git.Find(dir)
	switch {
	case isChild && (within(path.Clean(named), l.Own) || g.verb == "clone" && named == ""): // the clone is a submodule's
		return statusUnknown, l.become(dir, g.args, nil)
	case named == ".git":
		repo, found = git.At(dir)
	case named != "":
		repo, found = git.At(path.Dir(named))
	}
	repo, own := repo.KeptIn(l.Own)
	if !found || !own {
		return l.inside(request{Args: g.args, Dir: dir, Input: readsInput(g.args)})
	}
	settings, err := l.settings(repo)
	if err != nil {
		return statusUnknown, err
	}
	return statusUnknown, l.become(dir, g.args, []string{"GIT_DIR=" + repo.Dir, "GIT_WORK_TREE=" + repo.Top, "GIT_CONFIG_PARAMETERS=" + settings})
}

func (l leash) become(dir string, args, env []string) error {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	return syscall.Exec(l.Git, args, os.Environ())
}

// settings returns GIT_CONFIG_PARAMETERS, with the repository's hooks and drivers turned to stile.
func (l leash) settings(repo git.Repo) (string, error) {
	config, err := repo.Config()
	if err != nil {
		return "", err
	}
	hooks, err := os.MkdirTemp(l.Folder, "hooks-")
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	folder := repo.HookFolder(config)
	entries, _ := os.ReadDir(folder) // it need not be there
	for _, entry := range entries {
		hook, target := folder+"/"+entry.Name(), self
		if repo.IsLFSHook(hook) {
			target = hook
		}
		const executable = 1
		if path.Ext(hook) == "" && !slices.Contains(leashed, entry.Name()) && syscall.Access(hook, executable) == nil {
			err = errors.Join(err, os.Symlink(target, hooks+"/"+entry.Name()))
		}
	}
	// Upkeep would go on in the background, and be killed with the sandbox.
	settings := append([]string{"core.hooksPath=" + hooks, "gc.auto=0", "maintenance.auto=false"}, l.Settings...)
	for _, driver := range append(config.Drivers(), config.Hooks()...) {
		if strings.Contains(driver.Key, "=") {
			return "", fmt.Errorf("the setting %q cannot be confined", driver.Key)
		}
		settings = append(settings, driver.Key+"="+confinedDriver(driver))
	}
	for i, setting := range settings {
		settings[i] = quote(setting)
	}
	return strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS") + " " + strings.Join(settings, " ")), err
}

// confinedDriver passes what git fills in as arguments, so that no file's name becomes shell text.
func confinedDriver(driver git.Setting) string {
	if !strings.HasPrefix(driver.Key, "filter.") && !strings.HasPrefix(driver.Key, "merge.") {
		return driverName + " " + quote(driver.Value) + `${1+' "$@"'}` // as git, only if there are arguments
	}
	var filled []string
	script := regexp.MustCompile(`%%|"%[A-Za-z]"|'%[A-Za-z]'|%[A-Za-z]`).ReplaceAllStringFunc(driver.Value, func(place string) string {
		if place == "%%" {
			return place
		}
		filled = append(filled, strings.Trim(place, `"'`))
		return fmt.Sprintf(`"${%d}"`, len(filled))
	})
	return strings.Join(append([]string{driverName, quote(script)}, filled...), " ")
}

// localRemote serves a remote that is a folder. If confined code can change that, its hooks and settings are the project's.
func (l leash) localRemote(dir, name string, args []string) (status int, err error) {
	args = append([]string{"git", strings.TrimPrefix(name, "git-")}, args...)
	remote := &args[len(args)-1]
	if !path.IsAbs(*remote) {
		*remote = dir + "/" + *remote
	}
	if resolved, err := filepath.EvalSymlinks(*remote); err == nil && !within(resolved, l.Open) {
		*remote = resolved
		return statusUnknown, l.become(dir, args, []string{"GIT_EXEC_PATH=" + l.ExecPath, leashVariable + "="})
	}
	return l.inside(request{Args: args, Dir: dir, Input: true})
}

func (l leash) hook(dir, name string, args []string) (status int, err error) {
	repo, own := git.Repo{Top: dir, Dir: os.Getenv("GIT_DIR")}.KeptIn(l.Own)
	if !own { // as after "git worktree add"
		repo, _ = git.Find(dir)
	}
	config, err := repo.Config()
	if err != nil {
		return statusUnknown, err
	}
	r := request{Args: append([]string{repo.HookFolder(config) + "/" + name}, args...), Dir: dir}
	if _, err := os.Stat(r.Args[0]); err != nil {
		return 0, nil //nolint:nilerr // this working tree has no such hook
	}
	return l.callBack(r, own && strings.HasSuffix(name, "-msg") && len(args) > 0)
}

// callBack runs a hook or a driver in the sandbox, with what git has told it. With isMessage, it may edit the file in its first argument.
func (l leash) callBack(r request, isMessage bool) (status int, err error) {
	r.Input = true
	r.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !effect.WildcardAny(variable, "GIT_INDEX_FILE=*", "GIT_AUTHOR_*", "GIT_PREFIX=*", "GIT_EDITOR=*", "GIT_REFLOG_ACTION=*")
	})
	if isMessage {
		text, err := os.ReadFile(r.Args[1])
		if err != nil {
			return statusUnknown, err
		}
		r.Message = &text
	}
	return l.inside(r)
}

// inside runs a command in the sandbox, on this process's streams.
func (l leash) inside(r request) (status int, err error) {
	sandbox, err := dial(l.Address, l.Token)
	if err != nil {
		return statusUnknown, err
	}
	if r.Args[0] == "git" {
		r.Env = []string{Variable + "="} // it must not ask the broker again
	}
	var writeErr error
	status, err = sandbox.ask(r, func(kind byte, text []byte) {
		if kind == messageFrame && r.Message != nil {
			writeErr = os.WriteFile(r.Args[1], text, 0o600)
		}
	})
	if writeErr != nil {
		return statusUnknown, writeErr
	}
	return status, err
}

func within(p string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(p+"/", folder+"/") })
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
