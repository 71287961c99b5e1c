package main

import (
	"context"
	"os"
	"slices"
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
		Args:    cobra.MaximumNArgs(1),
	}
	dryRun := dryRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sys, chosen, err := chosenHosts(args)
		if err != nil {
			return err
		}
		if err := install(cmd.Context(), sys, chosen, *dryRun); err != nil {
			return err
		}
		dir, err := os.Getwd()
		if err != nil {
			dir = sys.Home // the user's own rules can still be offered
		}
		return offerImport(place{sys, sys.Abs("/", dir)}, !*dryRun)
	}
	return cmd
}

func install(ctx context.Context, sys paths.System, chosen []*host.Host, dryRun bool) error {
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

// chosenHosts returns the host that args name, or else those that are present.
func chosenHosts(args []string) (paths.System, []*host.Host, error) {
	sys, err := paths.Current()
	if err != nil || len(args) == 0 {
		return sys, slices.DeleteFunc(hosts.All(), func(h *host.Host) bool { return !h.Present(sys) }), err
	}
	h, err := hosts.Named(args[0])
	if err != nil {
		return sys, nil, usageError{err}
	}
	return sys, []*host.Host{h}, nil
}

func apply(sys paths.System, h *host.Host, setup host.Setup, dryRun bool, unchanged, changed string) error {
	for _, edit := range setup.Edits {
		if err := applyEdit(sys, h, edit, dryRun, unchanged, changed); err != nil {
			return err
		}
	}
	if setup.Advice != "" {
		say("%s: %s", h.Title, setup.Advice)
	}
	return nil
}

func applyEdit(sys paths.System, h *host.Host, edit host.Edit, dryRun bool, unchanged, changed string) error {
	file := sys.Abbreviate(edit.Path)
	switch {
	case !edit.Changes():
		say("%s: %s %s.", h.Title, unchanged, file)
	case dryRun && edit.After == "":
		say("%s: %s would be removed.", h.Title, file)
	case dryRun:
		say("%s: %s would become:", h.Title, file)
		for line := range strings.Lines(edit.After) {
			say("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	default:
		if err := edit.Apply(sys); err != nil {
			return err
		}
		say("%s: %s %s.", h.Title, changed, file)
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
		Args:    cobra.MaximumNArgs(1),
	}
	dryRun := dryRunFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		sys, chosen, err := chosenHosts(args)
		if err != nil {
			return err
		}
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
	}
	return cmd
}
