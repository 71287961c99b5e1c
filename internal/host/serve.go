package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/stile/stile/internal/sys/textfile"
)

// A hook that its host times out may let the call run, so each of these ends before the next.
const (
	readTimeout = 15 * time.Second
	// maxWait is how long a call waits for a person before it is refused with its request's id.
	maxWait = 9*time.Minute + 30*time.Second
	// Deadline is how long a hook may take in all.
	Deadline = maxWait + 20*time.Second
	// Timeout is how long a host is told to wait for its hook.
	Timeout = 10 * time.Minute
)

// MaxEvent is the size of the largest event, which takes a hook about 210 MB of memory.
const MaxEvent = 32 << 20

// Serve reads one event and writes at most one reply. Hosts carry on when a hook
// fails, so a bad event, a panic and the end of ctx each become a refusal.
func Serve(ctx context.Context, h Host, in io.Reader, out io.Writer) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	unread := time.AfterFunc(readTimeout, giveUp)
	var seen atomic.Pointer[[]byte]
	seen.Store(new([]byte))
	replies := make(chan []byte, 1)
	go func() {
		event, err := readEvent(in)
		unread.Stop()
		seen.Store(&event)
		if err != nil {
			replies <- h.Refuse(event, err)
			return
		}
		waiting, stop := context.WithTimeout(ctx, maxWait)
		defer stop()
		replies <- answerOrRefuse(waiting, h, event)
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

func answerOrRefuse(ctx context.Context, h Host, event []byte) (reply []byte) {
	defer func() {
		if fault := recover(); fault != nil {
			reply = h.Refuse(event, fmt.Errorf("internal error: %v", fault))
		}
	}()
	reply, err := h.Answer(ctx, event)
	if err != nil {
		return h.Refuse(event, err)
	}
	return reply
}
