// Command stile-server gives a team one inbox, one audit and one policy, on PostgreSQL.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/state/store/postgres"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/version"
	"github.com/stile/stile/internal/ui/server"
)

func main() {
	root := serveCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = version.String(), true, true
	root.PersistentFlags().String("database", "", "PostgreSQL's `URL`, by default from STILE_DATABASE")
	root.AddCommand(tokenCommand(), policyCommand())
	if err := root.Execute(); err != nil {
		// The driver gives each attempt to connect a line of its own.
		fmt.Fprintln(os.Stderr, "stile-server:", display.Line(strings.ReplaceAll(err.Error(), "\n\t", " ")))
		os.Exit(1)
	}
}

func databaseOf(cmd *cobra.Command) (string, error) {
	address := cmp.Or(cmd.Flag("database").Value.String(), os.Getenv("STILE_DATABASE"))
	if address == "" {
		return "", errors.New("no database is named: give --database postgres://USER@HOST/NAME, or set STILE_DATABASE")
	}
	return address, nil
}

// asAdmin makes cmd work on the database itself, which needs no token and no running server.
func asAdmin(cmd *cobra.Command, run func(ctx context.Context, admin server.Admin, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		address, err := databaseOf(cmd)
		if err != nil {
			return err
		}
		st, err := postgres.Open(cmd.Context(), address)
		if err != nil {
			return err
		}
		return cmp.Or(run(cmd.Context(), server.Admin{Store: st, Name: "(command line)"}, args), st.Close())
	}
	return cmd
}
