package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A hook that its host times out may let the call run, so each of these ends before the next.
const (
	readTimeout = 15 * time.Second
	// maxWait is how long a call waits for a person before it is refused with its request's id.
	maxWait = 9*time.Minute + 30*time.Second
	// deadline is how long a hook may take in all.
	deadline = maxWait + 20*time.Second
	// Timeout is how long a host is told to wait for its hook.
	Timeout = 10 * time.Minute
)

// MaxEvent is the size of the largest event, which takes a hook about 210 MB of memory.
const MaxEvent = 32 << 20

// Serve reads one event and writes at most one reply. Hosts carry on when a hook
// fails, so a bad event, a panic and the end of ctx each become a refusal.
func (h *Host) Serve(ctx context.Context, backend guard.Backend, in io.Reader, out io.Writer) error {
	ctx, giveUp := context.WithTimeout(ctx, deadline)
	defer giveUp()
	readTimer := time.AfterFunc(readTimeout, giveUp)
	var seen atomic.Pointer[[]byte]
	seen.Store(new([]byte))
	replies := make(chan []byte, 1)
	go func() {
		event, err := readEvent(in)
		readTimer.Stop()
		seen.Store(&event)
		if err != nil {
			replies <- h.Refuse(event, err)
			return
		}
		waiting, stop := context.WithTimeout(ctx, maxWait)
		defer stop()
		replies <- h.Respond(waiting, backend, event)
	}()

	var reply []byte
	select {
	case reply = <-replies:
	case <-ctx.Done():
		reply = h.Refuse(*seen.Load(), errors.New("it took too long"))
	}
	if reply == nil {
		return nil
	}
	_, err := out.Write(append(reply, '\n'))
	return err
}

// Decline reads one event and refuses it.
func (h *Host) Decline(in io.Reader, out io.Writer, cause error) error {
	event, _ := readEvent(in) // the cause comes first
	_, err := out.Write(append(h.Refuse(event, cause), '\n'))
	return err
}

// TakeStdout returns standard output, for replies alone. One stray line before a denial would make the host ignore it.
func TakeStdout() io.Writer {
	replies := os.Stdout
	os.Stdout = os.Stderr
	return replies
}

func readEvent(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxEvent+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxEvent {
		return nil, errors.New("the event is larger than the limit of 32 MB")
	}
	event, err := textfile.Decode(data)
	if err == nil && !json.Valid(event) { // which, unlike gjson's, stops at a depth
		return nil, errors.New("the event is not valid JSON, or is nested too deeply")
	}
	return event, err
}

// Respond returns the reply to a valid JSON event, or nil for no opinion. An error or a panic becomes a refusal.
func (h *Host) Respond(ctx context.Context, backend guard.Backend, event []byte) (reply []byte) {
	defer func() {
		if fault := recover(); fault != nil {
			reply = h.Refuse(event, fmt.Errorf("internal error: %v", fault))
		}
	}()
	sys, err := paths.Current()
	if err != nil {
		return h.Refuse(event, err)
	}
	e := h.Read(event)
	e.Guard = guard.Guard{System: sys, Binary: sys.Binary, Backend: backend}
	if h.Answer != nil {
		reply, err = h.Answer(ctx, e)
	} else {
		reply, err = e.Answer(ctx)
	}
	if err != nil {
		return h.Refuse(event, err)
	}
	return reply
}

// Refuse returns the reply to an event, however malformed, that could not be answered.
func (h *Host) Refuse(event []byte, cause error) []byte {
	e := h.Read(event)
	return e.Host.Encode(e, e.refuse(cause))
}
