package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  stile version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { say("stile version %s", version.String()) },
	}
}
