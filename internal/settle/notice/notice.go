// Package notice reaches a user who is not watching the agent: on the desktop,
// and through a webhook.
package notice

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/secret"
)

const (
	timeout = 10 * time.Second
	maxLine = 400 // bytes; ntfy turns a message of over 4 KB into an attachment
)

// Notice is a short message. Its text may come from an agent.
type Notice struct {
	Title string
	Lines []string
	// Urgent marks one that a call is waiting on.
	Urgent bool
}

// Wanted reports whether the user has chosen any way to get notices.
func Wanted(ask config.Ask) bool { return ask.Desktop || ask.Webhook != "" }

// Send redacts the notice and raises it in each of the chosen ways at once. It
// reports whether any worked, and why the others did not.
func (n Notice) Send(ctx context.Context, ask config.Ask) (delivered bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	m := n.message()
	outcomes, ways := make(chan error, 2), 0
	raise := func(name string, send func() error) {
		ways++
		go func() {
			err := send()
			if err != nil {
				err = fmt.Errorf("the %s failed: %w", name, err)
			}
			outcomes <- err
		}()
	}
	if ask.Desktop {
		raise("desktop notice", func() error { return m.show(ctx) })
	}
	if ask.Webhook != "" {
		raise("webhook", func() error { return m.post(ctx, ask.Webhook, ask.WebhookFormat) })
	}
	for range ways {
		failure := <-outcomes
		delivered, err = delivered || failure == nil, errors.Join(err, failure)
	}
	return delivered, err
}

// A message is a notice with no secret and no control character but its own line breaks.
type message struct {
	title, body string
	urgent      bool
}

func (n Notice) message() message {
	lines := make([]string, len(n.Lines))
	for i, line := range n.Lines {
		lines[i] = clean(line)
	}
	return message{clean(n.Title), strings.Join(lines, "\n"), n.Urgent}
}

func clean(text string) string { return display.Clip(display.Line(secret.Redact(text)), maxLine) }

// escapeMarkup is for Slack and for Linux desktops, which both read tags in a message.
func escapeMarkup(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
