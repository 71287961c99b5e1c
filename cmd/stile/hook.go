package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/hosts"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer one event from an agent",
		Long: `Reads one event from standard input and writes the host's reply, and nothing else,
to standard output. Agents run this; "stile install" sets that up.`,
		Example: "  stile hook claude < event.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			h, err := hosts.Named(args[0])
			if err != nil {
				return usageError{err}
			}
			return serveHook(h)
		},
	}
}

func serveHook(h host.Host) exitStatus {
	// One stray line before a denial would make the host ignore it.
	replies := os.Stdout
	os.Stdout = os.Stderr

	ctx, cancel := context.WithTimeout(context.Background(), host.Deadline)
	defer cancel()
	if err := host.Serve(ctx, h, os.Stdin, replies); err != nil {
		warn(err.Error())
		return exitUsage // the one status on which hosts block the call
	}
	return 0
}
