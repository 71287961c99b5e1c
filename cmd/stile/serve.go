package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/serving"
	"github.com/stile/stile/internal/ui/server"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the inbox as a web page and an API",
		Long: `Serves a page where you answer the requests of all your agents and read the
audit, and the HTTP API behind it. Both need the token that ` + "`stile token`" + ` prints.
While it runs, a call that goes to the queue waits for your answer.`,
		Example: "  stile serve\n  stile serve --listen 127.0.0.1:9000",
	}
	address := listenFlag(cmd, "listen on `ADDR`, a host and a port")
	hosts := cmd.Flags().StringArray("allow-host", nil, "also answer to the host `NAME`, as behind a proxy")
	return withStore(cmd, func(ctx context.Context, r records, _ []string) error {
		name, _, err := splitAddress(*address)
		if err != nil {
			return err
		}
		setup, err := serverConfig(r, append(*hosts, name))
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		listener, err := net.Listen("tcp", *address)
		if errors.Is(err, syscall.EADDRINUSE) {
			return fmt.Errorf("%s is in use: stile may be serving already, or choose another address with --listen", *address)
		} else if err != nil {
			return err
		}
		if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
			warn("other machines can reach this address, and plain HTTP shows them the token: put TLS or a tunnel in front")
		}
		forget, err := serving.Record(r.sys, listener.Addr().String())
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		defer forget()
		// Never the token itself: an agent could be the one who reads this.
		say("Serving at http://%s", listener.Addr())
		say("Run `stile token` for the token to sign in with, or `stile token --url` for a link.")
		return server.Serve(ctx, listener, setup)
	})
}

func serverConfig(r records, names []string) (server.Config, error) {
	token := server.UserToken{State: r.sys.State}
	if _, err := token.Get(); err != nil {
		return server.Config{}, err
	}
	return server.Config{
		Store:     r.Store,
		Fold:      r.fold,
		Guard:     backend.Guard(r.sys),
		Undo:      undo.At(r.sys, config.Load(r.sys, effect.Workspace{}).Undo),
		Translate: claude.Host.Call,
		Identify:  token.Identify,
		Hosts:     names,
		Log:       slog.New(slog.NewTextHandler(os.Stderr, nil)),
	}, nil
}

func listenFlag(cmd *cobra.Command, usage string) *string {
	return cmd.Flags().String("listen", serving.DefaultAddress, usage)
}

func splitAddress(address string) (name, port string, err error) {
	name, port, err = net.SplitHostPort(address)
	if err != nil {
		err = usageError{fmt.Errorf("--listen takes a host and a port, such as 127.0.0.1:7845, not %q", address)}
	}
	return name, port, err
}
