package model

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/paths"
)

// Key returns the judge's key: its variable's value, or else what its command
// prints. It is empty for a judge that names neither.
func Key(ctx context.Context, sys paths.System, judge config.Judge) (string, error) {
	key := strings.TrimSpace(os.Getenv(judge.KeyEnv))
	switch {
	case key != "":
	case judge.KeyCommand != "":
		printed, err := runKeyCommand(ctx, sys, judge.KeyCommand)
		if err != nil {
			return "", fmt.Errorf("api_key_command failed: %w", err)
		}
		first, _, _ := strings.Cut(strings.TrimSpace(printed), "\n")
		key = strings.TrimSpace(first)
		if key == "" {
			return "", errors.New("api_key_command printed nothing")
		}
	case judge.KeyEnv != "":
		return "", fmt.Errorf("the variable %s is not set", judge.KeyEnv)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the key holds a space or a character that no key has")
	}
	return key, nil
}

// runKeyCommand runs in home, so that no file of a project is taken for the
// program. What it says on standard error is dropped, since it may be the key.
func runKeyCommand(ctx context.Context, sys paths.System, command string) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if sys.OS == paths.Windows {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	var printed strings.Builder
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = paths.Native(sys.Home), &printed, time.Second
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) { // it left an agent running, as gpg does
		err = nil
	}
	return printed.String(), err
}
