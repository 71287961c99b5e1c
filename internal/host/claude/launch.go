package claude

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// A launch is how Claude Code was started, or is to be. What is not known of it is empty.
type launch struct {
	program string
	env     []string
}

// hookLaunch returns how the Claude Code that runs this hook was started. The hook's own
// environment will not do, since a project's settings write it. Only Linux tells.
func hookLaunch() launch {
	pid, parent := os.Getenv("CLAUDE_PID"), strconv.Itoa(os.Getppid())
	if pid == "" || pid != parent && pid != parentOf(parent) { // a shell may stand between
		return launch{}
	}
	env, err := os.ReadFile("/proc/" + pid + "/environ")
	if err != nil {
		return launch{}
	}
	// That link is the running program itself, whatever has since been put at its path.
	return launch{"/proc/" + pid + "/exe", strings.FieldsFunc(string(env), func(r rune) bool { return r == 0 })}
}

func parentOf(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
	parent, _, _ := strings.Cut(rest, "\n")
	return parent
}

// beyond returns the launch without all that a project or an agent may have had a hand in.
func (l launch) beyond(r reach) (launch, error) {
	if slices.ContainsFunc(l.env, r.handedDown()) {
		l.env = nil
	}
	clean := launch{l.program, []string{"USER=" + r.sys.User, "HOME=" + paths.Native(r.sys.Home)}} // a later entry wins
	var folders []string
	for _, entry := range l.env {
		if name, value, _ := strings.Cut(entry, "="); name == "PATH" {
			folders = filepath.SplitList(value)
		} else if !slices.ContainsFunc(strings.FieldsFunc(value, partsPaths), r.covers) {
			clean.env = append(clean.env, entry)
		}
	}
	folders = append(folders, r.sys.Home+"/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !r.sys.IsAbs(folder) || r.covers(folder) })
	clean.env = append(clean.env, "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
	if clean.program != "" {
		return clean, nil
	}
	for _, folder := range folders {
		if program, err := exec.LookPath(folder + "/" + name); err == nil && !r.covers(program) {
			return launch{program, clean.env}, nil
		}
	}
	return launch{}, errors.New("no claude is installed where an agent cannot change it: link it as ~/.local/bin/claude")
}

func partsPaths(r rune) bool { return strings.ContainsRune(`:= "'`, r) }

// A reach is where an agent may write.
type reach struct {
	sys      paths.System
	folders  []string // besides temp
	projects []string // where settings may be
}

func reachOf(sys paths.System, id, dir string) reach {
	s, _ := session.Peek(sys, id, dir) // which has a workspace even so
	return reach{sys, policy.Open(s.Workspace, s.Config()), append([]string{dir, os.Getenv("CLAUDE_PROJECT_DIR")}, s.Workspace.Roots...)}
}

func (r reach) covers(p string) bool {
	return r.sys.IsAbs(p) && slices.ContainsFunc([]string{r.sys.Abs("/", p), r.sys.Real(p)}, func(p string) bool {
		return r.sys.Innermost(p, r.folders) != "" || r.sys.InTemp(p) && !r.sys.Within(p, r.sys.Home)
	})
}

// handedDown returns a test for a variable which shows that an environment is
// not the user's own, but has passed through a Claude Code in a project.
func (r reach) handedDown() func(entry string) bool {
	signs := []string{"CLAUDECODE=1"}
	for _, project := range r.projects {
		for _, file := range projectSettings(project) {
			if !r.sys.IsAbs(project) || r.sys.Equal(file, userSettings(r.sys)) {
				continue
			}
			s, _ := host.ReadSettings(file) // Claude Code skips a broken one too
			for name, value := range s.Get("env").ForEach {
				signs = append(signs, name.Str+"="+value.String())
			}
		}
	}
	return func(entry string) bool { return slices.Contains(signs, entry) }
}
