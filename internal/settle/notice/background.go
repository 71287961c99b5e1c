package notice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/stile/stile/internal/config"
)

// A payload goes to the sending process by a pipe, since any user can read a process's
// arguments and a webhook's address is its secret.
type payload struct {
	Notice Notice
	Ask    config.Ask
}

// SendInBackground leaves the notice to a new process of the stile program, which
// outlives this one and calls [Deliver]. It does not wait for the outcome.
func (n Notice) SendInBackground(program string, ask config.Ask) error {
	data, err := json.Marshal(payload{n, ask})
	if err != nil {
		return err
	}
	received, sent, err := os.Pipe()
	if err != nil {
		return err
	}
	sender := exec.Command(program, "notice", "--courier")
	sender.Stdin = received
	if err := errors.Join(sender.Start(), received.Close()); err != nil {
		return errors.Join(fmt.Errorf("the notice was not sent: %w", err), sent.Close())
	}
	_, err = sent.Write(data)
	return errors.Join(err, sent.Close(), sender.Process.Release())
}

// Deliver sends the notice that [Notice.SendInBackground] wrote to in.
func Deliver(ctx context.Context, in io.Reader) error {
	var p payload
	if err := json.NewDecoder(in).Decode(&p); err != nil {
		return fmt.Errorf("no notice was handed over: %w", err)
	}
	_, err := p.Notice.Send(ctx, p.Ask)
	return err
}
