package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/ui/server"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Make, list and revoke tokens", Example: "  stile-server token list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }, // or a misspelt revoke would pass
	}
	cmd.AddCommand(createCommand(), listCommand(), asAdmin(&cobra.Command{
		Use: "revoke NAME", Short: "End a token, on every replica at once", Example: "  stile-server token revoke dana", Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, admin server.Admin, args []string) error {
		if err := admin.Store.Revoke(ctx, admin.Name, args[0]); err != nil {
			return err
		}
		fmt.Printf("Revoked %s.\n", args[0])
		return nil
	}))
	return cmd
}

func createCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "create NAME --role ROLE",
		Short:   "Make a token and print it, this once",
		Example: "  stile-server token create ci-runner --role agent",
		Args:    cobra.ExactArgs(1),
	}
	role := cmd.Flags().String("role", "", "the token's `ROLE`: agent, approver, auditor or admin")
	return asAdmin(cmd, func(ctx context.Context, admin server.Admin, args []string) error {
		if *role == "" {
			return errors.New("give --role: agent, approver, auditor or admin")
		}
		secret, err := admin.Issue(ctx, args[0], *role)
		if err == nil {
			fmt.Println(secret)
		}
		return err
	})
}

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens", Example: "  stile-server token list --json", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return asAdmin(cmd, func(ctx context.Context, admin server.Admin, _ []string) error {
		tokens, err := admin.Store.Tokens(ctx)
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(os.Stdout).Encode(tokens)
		}
		day := func(at int64) string { return time.UnixMilli(at).Format(time.DateOnly) }
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, token := range tokens {
			state := "made " + day(token.CreatedAt)
			if token.RevokedAt != nil {
				state = "revoked " + day(*token.RevokedAt)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", token.Name, token.Role, state)
		}
		return table.Flush()
	})
}
