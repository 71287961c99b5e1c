package slash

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
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/actions"
)

// Begin starts the session under the flags --stile-judge and --stile-bypass. It
// forgets first, since `pi --continue` reports an old session as a fresh start.
func (c Console) Begin(ctx context.Context, judgeFlag string, bypass bool) (Result, error) {
	if err := c.Forget(ctx); err != nil {
		return Result{}, err
	}
	ignored, err := c.applyFlags(ctx, judgeFlag, bypass)
	if err != nil {
		return Result{}, err
	}
	r, err := c.brief(ctx)
	r.Warnings = append(r.Warnings, ignored...)
	return r, err
}

func (c Console) brief(ctx context.Context) (Result, error) {
	started, err := c.Start(ctx, false)
	return Result{Briefing: started.ForAgent, Warnings: started.ForUser}, err
}

// applyFlags returns a warning for each part of --stile-judge that it ignores.
func (c Console) applyFlags(ctx context.Context, judgeFlag string, bypass bool) (ignored []string, err error) {
	if !bypass && judgeFlag == "" {
		return nil, nil
	}
	s, err := c.openSession()
	if err != nil {
		return nil, err
	}
	for part := range strings.FieldsFuncSeq(judgeFlag, func(r rune) bool { return r == ',' || r == ' ' }) {
		if err := c.chooseByFlag(ctx, s, part); err != nil {
			ignored = append(ignored, fmt.Sprintf("--stile-judge %s is ignored: %v", part, err))
		}
	}
	if bypass {
		err = s.SetMode(effect.Bypass)
	}
	return ignored, err
}

func (c Console) openSession() (*session.Session, error) {
	if c.Call.Session == "" { // or a mode would be set for the whole workspace
		return nil, errors.New("the event names no session")
	}
	return session.Open(c.System, c.Call.Session, c.Call.Dir)
}

// Forget drops the session's answers and settings, and takes it out of bypass. A mode that tightens stays.
func (c Console) Forget(ctx context.Context) error {
	if c.Call.Session == "" {
		return nil
	}
	s, err := c.openSession()
	if err != nil {
		return err
	}
	if mode, _ := s.Mode(); mode == effect.Bypass {
		workspace, _ := session.Peek(c.System, "", c.Call.Dir) // with an error, its mode is normal
		if usual, _ := workspace.Mode(); usual != effect.Bypass {
			err = s.SetMode(usual)
		}
	}
	return errors.Join(err, s.Unchoose(), c.End(ctx, c.Call.Session))
}

func (c Console) chooseByFlag(ctx context.Context, s *session.Session, part string) error {
	key, value, _ := strings.Cut(part, ":")
	var changes []config.JudgeChange
	switch key {
	case "mode":
		changes = modeChanges(s.Config().Judges, value)
	case "llm", "quick":
		var err error
		changes, _, err = c.modelChanges(ctx, key, value)
		if err != nil {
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

// Footer returns the status line, and whether it counts down. linked says that another extension has the dialog.
func (c Console) Footer(ctx context.Context, linked bool) (line string, ticking bool) {
	s, openErr := c.Session()
	mode, modeErr := s.Mode()
	if err := cmp.Or(openErr, modeErr); err != nil {
		return display.Line("stile: " + err.Error()), false
	}
	var tags []string
	if linked {
		tags = append(tags, "link")
	}
	tags = append(tags, actions.ModeTags(mode)...)
	if outside := s.Choices()[config.Outside]; outside != "" {
		tags = append(tags, "outside "+outside)
	}
	line = actions.StatusLine(ctx, c.System, s.Config(), tags, func(j judge.Judge) string {
		j = j.Borrowing(c.Host.Name, c.Lent)
		status := j.Status(c.Call.Session)
		if j.API == config.Host && j.Model != "" && errors.Is(c.Models.Check(ctx, j.Name, j.Model), effect.ErrNoModel) {
			status = strings.Replace(status, ":"+j.Model, ":"+j.Model+" (unresolved)", 1)
		}
		ticking = ticking || j.Health(c.Call.Session).BreakerSeconds > 0
		return status
	})
	return line, ticking
}
