package paths

import (
	"cmp"
	"errors"
	"os"
	"path"
	"runtime"
	"strings"
)

// Host describes this machine and the user running stile.
func Host() (System, error) {
	s := System{OS: runtime.GOOS}
	home, err := os.UserHomeDir()
	if err != nil || !s.IsAbs(home) {
		return s, errors.New("the home folder is not known: set HOME to an absolute path")
	}
	s.Home = s.Abs("/", home)
	s.User = cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), path.Base(s.Home))
	s.Config = s.xdg("XDG_CONFIG_HOME", ".config")
	s.State = s.xdg("XDG_STATE_HOME", ".local/state")
	s.Clones = s.xdg("XDG_DATA_HOME", ".local/share") + "/workspaces"
	s.Temp = s.tempFolder(os.TempDir())
	if binary, err := os.Executable(); err == nil {
		s.Binary = s.Abs("/", binary)
	}
	return s, nil
}

func (s System) xdg(variable, fallback string) string {
	if dir := os.Getenv(variable); s.IsAbs(dir) {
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
