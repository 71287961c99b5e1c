package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
)

// A place is the machine and the directory that a command is about.
type place struct {
	sys paths.System
	dir string
}

func (p place) workspace() effect.Workspace { return session.Discover(p.sys, p.dir) }

// inPlace gives cmd the --cwd flag, and makes it run there.
func inPlace(cmd *cobra.Command, run func(p place, args []string) error) *cobra.Command {
	cwd := cmd.Flags().String("cwd", "", "act as if started in `DIR`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		sys, err := paths.Current()
		if err != nil {
			return err
		}
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		dir := sys.Abs(here, sys.Expand(*cwd))
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return usageError{fmt.Errorf("--cwd: %s is not a folder", dir)}
		}
		return run(place{sys, dir}, args)
	}
	return cmd
}
