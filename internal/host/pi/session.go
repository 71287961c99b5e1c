package pi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/state/session"
)

func (h hook) session() (*session.Session, error) {
	if h.call.Session == "" { // or a mode would be set for the whole workspace
		return nil, errors.New("the event names no session")
	}
	return session.Open(h.System, h.call.Session, h.call.Dir)
}

// start forgets first, since `pi --continue` reports an old session as a fresh start.
func (h hook) start(ctx context.Context) (reply, error) {
	if err := h.forget(ctx); err != nil {
		return reply{}, err
	}
	ignored, err := h.applyFlags(ctx)
	if err != nil {
		return reply{}, err
	}
	r, err := h.brief(ctx)
	r.warnings = append(r.warnings, ignored...)
	settings, _ := userSettings(h.System) // if they cannot be read, stile guards every call
	r.link = settings.Get("stile.link").Bool()
	return r, err
}

func (h hook) brief(ctx context.Context) (r reply, err error) {
	r.brief, r.warnings, err = h.Start(ctx, h.call.Session, h.call.Dir, false)
	return r, err
}

// forget drops the session's answers and settings, and takes it out of bypass. A mode that tightens stays.
func (h hook) forget(ctx context.Context) error {
	if h.call.Session == "" {
		return nil
	}
	s, err := h.session()
	if err != nil {
		return err
	}
	if mode, _ := s.Mode(); mode == effect.Bypass {
		workspace, _ := session.Peek(h.System, "", h.call.Dir) // with an error, its mode is normal
		if usual, _ := workspace.Mode(); usual != effect.Bypass {
			err = s.SetMode(usual)
		}
	}
	return errors.Join(err, s.Unchoose(), h.End(ctx, h.call.Session))
}

// applyFlags returns a warning for each part of --stile-judge that it ignores.
func (h hook) applyFlags(ctx context.Context) (ignored []string, err error) {
	bypass, list := h.Get("bypassFlag").Bool(), h.Get("judgeFlag").Str
	if !bypass && list == "" {
		return nil, nil
	}
	s, err := h.session()
	if err != nil {
		return nil, err
	}
	for part := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if err := h.chooseByFlag(ctx, s, part); err != nil {
			ignored = append(ignored, fmt.Sprintf("--stile-judge %s is ignored: %v", part, err))
		}
	}
	if bypass {
		err = s.SetMode(effect.Bypass)
	}
	return ignored, err
}

func (h hook) chooseByFlag(ctx context.Context, s *session.Session, part string) error {
	key, value, _ := strings.Cut(part, ":")
	var changes []config.JudgeChange
	switch key {
	case "mode":
		changes = modeChanges(s.Config().Judges, value)
	case "llm", "quick":
		var err error
		if changes, _, err = h.modelChanges(ctx, key, value); err != nil {
			return err
		}
	default:
		return errors.New("use mode:MODE, llm:PROVIDER/ID, llm:chat-model or quick:PROVIDER/ID")
	}
	choices := config.Choices{}
	for _, change := range changes {
		choices["judge."+change.Key] = change.Value
	}
	return s.Choose(choices)
}

// footer returns the status line, and whether it counts down.
func (h hook) footer(ctx context.Context) (line string, ticking bool) {
	s, unopened := session.Peek(h.System, h.call.Session, h.call.Dir)
	mode, unread := s.Mode()
	if err := cmp.Or(unopened, unread); err != nil {
		return "stile: " + err.Error(), false
	}
	var unusual, judges []string
	if h.linked {
		unusual = append(unusual, "link")
	}
	if mode != effect.Normal {
		unusual = append(unusual, string(mode))
	}
	if outside := s.Choices()[config.Outside]; outside != "" {
		unusual = append(unusual, "outside "+outside)
	}
	cfg := s.Config()
	for _, j := range judge.InLine(h.System, cfg.JudgesInForce()) {
		j = j.Borrowing(name, h.lent())
		status := j.Status(h.call.Session)
		if j.API == config.Host && j.Model != "" && errors.Is(h.usable(ctx, j.Name, j.Model), effect.ErrNoModel) {
			status = strings.Replace(status, ":"+j.Model, ":"+j.Model+" (unresolved)", 1)
		}
		judges, ticking = append(judges, status), ticking || j.Health(h.call.Session).BreakerSeconds > 0
	}
	label := strings.TrimSuffix("stile ("+strings.Join(unusual, ", ")+")", " ()")
	return label + ": " + cmp.Or(cfg.Broken, strings.Join(judges, " -> "), "judge off"), ticking
}
