package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/sys/pair"
	"github.com/stile/stile/internal/sys/paths"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer one event from an agent",
		Long: `Reads one event from standard input and writes the host's reply, and nothing else,
to standard output. Agents run this, or the faster "stile-hook HOST"; "stile install" sets that up.`,
		Example: "  stile hook claude < event.json",
	}
	talk := cmd.Flags().Bool("talk", false, "exchange lines with pi's extension before the reply")
	from := cmd.Flags().String("from", "", "the `version` of the stile-hook that hands the event over")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		h, err := hosts.Named(args[0])
		switch {
		case err != nil:
			return usageError{err}
		case *talk && h.Talk == nil:
			return usageError{errors.New("--talk is only for pi")}
		}
		return respond(h, *talk, *from)
	}
	return cmd
}

// respondAtOnce serves a well-formed hook command, so that no tool call waits for the tree of commands.
func respondAtOnce(args []string) (status exitStatus, ok bool) {
	if len(args) < 2 || args[0] != "hook" {
		return 0, false
	}
	switch h, err := hosts.Named(args[1]); {
	case err != nil:
	case len(args) == 2:
		return respond(h, false, ""), true
	case len(args) == 3 && args[2] == "--talk" && h.Talk != nil:
		return respond(h, true, ""), true
	case len(args) == 4 && args[2] == "--from":
		return respond(h, false, args[3]), true
	}
	return 0, false
}

// respond serves one event on the standard streams. A stile-hook that hands it over gives its version.
func respond(h *host.Host, talk bool, hookVersion string) exitStatus {
	ctx, replies := context.Background(), host.TakeStdout()
	var err error
	switch mismatch := confirmPair(hookVersion); {
	case mismatch != nil:
		err = h.Decline(os.Stdin, replies, mismatch)
	case talk:
		err = h.Talk(ctx, os.Stdin, replies)
	default:
		err = h.Serve(ctx, backend.Local{}, os.Stdin, replies)
	}
	if err != nil {
		warn(err.Error())
		return exitUsage // the one status on which hosts block the call
	}
	return 0
}

func confirmPair(hookVersion string) error {
	if hookVersion == "" {
		return nil
	}
	sys, err := paths.Current()
	if err != nil {
		return err
	}
	if err := pair.Confirm(sys, hookVersion); err != nil {
		return fmt.Errorf("%w: run `stile install`", err)
	}
	return nil
}
