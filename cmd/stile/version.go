package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  stile version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { say("stile version %s", version()) },
	}
}

// version is the tag or commit that Go stamped into the binary.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
