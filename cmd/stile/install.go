package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/sys/paths"
)

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install [HOST]",
		Short: "Make your agents run stile before each call",
		Long: `Adds stile's hooks to the settings of HOST, or of each agent on this machine,
and keeps everything else in them. Running it again changes nothing. Under
"go run", or from temp, stile is first put in ~/.local/bin. The hooks name the
small stile-hook beside it, which is built if it is missing and Go is here.
If you have rules in another permission tool, it offers "stile import".

HOST is one of ` + hosts.Names() + ".",
		Example: "  stile install\n  stile install claude --dry-run",
	}
	dryRun := dryRunFlag(cmd)
	return onHosts(cmd, func(sys paths.System, chosen []*host.Host) error {
		dir, _ := os.Getwd() // without it, the user's own settings can still be read
		p := place{sys, sys.Abs(sys.Home, dir)}
		if err := install(cmd.Context(), p, chosen, *dryRun); err != nil {
			return err
		}
		return offerImport(p, !*dryRun)
	})
}

func install(ctx context.Context, p place, chosen []*host.Host, dryRun bool) error {
	sys := p.sys
	for _, h := range chosen { // first, so that settings which cannot be parsed stop everything
		if _, err := h.Install(sys, sys.Binary); err != nil {
			return err
		}
	}
	program, err := keepPrograms(ctx, sys, dryRun)
	if err != nil {
		return err
	}
	for _, h := range chosen {
		setup, err := h.Install(sys, program)
		if err == nil {
			err = apply(sys, h, setup, dryRun, "stile is already installed in", "installed stile in")
		}
		if err != nil {
			return err
		}
		if off := h.Enabled(sys, p.dir); off != nil && !dryRun && setup.Advice == "" { // advice names a step that is still to come
			warn(h.Title + " is NOT guarded here: " + strings.ReplaceAll(off.Error(), "\n", "; "))
		}
	}
	if len(chosen) == 0 {
		say("No agent was found, so nothing is guarded yet. `stile install HOST` sets one up ahead of time: %s.", hosts.Names())
	} else if !dryRun {
		say("Restart any agent that is running. `stile doctor` checks that all is well.")
	}
	return nil
}

func dryRunFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("dry-run", false, "show the settings as they would be, and change nothing")
}

// onHosts makes cmd run on the host that its argument names, or else on those that are present.
func onHosts(cmd *cobra.Command, run func(sys paths.System, chosen []*host.Host) error) *cobra.Command {
	return onMachine(cmd, func(sys paths.System, args []string) error {
		if len(args) == 0 {
			return run(sys, hosts.Present(sys))
		}
		h, err := hosts.Named(args[0])
		if err != nil {
			return usageError{err}
		}
		return run(sys, []*host.Host{h})
	})
}

// apply makes or shows a host's edits, and reports them with the words for settings that stay or change.
func apply(sys paths.System, h *host.Host, setup host.Setup, dryRun bool, unchanged, changed string) error {
	switch {
	case !setup.Changes():
		say("%s: %s %s.", h.Title, unchanged, setup.Place(sys))
	case dryRun:
		for _, edit := range setup.Edits {
			if edit.Changes() && edit.After == "" {
				say("%s: %s would be removed.", h.Title, sys.Abbreviate(edit.Path))
			} else if edit.Changes() {
				say("%s: %s would become:", h.Title, sys.Abbreviate(edit.Path))
				sayLines("", edit.After)
			}
		}
	default:
		if err := setup.Apply(sys); err != nil {
			return err
		}
		say("%s: %s %s.", h.Title, changed, setup.Place(sys))
	}
	if setup.Advice != "" {
		say("%s: %s", h.Title, setup.Advice)
	}
	return nil
}

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall [HOST]",
		Short: "Take stile out of your agents' settings",
		Long: `Removes stile's hooks from the settings of HOST, or of each agent on this machine.
An agent that is running stays guarded until it restarts. The programs, the
configuration, the audit and the undo points stay.`,
		Example: "  stile uninstall claude",
	}
	dryRun := dryRunFlag(cmd)
	return onHosts(cmd, func(sys paths.System, chosen []*host.Host) error {
		if len(chosen) == 0 {
			say("No agent was found.")
		}
		for _, h := range chosen {
			setup, err := h.Uninstall(sys)
			if err != nil {
				return err
			}
			if err := apply(sys, h, setup, *dryRun, "stile is not installed in", "removed stile from"); err != nil {
				return err
			}
		}
		return nil
	})
}
