package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/mcp"
)

func trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's .stile.toml loosen the policy",
		Long: `A project's .stile.toml can only tighten the policy until you trust it. Trust holds
for its present text: after any change it can again only tighten. "stile doctor"
shows beforehand what trust would let it do.

Trust also lets "stile mcp scan" start the project's own MCP servers, until a file of the project changes.`,
		Example: "  stile trust\n  stile trust --revoke",
	}
	revoke := cmd.Flags().Bool("revoke", false, "take the trust back")
	return inPlace(cmd, func(p place, _ []string) error {
		ws := p.workspace()
		if *revoke {
			file, err := config.Distrust(p.sys, ws)
			if err = cmp.Or(err, mcp.Distrust(p.sys, ws.Root())); err == nil {
				say("%s can only tighten the policy.", p.sys.Abbreviate(file))
			}
			return err
		}
		return trust(p.sys, ws)
	})
}

func trust(sys paths.System, ws effect.Workspace) error {
	file, loosens, err := config.Trust(sys, ws)
	if err != nil && !errors.Is(err, config.ErrNoProjectFile) {
		return err
	}
	if err == nil {
		say("Trusted %s until it changes.", sys.Abbreviate(file))
	}
	for _, change := range loosens {
		say("  It may now %s.", change)
	}
	servers, serversErr := mcp.Trust(sys, ws.Root())
	if serversErr != nil || len(servers) == 0 {
		return cmp.Or(serversErr, err)
	}
	for _, s := range servers {
		say("Trusted the MCP server %s to be scanned: %s", s.Label(), s.Shown(sys))
	}
	return nil
}
