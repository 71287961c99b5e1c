package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/tool/doctor"
	"github.com/stile/stile/internal/tool/mcp"
	"github.com/stile/stile/internal/tool/mcp/listing"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "List your agents' MCP servers, and what is known of their tools",
		Example: "  stile mcp\n  stile mcp scan",
	}
	asJSON := jsonFlag(cmd)
	cmd.AddCommand(mcpScanCommand())
	return inPlace(cmd, func(p place, _ []string) error {
		servers, unread := mcp.Configured(p.sys, p.workspace().Root())
		return printServers(doctor.Servers(p.sys, servers, nil, unread), *asJSON)
	})
}

func mcpScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [SERVER...]",
		Short: "Ask the servers which of their tools only read",
		Long: `Starts or reaches each MCP server in your agents' settings, and keeps what it says
of its tools. One that it calls read-only then runs with no question, unless its
arguments hold a hazard. A project's own servers are started only after "stile trust".

Tools that have changed since the last scan are reported, and ask until you accept them.`,
		Example: "  stile mcp scan\n  stile mcp scan --accept tracker",
	}
	accept := cmd.Flags().Bool("accept", false, "accept the tools that have changed")
	asJSON := jsonFlag(cmd)
	return inPlace(cmd, func(p place, names []string) error {
		servers, unread := mcp.Configured(p.sys, p.workspace().Root())
		for _, name := range names {
			if !slices.ContainsFunc(servers, func(s mcp.Server) bool { return s.Name == name }) {
				return usageError{fmt.Errorf("no agent has an MCP server named %q: `stile mcp` lists them", name)}
			}
		}
		servers = slices.DeleteFunc(servers, func(s mcp.Server) bool { return len(names) > 0 && !slices.Contains(names, s.Name) })
		failures := mcp.Scan(cmd.Context(), p.sys, servers, listing.Tools, *accept)
		return printServers(doctor.Servers(p.sys, servers, failures, unread), *asJSON)
	})
}

func printServers(findings []doctor.Finding, asJSON bool) error {
	if len(findings) == 0 && !asJSON {
		say("No agent has an MCP server in its settings.")
	}
	return printFindings(findings, asJSON)
}
