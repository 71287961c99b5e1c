package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
)

func syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Fetch the team's policy and send it the audit, now",
		Long: `Both happen by themselves while an agent works. Run this as the last step of a
container or a CI job, whose disk is about to go.`,
		Example: "  stile sync",
	}
	background := cmd.Flags().Bool("background", false, "go on until there has been nothing to send for a while")
	cmd.Flags().Lookup("background").Hidden = true
	return onMachine(cmd, func(sys paths.System, _ []string) error {
		if *background {
			return team.KeepSyncing(cmd.Context(), sys)
		}
		client, err := team.Open(sys)
		if err == nil {
			err = client.Sync(cmd.Context())
		}
		if err == nil {
			say("The policy is current, and %s has the audit.", client.URL)
		}
		return err
	})
}
