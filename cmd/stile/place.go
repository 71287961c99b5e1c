package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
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

// config returns the configuration in force, and warns of each part that is not.
func (p place) config() config.Config {
	cfg := config.Load(p.sys, p.workspace())
	warn(append(cfg.Warnings, cfg.Broken)...)
	return cfg
}

// session returns the one that cmd's --session names, or else one that would begin here.
func (p place) session(cmd *cobra.Command) (*session.Session, error) {
	if flag := cmd.Flag("session"); flag.Changed { // an empty id must not fall back to the whole workspace
		return session.Find(p.sys, flag.Value.String())
	}
	return session.Peek(p.sys, "", p.dir)
}

// onMachine makes cmd run for the user of this machine.
func onMachine(cmd *cobra.Command, run func(sys paths.System, args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		sys, err := paths.Current()
		if err != nil {
			return err
		}
		return run(sys, args)
	}
	return cmd
}

// inPlace gives cmd the --cwd flag, and makes it run there.
func inPlace(cmd *cobra.Command, run func(p place, args []string) error) *cobra.Command {
	cwd := cmd.Flags().String("cwd", "", "act as if started in `DIR`")
	return onMachine(cmd, func(sys paths.System, args []string) error {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		dir := sys.Abs(here, sys.Expand(*cwd))
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return usageError{fmt.Errorf("--cwd: %s is not a folder", dir)}
		}
		return run(place{sys, dir}, args)
	})
}
