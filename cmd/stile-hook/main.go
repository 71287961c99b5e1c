// Command stile-hook is `stile hook HOST` in a small program, which starts sooner.
// It answers the events that need no database, network or model, and hands the rest
// to the stile beside it.
//
//	stile-hook [HOST]
//
// Without HOST it answers as for Claude Code, whose settings are also run by programs that pass no arguments.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/host/codex"
	"github.com/stile/stile/internal/host/copilot"
	"github.com/stile/stile/internal/host/cursor"
	"github.com/stile/stile/internal/host/gemini"
	"github.com/stile/stile/internal/host/opencode"
	"github.com/stile/stile/internal/sys/pair"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/version"
)

// served leaves out pi, whose footer needs the database at each call.
func served() []*host.Host {
	return []*host.Host{claude.Host, codex.Host, copilot.Host, cursor.Host, gemini.Host, opencode.Host}
}

func main() {
	args := os.Args[1:]
	switch {
	case len(args) == 0:
		args = []string{claude.Host.Name}
	case args[0] == "--version":
		fmt.Println(version.String())
		return
	}
	if err := serve(args); err != nil {
		fmt.Fprintln(os.Stderr, "stile:", err)
		os.Exit(2) // the one status on which hosts block the call
	}
}

func serve(args []string) error {
	sys, err := paths.Current()
	if err != nil {
		return err
	}
	stile := &handover{sys: sys, args: args}
	i := slices.IndexFunc(served(), func(h *host.Host) bool { return h.Name == args[0] })
	if i < 0 || len(args) > 1 {
		return stile.exec()
	}
	h, replies := served()[i], host.TakeStdout()
	if !pair.Stamped(sys) {
		return h.Decline(os.Stdin, replies, stile.exec())
	}
	stile.event = new(bytes.Buffer)
	return h.Serve(context.Background(), stile, io.TeeReader(os.Stdin, stile.event), replies)
}
