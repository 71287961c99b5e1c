//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/effect"
)

// Variable tells a stand-in where its broker listens, and the token that it wants.
const Variable = "STILE_BROKER"

// Covered is the folder in which a sandbox keeps the real git, if it has put the stand-in in its place.
const Covered = "/dev/stile"

// queries are the git subcommands that code runs most, and that work inside.
var queries = []string{"status", "diff", "log", "show", "rev-parse", "rev-list", "ls-files", "ls-tree", "cat-file", "describe", "check-ignore", ""}

// bisectLoop does the work of [BisectRun], so that the test runs inside and only the marking outside.
const bisectLoop = `at() { git rev-parse -q --verify BISECT_HEAD || git rev-parse HEAD; }
good=$(git bisect terms --term-good) && bad=$(git bisect terms --term-bad) || exit
until [ "$(at)" = "${tested-}" ]; do
	tested=$(at)
	"$@"
	case $? in
	0) git bisect "$good" ;;
	125) git bisect skip ;;
	12[6-9] | 1[3-9]? | 2??) echo "$0: the command could not run, or was killed" >&2; false ;;
	*) git bisect "$bad" ;;
	esac || exit
done`

// StandIn does the work of the program under whose name stile was started. It reports false if that is stile's own.
func StandIn(args []string) (status int, ok bool) {
	name := path.Base(args[0])
	var err error
	switch {
	case name != "stile" && os.Getenv(leashVariable) != "":
		status, err = startedByGit(args)
	case slices.Contains(effect.ClientPrograms, name):
		args = append([]string{name}, args[1:]...)
		if status, err = askBroker(args); errors.Is(err, errDeclined) {
			if name == "stile" {
				return 0, false
			}
			status, err = 127, become(args)
		}
	case strings.HasPrefix(name, "git-"): // a link to the covered git
		status, err = 127, syscall.Exec(Covered+"/git", args, os.Environ())
	default:
		return 0, false
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "stile: %s: %v\n", name, err)
	}
	return status, true
}

func askBroker(args []string) (status int, err error) {
	address, token, confined := strings.Cut(os.Getenv(Variable), "/")
	g := parseGit("", args)
	has := func(pattern string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return effect.Wildcard(pattern, arg) })
	}
	switch {
	case !confined:
		return 0, errDeclined
	case args[0] != "git":
	case has("submodule.recurse=false") && g.verb == "rev-parse" && args[len(args)-1] == "--absolute-git-dir":
		return answerLintStaged(args[1 : len(args)-1])
	case strings.HasPrefix(strings.Join(args, " "), BisectRun):
		return statusUnknown, syscall.Exec("/bin/sh", append([]string{"sh", "-c", bisectLoop, "git bisect run"}, args[3:]...), os.Environ())
	case slices.Contains(queries, g.verb) && !has("--output*"):
		return overlookStandIns(g.verb, args)
	case g.verb == "apply" && !slices.ContainsFunc(g.rest, isFile):
		return applyFromFile(args)
	}
	dir, dirErr := syscall.Getwd()
	broker, err := dial(address, token)
	if err != nil || dirErr != nil {
		return 0, errDeclined
	}
	return broker.ask(request{Args: args, Env: os.Environ(), Dir: dir, Input: readsInput(args)}, func(kind byte, id []byte) {
		if kind == callbackFrame {
			go runForGit(address, token+string(id))
		}
	})
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// answerLintStaged names a scratch folder as git's. Lint-staged keeps a patch there,
// and gives up restoring the working tree if it cannot remove that.
func answerLintStaged(args []string) (status int, err error) {
	others := exec.Command("git", args...) //nolint:noctx // it only reads
	others.Stdout, others.Stderr = os.Stdout, os.Stderr
	if others.Run() != nil {
		return 128, nil //nolint:nilerr // git has said why
	}
	folder, err := os.MkdirTemp("", "stile-lint-staged-")
	if err != nil {
		return statusUnknown, err
	}
	fmt.Println(folder)
	return 0, nil
}

// applyFromFile saves a patch that comes as input, so that the broker can judge it.
func applyFromFile(args []string) (status int, err error) {
	patch, err := os.CreateTemp("", "stile-*.patch")
	if err != nil {
		return statusUnknown, err
	}
	defer os.Remove(patch.Name()) //nolint:errcheck // it is in temp
	if _, err := io.Copy(patch, os.Stdin); err != nil {
		return statusUnknown, err
	}
	status, err = askBroker(append(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" }), patch.Name()))
	if errors.Is(err, errDeclined) {
		_, seekErr := patch.Seek(0, io.SeekStart)
		err = cmp.Or(seekErr, unix.Dup2(int(patch.Fd()), unix.Stdin), err)
	}
	return status, err
}

// readsInput guesses from the arguments, since passing on input that a client ignores would take it from the rest of a loop.
func readsInput(args []string) bool {
	name := args[0]
	if name == "git" {
		name = parseGit("", args).verb
	}
	return slices.Contains([]string{"mktree", "mktag", "commit-tree", "ssh", "stile"}, name) || slices.ContainsFunc(args, func(arg string) bool {
		return effect.WildcardAny(arg, "-", "-F-", "-T-", "-f-", "*=-", "*@-", "*<-", "*/dev/stdin", "--*stdin*", "--index-info", "--interactive", "--with-token") ||
			name != "curl" && name != "gh" && slices.Contains([]string{"-i", "-it", "-p", "--patch", "exec"}, arg)
	})
}

// become replaces this process by the program that it stands in for.
func become(args []string) error {
	binary, err := os.Executable()
	self, statErr := os.Stat(binary)
	if err := errors.Join(err, statErr); err != nil {
		return err
	}
	file, err := lookPath(args[0], append(filepath.SplitList(os.Getenv("PATH")), Covered), func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && !os.SameFile(info, self)
	})
	if err != nil {
		return err
	}
	return syscall.Exec(file, args, os.Environ())
}

// lookPath finds a program whose file, with symlinks resolved, is wanted.
func lookPath(name string, folders []string, wanted func(resolved string) bool) (string, error) {
	for _, folder := range folders {
		file, err := exec.LookPath(filepath.Clean(folder) + "/" + name)
		if err != nil {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(file); err == nil && wanted(resolved) {
			return file, nil
		}
	}
	return "", errors.New("command not found")
}

// runForGit runs a hook or a driver as git would have: as a child of this process, with its environment.
func runForGit(address, hello string) {
	git, err := dial(address, hello)
	if err != nil {
		return // git is left waiting until this process ends
	}
	defer closeAll(git)
	r, err := git.receiveRequest()
	if err != nil {
		return
	}
	message := ""
	if r.Message != nil {
		folder, err := os.MkdirTemp("", "stile-hook-")
		defer os.RemoveAll(folder) //nolint:errcheck // it is in temp
		message = folder + "/" + path.Base(r.Args[1])
		if r.Args[1] = message; err != nil || os.WriteFile(message, *r.Message, 0o600) != nil {
			return
		}
	}
	script := `exec "$0" "$@"` // the shell runs a hook that has no #! line
	if r.Shell {
		script = r.Args[0]
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", script}, r.Args...)...) //nolint:noctx // run ends it
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), r.Env...)
	status := git.run(context.Background(), r, cmd)
	if text, err := os.ReadFile(message); err == nil {
		_ = git.send(messageFrame, text) // or else the status is lost too
	}
	git.finish(status)
}
