package paths

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"
)

// Current describes this machine and the user running stile.
func Current() (System, error) { return Folders{}.System() }

// Folders take the place of HOME, XDG_CONFIG_HOME and XDG_STATE_HOME. With a Home, no such variable counts.
type Folders struct{ Home, ConfigHome, StateHome string }

// System describes this machine for the user whose folders these are.
func (f Folders) System() (System, error) {
	s := System{OS: runtime.GOOS, custom: f != Folders{}}
	for _, dir := range [...]string{f.Home, f.ConfigHome, f.StateHome} {
		if dir != "" && !s.IsAbs(dir) {
			return s, fmt.Errorf("%q is not an absolute path", dir)
		}
	}
	home, getenv := f.Home, func(string) string { return "" }
	if home == "" {
		home, _ = os.UserHomeDir() // empty if it is not known
		getenv = os.Getenv
	}
	if !s.IsAbs(home) {
		return s, errors.New("the home folder is not known: set HOME to an absolute path")
	}
	s.Home = s.Abs("/", home)
	s.User = cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), path.Base(s.Home))
	s.Config = s.xdg(cmp.Or(f.ConfigHome, getenv("XDG_CONFIG_HOME")), ".config")
	s.State = s.xdg(cmp.Or(f.StateHome, getenv("XDG_STATE_HOME")), ".local/state")
	s.Clones = s.xdg(getenv("XDG_DATA_HOME"), ".local/share") + "/workspaces"
	s.Temp = s.tempFolder(os.TempDir())
	if binary, err := os.Executable(); err == nil {
		s.Binary = strings.TrimSuffix(s.Abs("/", binary), HookSuffix)
	}
	return s, nil
}

// HookSuffix makes the hook program's name of stile's.
const HookSuffix = "-hook"

// HookBinary returns the path of the small hook program that belongs with Binary, whether or not it is there.
func (s System) HookBinary() string { return s.Binary + HookSuffix }

// HomeOf returns another user's home: the one in /etc/passwd, or else the folder of that name beside this user's.
func (s System) HomeOf(user string) string {
	accounts, _ := os.ReadFile("/etc/passwd") // a Mac's users, and a directory service's, are not in it
	for account := range strings.Lines(string(accounts)) {
		if fields := strings.Split(account, ":"); len(fields) == 7 && fields[0] == user && s.IsAbs(fields[5]) {
			return fields[5]
		}
	}
	return s.Join(s.Dir(s.Home), user)
}

// Environ returns the variables that lead another stile process to the same folders, or nil if it would find them anyway.
func (s System) Environ() []string {
	if !s.custom {
		return nil
	}
	return []string{
		"HOME=" + s.Home, "XDG_CONFIG_HOME=" + path.Dir(s.Config), "XDG_STATE_HOME=" + path.Dir(s.State), "XDG_DATA_HOME=" + path.Dir(path.Dir(s.Clones)),
	}
}

func (s System) xdg(dir, fallback string) string {
	if s.IsAbs(dir) {
		return s.Abs(dir, "stile")
	}
	return s.Abs(s.Home, fallback+"/stile")
}

// tempFolder believes TMPDIR only where it names a temp folder, because temp is
// open to the agent and no variable may open /etc.
func (s System) tempFolder(claimed string) string {
	if !s.IsAbs(claimed) {
		return "/tmp"
	}
	dir := s.Abs("/", claimed)
	name := strings.ToLower(path.Base(dir))
	if name == "tmp" || name == "temp" || s.Within(dir, "/tmp") || s.Within(dir, "/var/tmp") || s.Within(dir, "/var/folders") {
		return dir
	}
	return "/tmp"
}

// FromEnv returns the absolute path that a variable holds, or else the usual one.
func (s System) FromEnv(variable, usual string) string {
	if p := os.Getenv(variable); s.IsAbs(p) {
		return s.Abs("/", p)
	}
	return usual
}
