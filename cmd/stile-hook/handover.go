package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/version"
)

// A handover is a guard's backend that has stile start the event over. It replaces this
// process, so that the host's signals still reach the hook. Its methods return only if that fails.
type handover struct {
	sys  paths.System
	args []string
	// event is what has been read from standard input, or nil if that is untouched.
	event *bytes.Buffer
}

func (h *handover) exec() error {
	err := h.rewind()
	if err == nil {
		err = syscall.Exec(h.sys.Binary, slices.Concat([]string{h.sys.Binary, "hook"}, h.args, []string{"--from", version.String()}), os.Environ())
	}
	return fmt.Errorf("%s cannot be started: %w", h.sys.Binary, err)
}

// rewind puts the event back on standard input. Its file lies where no confined code can reach it.
func (h *handover) rewind() error {
	if h.event == nil {
		return nil
	}
	file, err := os.CreateTemp(h.sys.State, "event")
	if err != nil {
		return err
	}
	defer file.Close()                             //nolint:errcheck // standard input keeps it open
	if err := os.Remove(file.Name()); err != nil { // first, since an event may hold a secret
		return err
	}
	_, err = file.WriteAt(h.event.Bytes(), 0)
	return errors.Join(err, replaceStdin(file))
}

func (h *handover) Settle(context.Context, check.Report, effect.Caller, *session.Session, func([]string) check.Report) (effect.Decision, error) {
	return effect.Decision{}, h.exec()
}

// Notify is never reached, since only stile settles a call that wants a notice.
func (h *handover) Notify(context.Context, check.Report, effect.Caller, effect.Decision, string) error {
	return errors.ErrUnsupported
}

func (h *handover) Remember(paths.System, string, string, []effect.Grant) error { return h.exec() }
func (h *handover) Forget(context.Context, paths.System, string) error          { return h.exec() }
func (h *handover) Prune(context.Context, paths.System) error                   { return h.exec() }
