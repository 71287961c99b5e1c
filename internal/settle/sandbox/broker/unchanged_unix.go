//go:build linux || darwin

package broker

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/sys/git"
)

// UnchangedVariable lists, one to a line, the tracked files that differ from git's index only inside, where they are hidden or have stand-ins.
const UnchangedVariable = "STILE_UNCHANGED"

// overlookStandIns runs a query that compares the working tree on a copy of the index, in which those files are taken as unchanged.
func overlookStandIns(verb string, args []string) (status int, err error) {
	files := os.Getenv(UnchangedVariable)
	if files == "" || !slices.Contains([]string{"status", "diff", "describe", "ls-files"}, verb) {
		return 0, errDeclined
	}
	dir, _ := syscall.Getwd() // without one, no repository is found
	repo, found := git.Find(parseGit(dir, args).dir)
	folder, err := os.MkdirTemp("", "stile-index-")
	if err != nil {
		return 0, errDeclined
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is in temp
	run := func(args ...string) *exec.Cmd {
		cmd := exec.Command("git", args...) //nolint:noctx // it only reads
		cmd.Env = append(os.Environ(), Variable+"=", "GIT_INDEX_FILE="+folder+"/index")
		return cmd
	}
	mark := run(append([]string{"-C", repo.Top, "update-index", "--no-split-index", "--assume-unchanged", "--"}, strings.Split(files, "\n")...)...)
	redirected := os.Getenv("GIT_DIR") != "" || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--git-dir") })
	if !found || redirected || copyIndex(cmp.Or(os.Getenv("GIT_INDEX_FILE"), repo.Dir+"/index"), folder+"/index") != nil || mark.Run() != nil {
		return 0, errDeclined // as in another repository
	}
	query := run(args[1:]...)
	query.Stdin, query.Stdout, query.Stderr = os.Stdin, os.Stdout, os.Stderr
	var exit *exec.ExitError
	if err = query.Run(); errors.As(err, &exit) {
		return exit.ExitCode(), nil
	} else if err != nil {
		return statusUnknown, err
	}
	return 0, nil
}

// copyIndex keeps the time, by which git knows the entries that it must not trust.
func copyIndex(from, to string) error {
	info, statErr := os.Stat(from)
	data, readErr := os.ReadFile(from)
	if err := cmp.Or(statErr, readErr); err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
