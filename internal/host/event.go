package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/state/session"
)

// An Event is one message from a host, with the guard that answers it.
type Event struct {
	guard.Guard
	Host *Host
	Name string
	// Call is as the event has it: its operation is not filled in.
	Call effect.Call
	// Adopted says that the call is a subagent's, and has been moved to the user's session.
	Adopted bool

	// owner is the host whose hook got the event, if that is not Host.
	owner   *Host
	members map[string]gjson.Result
}

// Read parses an event, however malformed. The caller sets its Guard.
func (h *Host) Read(data []byte) *Event {
	e := &Event{Host: h, members: map[string]gjson.Result{}}
	for key, value := range gjson.ParseBytes(data).ForEach {
		e.members[key.Str] = value // of two members with one name the last counts, as in JavaScript
	}
	if i := slices.IndexFunc(h.Guests, func(guest *Host) bool { return guest.Sent(e) }); i >= 0 {
		e.Host, e.owner, h = h.Guests[i], h, h.Guests[i]
	}
	f := h.Fields
	e.Name = e.Get(f.Event).Str
	e.Call = effect.Call{Host: h.Name, Session: e.Get(f.Session).Str, ID: e.Get(f.CallID).Str, Dir: e.Get(f.Dir).Str, Tool: e.Get(f.Tool).Str}
	if input := e.Get(f.Input); input.Exists() {
		e.Call.Input = json.RawMessage(input.Raw)
	}
	if h.Parse != nil {
		h.Parse(e)
	}
	return e
}

// Get returns the part of the event at a path in gjson's syntax. An empty path finds nothing.
func (e *Event) Get(path string) gjson.Result {
	name, rest, nested := strings.Cut(path, ".")
	switch {
	case name == "":
		return gjson.Result{}
	case nested:
		return e.members[name].Get(rest)
	}
	return e.members[name]
}

// Set replaces a member of the event, for a host that has two ways to send it.
func (e *Event) Set(name string, value json.RawMessage) { e.members[name] = gjson.ParseBytes(value) }

// Arg returns a field of the tool's input.
func (e *Event) Arg(field string) gjson.Result { return gjson.GetBytes(e.Call.Input, field) }

// Session returns the event's session and pins nothing. Even with an error it has a workspace.
func (e *Event) Session() (*session.Session, error) {
	return session.Peek(e.System, e.Call.Session, e.Call.Dir)
}

// Mode returns the session's mode. The guard itself refuses changes in a session that cannot be read.
func (e *Event) Mode() effect.Mode {
	s, _ := e.Session()
	mode, _ := s.Mode()
	return mode
}

// Hook returns the host's entry for the event.
func (e *Event) Hook() Hook {
	if i := slices.IndexFunc(e.Host.Hooks, func(hook Hook) bool { return hook.Name == e.Name }); i >= 0 {
		return e.Host.Hooks[i]
	}
	return e.Host.Unlisted
}

// Answer returns the encoded reply to the event.
func (e *Event) Answer(ctx context.Context) ([]byte, error) {
	r, err := e.Reply(ctx)
	if err != nil {
		return nil, err
	}
	return e.Host.Encode(e, r), nil
}

// Reply takes the step that the event calls for.
func (e *Event) Reply(ctx context.Context) (Reply, error) {
	if e.owner != nil && e.Host.Enabled(e.System, e.Call.Dir) == nil {
		return Reply{}, nil // the guest's own hook answers, and nobody is asked twice
	}
	if err := e.joinParent(); err != nil {
		return Reply{}, err
	}
	hook := e.Hook()
	switch {
	case hook.Handle != nil:
		return hook.Handle(ctx, e)
	case e.Name == "":
		return Reply{}, errors.New("the event has no " + e.Host.Fields.Event)
	case hook.Kind == BeforeCall:
		return e.Decide(ctx)
	case hook.Kind == AfterCall:
		defer e.forgetID()
		return e.conclude(ctx), nil
	case hook.Kind == SessionStart:
		return e.Start(ctx, e.Get(e.Host.Fields.Source).Str == "resume")
	case hook.Kind == SessionEnd:
		return Reply{}, e.End(ctx, e.Call.Session)
	case e.mayBeCall():
		return Reply{}, fmt.Errorf("the event %q may be a tool call, and is not one that `stile install %s` registers", e.Name, e.Host.Name)
	}
	return Reply{}, nil
}

// mayBeCall reports whether an event that the table does not list has a member that any host uses for a call.
// A guest's copy of one of the owner's other events is known to be none.
func (e *Event) mayBeCall() bool {
	isOwners := func(hook Hook) bool { return hook.Kind == HostSpecific && strings.EqualFold(hook.Name, e.Name) }
	if e.Hook().Name != "" || e.owner != nil && slices.ContainsFunc(e.owner.Hooks, isOwners) {
		return false
	}
	for name := range e.members {
		if strings.HasPrefix(name, "tool") || slices.Contains([]string{"command", "args", "input", "file_path", "url"}, name) {
			return true
		}
	}
	return false
}

// Decide has the guard judge the event's call, unless stile has no opinion on it.
func (e *Event) Decide(ctx context.Context) (Reply, error) {
	if e.Host.Fields.CallID == "" {
		return e.decideWithoutID(ctx)
	}
	return e.decide(ctx)
}

func (e *Event) decide(ctx context.Context) (Reply, error) {
	u, err := e.translate(func() bool { return e.Mode() == effect.Planning })
	if err == nil && len(u.Parts) > 1 {
		u.Call, err = u.strictestPart(ctx)
	}
	if err == nil {
		err = e.Host.Prepare(ctx, u)
	}
	if err != nil || u.Ignored {
		return Reply{Pinned: u.Pinned}, err
	}
	if u.Call.Op == effect.OpShell && u.Caller.Wrapper == nil {
		u.Caller.Wrapper = u.PlainWrapper()
	}
	u.Caller.Masks = e.Host.Masking.of(u.Call)
	u.Caller.Guidance = e.Host.Paths.Places(e.System, e.Host.Guidance...)
	decision := e.Judge(ctx, u.Call, u.Caller)
	e.keepNote(u.Call, &decision)
	if decision.Confined {
		u.Pin(e.Host.Tools[e.Call.Tool].Command, decision.Command)
	}
	r := Decided(u.Call, decision)
	if decision.Action != effect.Deny {
		r.Pinned = u.Pinned
	}
	return r, nil
}

// refuse returns the reply to an event that could not be answered.
func (e *Event) refuse(cause error) Reply {
	switch hook := e.Hook(); {
	case hook.Refuse != nil:
		return hook.Refuse(e, cause)
	case e.Name == "" || hook.Kind == Unknown || hook.Kind == BeforeCall || e.mayBeCall():
		return Refused(e.Call, effect.Refusal(cause))
	}
	return Reply{ForUser: []string{cause.Error()}}
}
