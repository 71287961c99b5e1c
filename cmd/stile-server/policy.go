package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/ui/server"
)

func policyCommand() *cobra.Command {
	cmd := asAdmin(&cobra.Command{
		Use: "policy", Short: "Print the team's policy, or set it", Example: "  stile-server policy > policy.toml", Args: cobra.NoArgs,
	}, func(ctx context.Context, admin server.Admin, _ []string) error {
		policy, err := admin.Store.Policy(ctx)
		fmt.Print(policy.Text)
		return err
	})
	cmd.AddCommand(asAdmin(&cobra.Command{
		Use: "set FILE", Short: "Check a policy and put it in force", Example: "  stile-server policy set policy.toml", Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, admin server.Admin, args []string) error {
		content, err := os.ReadFile(args[0])
		if err != nil {
			return err
		}
		policy, err := admin.SetPolicy(ctx, content)
		if err == nil {
			fmt.Printf("Version %d is in force. A machine at work has it within a minute.\n", policy.Version)
		}
		return err
	}))
	return cmd
}
