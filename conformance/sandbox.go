package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// sandboxed returns a command that has no network, no rights and no variables, and sees only the system and
// the programs on PATH. It can change nothing but an empty /tmp, and what bubblewrap's further options give it.
func sandboxed(ctx context.Context, options []string, words ...string) *exec.Cmd {
	args := strings.Fields("--unshare-all --cap-drop ALL --die-with-parent --new-session --dev /dev --proc /proc --tmpfs /tmp --chdir /tmp")
	visible := []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// The folder above holds a program's libraries and manual.
		if prefix := filepath.Dir(dir); filepath.IsAbs(dir) && !slices.Contains([]string{"/", "/tmp", os.Getenv("HOME")}, prefix) {
			visible = append(visible, prefix)
		}
	}
	for _, dir := range visible {
		args = append(args, "--ro-bind-try", dir, dir)
	}
	cmd := exec.CommandContext(ctx, "bwrap", slices.Concat(args, options, []string{"--"}, words)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=/tmp", "LC_ALL=C", "COLUMNS=400", "MANWIDTH=400", "NO_COLOR=1", "PAGER=cat"}
	return cmd
}
