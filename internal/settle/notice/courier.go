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

// A parcel goes to its courier by a pipe, since any user can read a process's
// arguments and a webhook's address is its secret.
type parcel struct {
	Notice Notice
	Ask    config.Ask
}

// HandOver leaves the notice to a new process of the stile program, which
// outlives this one and calls [Deliver]. It does not wait for the outcome.
func (n Notice) HandOver(program string, ask config.Ask) error {
	data, err := json.Marshal(parcel{n, ask})
	if err != nil {
		return err
	}
	received, sent, err := os.Pipe()
	if err != nil {
		return err
	}
	courier := exec.Command(program, "notice", "--courier")
	courier.Stdin = received
	if err := errors.Join(courier.Start(), received.Close()); err != nil {
		return errors.Join(fmt.Errorf("the notice was not sent: %w", err), sent.Close())
	}
	_, err = sent.Write(data)
	return errors.Join(err, sent.Close(), courier.Process.Release())
}

// Deliver sends the notice that [Notice.HandOver] wrote to in.
func Deliver(ctx context.Context, in io.Reader) error {
	var p parcel
	if err := json.NewDecoder(in).Decode(&p); err != nil {
		return fmt.Errorf("no notice was handed over: %w", err)
	}
	_, err := p.Notice.Send(ctx, p.Ask)
	return err
}
