package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Long: `Prints the tag that stile was built from, or else a version that ends in the
commit. "+dirty" means that the tree had uncommitted changes.`,
		Example: "  stile version",
		Run:     func(*cobra.Command, []string) { say("stile version %s", version.String()) },
	}
}
