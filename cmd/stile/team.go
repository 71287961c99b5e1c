package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stile/stile/internal/sys/pair"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/team"
)

func connectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "connect URL",
		Short: "Enrol this machine with your team's server",
		Long: `From now on the team's policy holds here, questions go to the team's inbox, and the
audit is sent there in the background. Decisions stay on this machine. It needs an
agent's token, from STILE_TOKEN or standard input.`,
		Example: "  stile connect https://stile.example.com\n  stile connect https://stile.internal --ca ca.pem < token.txt",
	}
	authority := cmd.Flags().String("ca", "", "trust only the authority whose certificate is in `FILE`")
	allowHTTP := cmd.Flags().Bool("allow-http", false, "allow plain HTTP to another machine")
	return onMachine(cmd, func(sys paths.System, args []string) error {
		address, err := team.Address(args[0], *allowHTTP)
		if err != nil {
			return usageError{err}
		}
		connection := team.Connection{URL: address}
		if *authority != "" {
			certificate, err := textfile.Read(*authority)
			if err != nil {
				return fmt.Errorf("%s cannot be read: %w", *authority, err)
			}
			connection.Authority = string(certificate)
		}
		permanent, err := pair.Permanent(sys)
		if err != nil {
			return err
		}
		connection.Program = permanent.Binary
		connection.Token, err = readToken()
		if err != nil {
			return err
		}
		client, err := team.Connect(cmd.Context(), sys, connection, func(before *team.Client) { sendRest(cmd.Context(), before) })
		if err != nil {
			return err
		}
		say("Connected to %s as %s. The team's policy is in force, and calls from now on go into its audit.", client.URL, client.Name)
		if err := client.Sync(cmd.Context()); err != nil { // what an old token could not send
			warn(err.Error())
		}
		return movePrograms(cmd.Context(), sys, permanent)
	})
}

// readToken takes no flag, since any user can read a process's arguments.
func readToken() (string, error) {
	typed, err := []byte(os.Getenv("STILE_TOKEN")), error(nil)
	switch input := int(os.Stdin.Fd()); {
	case len(typed) > 0:
	case term.IsTerminal(input):
		fmt.Fprint(os.Stderr, "The agent's token: ")
		typed, err = term.ReadPassword(input)
		fmt.Fprintln(os.Stderr)
	default:
		typed, err = io.ReadAll(io.LimitReader(os.Stdin, 4096))
	}
	text, undecoded := textfile.Decode(typed)
	words := strings.Fields(string(text))
	if err := cmp.Or(err, undecoded); err != nil {
		return "", err
	}
	if len(words) != 1 {
		return "", errors.New("give one token, in STILE_TOKEN or on standard input")
	}
	return words[0], nil
}

// sendRest gives a server the end of the audit, before the machine leaves it.
func sendRest(ctx context.Context, client *team.Client) {
	if unsent, err := client.Backlog(); err == nil && unsent == 0 {
		return
	}
	if err := client.Sync(ctx); err != nil {
		warn("the end of the audit stays on this machine: " + err.Error())
	}
}

func disconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "disconnect",
		Short:   "Leave your team's server and its policy",
		Long:    "Sends what is left of the audit, and drops the token and the team's policy.",
		Example: "  stile disconnect",
	}
	return onMachine(cmd, func(sys paths.System, _ []string) error {
		if client, err := team.Open(sys); err == nil {
			sendRest(cmd.Context(), client)
		}
		if err := team.Disconnect(sys); err != nil {
			return err
		}
		say("Disconnected. The token works until an admin revokes it.")
		return nil
	})
}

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
