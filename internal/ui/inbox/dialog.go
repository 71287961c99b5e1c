package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
)

// A key counts once its question has been on the screen for a glance. After a
// surprise or a stray key it takes a pause, so that the rest of a sentence answers nothing.
const (
	glance = 400 * time.Millisecond
	pause  = 1500 * time.Millisecond
)

// escape is the key that leaves a follow-up question.
const escape = 0x1b

var (
	errSkipped = errors.New("the request was skipped")
	errBack    = errors.New("the question was left")
)

// A choice is a key and what it does.
type choice struct {
	key   byte
	label string
}

var (
	quit = choice{'q', "quit"}
	back = choice{escape, "back"}
)

var scopeKeys = map[byte]store.Scope{'s': store.InSession, 'p': store.InProject, 'e': store.Global}

func (in *Inbox) ignoreKeys(span time.Duration) {
	if until := time.Now().Add(span); until.After(in.notBefore) {
		in.notBefore = until
	}
}

func (in *Inbox) choose(ctx context.Context, choices ...choice) (byte, error) {
	in.Screen.offer(choices)
	for told := false; ; {
		key, err := in.Keyboard.Key(ctx, in.notBefore)
		offered := slices.ContainsFunc(choices, func(c choice) bool { return c.key == key })
		switch {
		case errors.Is(err, ErrTooSoon), err == nil && !offered:
			in.ignoreKeys(pause)
			if !told {
				in.Screen.say(yellow, "That key is ignored, and so is any other until you pause.")
			}
			told = true
		case err != nil:
			return 0, err
		case key == quit.key:
			return 0, ErrQuit
		case key == back.key:
			return 0, errBack
		default:
			return key, nil
		}
	}
}

// reply asks until the person has given a whole answer.
func (in *Inbox) reply(ctx context.Context, r store.Request) (approval.Reply, error) {
	choices := []choice{{'y', "approve"}, {'n', "deny"}, {'r', "deny with a reason"}, {'m', "approve with a message"}, {'a', "always…"}}
	if len(r.Grants) > 0 {
		choices = slices.Replace(choices, 0, 1, choice{'y', "approve once"}, choice{'g', "grant…"})
	}
	if len(r.Paths) > 0 {
		choices = append(choices, choice{'p', "by path"})
	}
	choices = append(choices, choice{'s', "skip"}, quit)
	in.ignoreKeys(glance)
	for {
		key, err := in.choose(ctx, choices...)
		reply := approval.Reply{Approve: key == 'y' || key == 'm'}
		switch key {
		case 'r', 'm':
			reply.Reason, err = in.reason(ctx)
		case 'g':
			reply, err = in.grant(ctx, r)
		case 'a':
			reply, err = in.always(ctx, r)
		case 'p':
			reply, err = in.byPath(ctx, r)
		case 's':
			err = errSkipped
		}
		if !errors.Is(err, errBack) {
			return reply, err
		}
	}
}

func (in *Inbox) reason(ctx context.Context) (string, error) {
	fmt.Fprint(in.Screen.Out, "Reason for the agent (optional): ")
	in.typing.Store(true)
	defer in.typing.Store(false)
	return in.Keyboard.Line(ctx)
}

func (in *Inbox) grant(ctx context.Context, r store.Request) (approval.Reply, error) {
	var choices []choice
	if r.Session != "" {
		choices = append(choices, choice{'s', "to this agent, until its session ends"})
	}
	if r.InProject {
		choices = append(choices, choice{'p', "to every agent in " + in.Screen.System.Abbreviate(r.Project) + ", until you revoke it"})
	}
	key, err := in.choose(ctx, append(choices, back)...)
	return approval.Reply{Approve: true, Grant: scopeKeys[key]}, err
}

func (in *Inbox) always(ctx context.Context, r store.Request) (approval.Reply, error) {
	key, err := in.choose(ctx, choice{'y', "always approve"}, choice{'n', "always deny"}, back)
	reply := approval.Reply{Approve: key == 'y', Remember: &approval.Remember{}}
	if err == nil && r.Kind == store.KindTool {
		key, err = in.choose(ctx, choice{'c', "this call only"}, choice{'t', "every call of " + r.ToolName}, back)
		reply.Remember.WholeTool = key == 't'
	}
	if err == nil {
		reply.Remember.Scope, err = in.scope(ctx, r)
	}
	if err == nil && !reply.Approve {
		reply.Reason, err = in.reason(ctx)
	}
	return reply, err
}

func (in *Inbox) scope(ctx context.Context, r store.Request) (store.Scope, error) {
	var choices []choice
	if r.Session != "" {
		choices = append(choices, choice{'s', "in this session"})
	}
	if r.InProject {
		choices = append(choices, choice{'p', "in this project"})
	}
	key, err := in.choose(ctx, append(choices, choice{'e', "everywhere"}, back)...)
	return scopeKeys[key], err
}

func (in *Inbox) byPath(ctx context.Context, r store.Request) (reply approval.Reply, err error) {
	answers := map[byte]effect.PathAnswer{'y': effect.AllowPath, 'Y': effect.AlwaysAllowPath, 'n': effect.DenyPath, 'N': effect.AlwaysDenyPath}
	choices := []choice{{'y', "allow"}, {'n', "deny"}}
	if r.Session != "" {
		choices = append(choices, choice{'Y', "always allow"}, choice{'N', "always deny (the subtree, this session)"})
	}
	reply.Approve = true
	for i, p := range r.Paths {
		if i > 0 { // or a key that bounces would answer two paths
			in.ignoreKeys(glance)
		}
		in.Screen.say(bold, "%s [%s]", in.Screen.System.Abbreviate(p.Path), p.Rule)
		key, err := in.choose(ctx, append(choices, back)...)
		if err != nil {
			return approval.Reply{}, err
		}
		reply.Paths = append(reply.Paths, effect.PathReply{Path: p.Path, Answer: answers[key]})
		reply.Approve = reply.Approve && (key == 'y' || key == 'Y')
	}
	if !reply.Approve {
		reply.Reason, err = in.reason(ctx)
	}
	return reply, err
}

func (s Screen) offer(choices []choice) {
	var offers []string
	for _, c := range choices {
		key := string(c.key)
		if c.key == escape {
			key = "esc"
		}
		offers = append(offers, s.paint(cyan, key)+" "+s.paint(plain, c.label))
	}
	fmt.Fprintln(s.Out, strings.Join(offers, "  "))
}

// rule parts a request from the one before.
func (s Screen) rule(behind int) {
	line := strings.Repeat("─", 40)
	if behind > 0 {
		line += fmt.Sprintf(" %d more waiting", behind)
	}
	s.say(plain, "")
	s.say(faint, "%s", line)
}

func (s Screen) ring() { fmt.Fprint(s.Out, "\a") }

// Settled says what a reply did to a request.
func (s Screen) Settled(r store.Request, reply approval.Reply) {
	st, text := green, "Approved "
	if r.Status == store.Denied {
		st, text = red, "Denied "
	}
	text += store.ShortID(r.ID)
	if reply.Grant != "" && r.Status != store.Denied {
		text += ", and granted for the " + string(reply.Grant)
	}
	if reply.Remember != nil {
		text += ", and remembered " + map[store.Scope]string{
			store.InSession: "for the session", store.InProject: "for the project", store.Global: "everywhere",
		}[reply.Remember.Scope]
	}
	s.say(st, "%s.", text)
}
