package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// maxOutput is enough for the index of about half a million files.
const maxOutput = 64 << 20

// Run starts the real git on the repository in dir, a folder of its working
// tree, and returns what it prints. It is meant for queries.
//
// Of this process's GIT_* variables, git gets only those that name its configuration files.
// It takes no optional lock, cannot reach a remote, and has the repository's hooks, file
// monitor and filters switched off. The caller keeps it out of submodules, whose
// configuration is their own, and uses plumbing for diffs and logs, which starts no helpers.
func (r Repo) Run(ctx context.Context, dir string, args ...string) (string, error) {
	return r.run(ctx, dir, "", args)
}

var errNoGit = errors.New("git is not on the PATH; install it")

// Installed returns an error if there is no git to run.
func Installed() error {
	if _, err := exec.LookPath("git"); err != nil {
		return errNoGit
	}
	return nil
}

// HasCommand reports whether git has a command of that name, built in or on the PATH, which then wins over an alias.
func (r Repo) HasCommand(ctx context.Context, name string) (bool, error) {
	all, err := r.Run(ctx, r.Top, "--list-cmds=builtins,main,others")
	if err != nil || !slices.Contains(strings.Fields(all), name) {
		return false, err
	}
	deprecated, _ := r.Run(ctx, r.Top, "--list-cmds=deprecated") // a git without this list lets no alias win
	return !slices.Contains(strings.Fields(deprecated), name), nil
}

// errNo is the exit status by which a query says that it found nothing.
var errNo = errors.New("found nothing")

// find is [Repo.Run] for a query that may find nothing, with text for its input.
func (r Repo) find(ctx context.Context, input string, args ...string) (string, error) {
	out, err := r.run(ctx, r.Top, input, args)
	if errors.Is(err, errNo) {
		return "", nil
	}
	return strings.TrimSuffix(out, "\n"), err
}

func (r Repo) run(ctx context.Context, dir, input string, args []string) (string, error) {
	var stdin io.Reader
	if input != "" {
		stdin = strings.NewReader(input)
	}
	var stdout boundedBuffer
	if err := r.stream(ctx, dir, stdin, &stdout, args); err != nil {
		return "", err
	}
	return stdout.text.String(), nil
}

func (r Repo) stream(ctx context.Context, dir string, stdin io.Reader, stdout io.Writer, args []string) error {
	options, err := r.safeOptions()
	if err != nil {
		return err
	}
	var stderr boundedBuffer
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env = dir, safeEnvironment()
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	if r.objects != "" {
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+r.objects)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	cmd.WaitDelay = 3 * time.Second // a busy machine may take that long to read what git has printed
	err = cmd.Run()
	complaint, _, _ := strings.Cut(stderr.text.String(), "\n")
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errNoGit
	case ctx.Err() != nil:
		return fmt.Errorf("git %s took too long: %w", args[0], ctx.Err())
	case cmd.ProcessState.ExitCode() == 1:
		err = errNo
	case complaint != "":
		return fmt.Errorf("git %s: %s", args[0], complaint)
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

func (r Repo) safeOptions() ([]string, error) {
	config, err := r.Config()
	if err != nil {
		return nil, err
	}
	for _, top := range config.All("core.worktree") {
		if !sameFile(join(r.Dir, top), r.Top) && r.Dir == r.Common {
			return nil, errors.New("core.worktree puts the working tree somewhere else")
		}
	}
	options := []string{
		"--git-dir=" + r.Dir, "--work-tree=" + r.Top, "--no-pager",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "log.showSignature=false",
	}
	if r.index != "" {
		options = append(options, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
	}
	// A hook is switched off by its name, and since git 2.55 by its event, which also reaches a system file that was not read.
	for _, hook := range append(config.subsections("hook"), AnyCommandsHooks...) {
		if strings.Contains(hook, "=") {
			return nil, fmt.Errorf("the hook %q cannot be switched off", hook)
		}
		options = append(options, "-c", "hook."+hook+".enabled=false")
	}
	// Installers put lfs in a system file whose place only git knows.
	for _, filter := range append(config.subsections("filter"), "lfs") {
		if strings.Contains(filter, "=") {
			return nil, fmt.Errorf("the filter %q cannot be switched off", filter)
		}
		for _, off := range [...]string{".clean=", ".smudge=", ".process=", ".required=false"} {
			options = append(options, "-c", "filter."+filter+off)
		}
	}
	return options, nil
}

func safeEnvironment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasPrefix(name, "GIT_") && name != "GIT_CONFIG_GLOBAL" && name != "GIT_CONFIG_SYSTEM"
	})
	return append(inherited, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1",
		// A partial clone fetches what it lacks. Older gits know only the second switch.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}

type boundedBuffer struct{ text strings.Builder }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		return 0, errors.New("too much output")
	}
	return b.text.Write(p)
}
