package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/ui/inbox"
)

func inboxCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Wait for requests and answer each with one key",
		Long: `Shows each request of all your agents as it arrives, oldest first. While it runs,
a call that goes to the queue waits for your answer.

  y  approve once            g  approve, and make the request's grants
  n  deny                    a  always: remember the answer
  r  deny with a reason      p  answer path by path
  m  approve with a message  s  skip for now        q  quit`,
		Example: "  stile inbox",
	}
	return withQueue(cmd, func(ctx context.Context, r records, _ []string) error {
		keyboard, err := inbox.NewTerminal(os.Stdin)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return (&inbox.Inbox{Store: r.Store, Screen: r.screen(), Keyboard: keyboard}).Run(ctx)
	})
}

func (r records) screen() inbox.Screen {
	return inbox.Screen{Out: os.Stdout, System: r.sys, Coloured: coloured()}
}
