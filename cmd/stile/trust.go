package main

import (
	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's .stile.toml loosen the policy",
		Long: `A project's .stile.toml can only tighten the policy until you trust it. Trust holds
for its present text: after any change it can again only tighten. "stile doctor"
shows beforehand what trust would let it do.`,
		Example: "  stile trust\n  stile trust --revoke",
		Args:    cobra.NoArgs,
	}
	revoke := cmd.Flags().Bool("revoke", false, "take the trust back")
	return inPlace(cmd, func(p place, _ []string) error {
		if *revoke {
			file, err := config.Distrust(p.sys, p.workspace())
			if err == nil {
				say("%s can only tighten the policy.", p.sys.Abbreviate(file))
			}
			return err
		}
		file, loosens, err := config.Trust(p.sys, p.workspace())
		if err != nil {
			return err
		}
		say("Trusted %s until it changes.", p.sys.Abbreviate(file))
		for _, change := range loosens {
			say("  It may now %s.", change)
		}
		return nil
	})
}
