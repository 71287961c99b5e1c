// Package inbox shows requests in a terminal and takes one-key answers to them.
package inbox

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
)

const pollEvery = 200 * time.Millisecond

// Keyboard is where answers come from. Its methods return once ctx ends.
type Keyboard interface {
	// Key waits for one key. For one that is pressed before notBefore, it returns [ErrTooSoon].
	Key(ctx context.Context, notBefore time.Time) (byte, error)
	// Line waits for a line of text.
	Line(ctx context.Context) (string, error)
}

// Inbox puts pending requests to a person, oldest first.
type Inbox struct {
	Store    *store.Store
	Screen   Screen
	Keyboard Keyboard

	skipped []string
	// notBefore is when keys count again.
	notBefore time.Time
	// typing keeps a request on the screen while a reason for it is being typed.
	typing atomic.Bool
	// approved is the last approval, until it is known to have had an effect or none.
	approved string
}

// ErrQuit is the error by which a person, or their [Keyboard], closes the inbox.
var ErrQuit = errors.New("the inbox was closed")

// ErrTooSoon is the error for a key that may have been meant for something else.
var ErrTooSoon = errors.New("the key came too soon")

// errMovedOn ends a wait for a key that the queue has overtaken.
var errMovedOn = errors.New("the queue has moved on")

// Run makes calls wait for an answer, and takes answers until the person quits or ctx ends.
func (in *Inbox) Run(ctx context.Context) error {
	leave, err := in.Store.Attend(ctx, "inbox "+rand.Text())
	if err != nil {
		return err
	}
	defer leave()
	for err == nil {
		err = in.next(ctx)
	}
	if errors.Is(err, ErrQuit) || ctx.Err() != nil {
		return nil
	}
	return err
}

func (in *Inbox) next(ctx context.Context) error {
	pending, err := in.Store.PendingIDs(ctx)
	if err != nil {
		return err
	}
	if err := in.followUp(ctx); err != nil {
		return err
	}
	in.skipped = slices.DeleteFunc(in.skipped, func(id string) bool { return !slices.Contains(pending, id) })
	unseen := in.unseen(pending)
	if len(unseen) == 0 {
		return in.idle(ctx)
	}
	r, err := in.Store.Request(ctx, unseen[len(unseen)-1])
	if err != nil {
		return err
	}
	in.Screen.rule(len(unseen) - 1)
	in.Screen.Show(r)
	return in.answer(ctx, r)
}

// followUp says so if the last approval came to nothing, before its call asks anew.
func (in *Inbox) followUp(ctx context.Context) error {
	if in.approved == "" {
		return nil
	}
	r, err := in.Store.Request(ctx, in.approved)
	if r.Obsolete != "" {
		in.Screen.say(yellow, "Your approval of %s had no effect: %s.", store.ShortID(r.ID), r.Obsolete)
	}
	if r.Obsolete != "" || r.Status != store.Approved {
		in.approved = ""
	}
	if errors.Is(err, store.ErrNotFound) { // it is past the retention
		return nil
	}
	return err
}

func (in *Inbox) unseen(pending []string) []string {
	return slices.DeleteFunc(pending, func(id string) bool { return slices.Contains(in.skipped, id) })
}

func (in *Inbox) idle(ctx context.Context) error {
	in.Screen.say(faint, "Waiting for requests.")
	choices := []choice{quit}
	if len(in.skipped) > 0 {
		choices = []choice{{'s', "show the skipped"}, quit}
	}
	err := in.until(ctx, func(pending []string) bool { return len(in.unseen(pending)) > 0 }, func(ctx context.Context) error {
		_, err := in.choose(ctx, choices...)
		return err
	})
	switch {
	case errors.Is(err, errMovedOn):
		in.Screen.ring()
		return nil
	case err == nil:
		in.skipped = nil
	}
	return err
}

func (in *Inbox) answer(ctx context.Context, r store.Request) error {
	var reply approval.Reply
	err := in.until(ctx, func(pending []string) bool { return !slices.Contains(pending, r.ID) }, func(ctx context.Context) (err error) {
		reply, err = in.reply(ctx, r)
		return err
	})
	switch {
	case errors.Is(err, errSkipped):
		in.skipped = append(in.skipped, r.ID)
		return nil
	case errors.Is(err, errMovedOn):
		in.ignoreKeys(pause)
		r, err := in.Store.Request(ctx, r.ID)
		if err == nil {
			in.Screen.say(yellow, "Never mind: %s.", &store.SettledError{Status: r.Status, Obsolete: r.Obsolete})
		}
		return err
	case err != nil:
		return err
	}
	settled, err := approval.Answer(ctx, in.Store, r.ID, reply)
	if _, late := errors.AsType[*store.SettledError](err); late || errors.Is(err, approval.ErrBadReply) {
		in.Screen.say(yellow, "Not taken: %s.", err)
		return nil
	}
	if err == nil {
		in.approved = settled.ID
		in.Screen.Settled(settled, reply)
	}
	return err
}

// until runs ask, but ends it with [errMovedOn] once the pending ids satisfy movedOn.
func (in *Inbox) until(ctx context.Context, movedOn func(pending []string) bool, ask func(context.Context) error) error {
	asking, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for {
			select {
			case <-asking.Done():
				return
			case <-time.After(pollEvery):
			}
			if pending, err := in.Store.PendingIDs(ctx); err != nil {
				stop(err)
			} else if movedOn(pending) && !in.typing.Load() {
				stop(errMovedOn)
			}
		}
	}()
	err := ask(asking)
	if errors.Is(err, context.Canceled) {
		err = context.Cause(asking)
	}
	stop(nil)
	<-watched
	return err
}
