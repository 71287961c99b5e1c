package main

import "github.com/spf13/cobra"

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall [HOST]",
		Short: "Take stile out of your agents' settings",
		Long: `Removes stile's hooks from the settings of HOST, or of each agent on this machine.
An agent that is running stays guarded until it restarts. The binary, the
configuration and the journal stay.`,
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
