package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/state/store/postgres"
	"github.com/stile/stile/internal/sys/serving"
	"github.com/stile/stile/internal/ui/server"
	"github.com/stile/stile/internal/ui/server/metrics"
)

// sweep bounds how late an answer arrives when its notice is lost.
const sweep = 2 * time.Second

type options struct {
	listen, certificate, key, retention string
	rate                                int
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stile-server",
		Short: "One inbox, audit and policy for a team's agents",
		Long: `Serves the page and the API of "stile serve" for a whole team. PostgreSQL is its only
state, so any number of replicas can stand behind a load balancer. It makes and
upgrades its own tables, and logs JSON to standard error.`,
		Example: `  export STILE_DATABASE=postgres://stile@db.internal/stile
  stile-server token create dana --role approver
  stile-server --listen :443 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
	}
	var o options
	cmd.Flags().StringVar(&o.listen, "listen", serving.DefaultAddress, "listen on `ADDR`, a host and a port")
	cmd.Flags().StringVar(&o.certificate, "tls-cert", "", "serve TLS with the certificates in `FILE`")
	cmd.Flags().StringVar(&o.key, "tls-key", "", "and the key in `FILE`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.Flags().StringVar(&o.retention, "retention", "90d", "keep the audit and old requests for `SPAN`")
	cmd.Flags().IntVar(&o.rate, "rate", 200, "let one token make `N` requests a second of this replica")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		address, err := databaseOf(cmd)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return o.serve(ctx, address)
	}
	return cmd
}

func (o options) serve(ctx context.Context, database string) error {
	retention, err := config.ParseDuration(o.retention)
	if err != nil {
		return fmt.Errorf("--retention: %w", err)
	}
	if o.rate < 1 {
		return errors.New("--rate takes a number above 0")
	}
	st, err := postgres.Open(ctx, database)
	if err != nil {
		return err
	}
	listener, err := o.bind()
	if err != nil {
		return errors.Join(err, st.Close())
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	log.Info("serving", "address", listener.Addr().String(), "tls", o.certificate != "")
	defer log.Info("stopped")
	counted := metrics.New(st, log)
	return cmp.Or(server.Serve(ctx, listener, server.Config{
		Store: st, Translate: claude.Host.Call, Identify: server.TeamTokens(st), Log: log,
		Team: &server.Team{
			Listen: func(ctx context.Context, wake func()) error { return postgres.Listen(ctx, database, wake) },
			Sweep:  sweep, Rate: o.rate, Retention: retention, Observe: counted.Observe, Metrics: counted,
		},
	}), st.Close())
}

func (o options) bind() (net.Listener, error) {
	if o.certificate == "" {
		return net.Listen("tcp", o.listen)
	}
	pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
	if err != nil {
		return nil, fmt.Errorf("the certificate and its key cannot be loaded: %w", err)
	}
	return tls.Listen("tcp", o.listen, &tls.Config{Certificates: []tls.Certificate{pair}})
}
