package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/hosts"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook HOST",
		Short: "Answer one event from an agent",
		Long: `Reads one event from standard input and writes the host's reply, and nothing else,
to standard output. Agents run this; "stile install" sets that up.`,
		Example: "  stile hook claude < event.json",
		Args:    cobra.ExactArgs(1),
	}
	talk := cmd.Flags().Bool("talk", false, "exchange lines with pi's extension before the reply")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		h, err := hosts.Named(args[0])
		if err != nil {
			return usageError{err}
		}
		if !*talk {
			return respond(h.Serve)
		}
		if h.Talk != nil {
			return respond(h.Talk)
		}
		return usageError{errors.New("--talk is only for pi")}
	}
	return cmd
}

// respond serves one event on the standard streams.
func respond(serve func(ctx context.Context, in io.Reader, out io.Writer) error) exitStatus {
	// One stray line before a denial would make the host ignore it.
	replies := os.Stdout
	os.Stdout = os.Stderr

	if err := serve(context.Background(), os.Stdin, replies); err != nil {
		warn(err.Error())
		return exitUsage // the one status on which hosts block the call
	}
	return 0
}
