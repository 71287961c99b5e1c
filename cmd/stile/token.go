package main

import (
	"net"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/serving"
	"github.com/stile/stile/internal/ui/server"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print the token for the page and the API",
		Long: `Prints the token that ` + "`stile serve`" + ` asks for, and makes it on first use. Whoever
holds it can approve any request, so never give it to an agent.`,
		Example: "  stile token\n  stile token --url\n  stile token --rotate",
	}
	rotate := cmd.Flags().Bool("rotate", false, "replace the token, which signs everybody out")
	asLink := cmd.Flags().Bool("url", false, "print a link that signs in to the page")
	address := listenFlag(cmd, "with --url, the `ADDR` that the server listens on, if none is running")
	return onMachine(cmd, func(sys paths.System, _ []string) error {
		if running := serving.Addresses(sys); !cmd.Flags().Changed("listen") {
			*address = running[len(running)-1] // the default comes first
		}
		name, port, err := splitAddress(*address)
		if err != nil {
			return err
		}
		if name == "" || net.ParseIP(name).IsUnspecified() {
			name = "localhost"
		}
		kept := server.UserToken{State: sys.State}
		if *rotate {
			if err := kept.Rotate(); err != nil {
				return err
			}
		}
		token, err := kept.Get()
		if err != nil {
			return err
		}
		if *asLink { // a browser sends the fragment to nobody
			token = "http://" + net.JoinHostPort(name, port) + "/#token=" + token
		}
		say("%s", token)
		return nil
	})
}
