package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/session"
)

// evaluateTimeout is how long the rules may take over one call.
const evaluateTimeout = 15 * time.Second

// A sessionReport is a report, and the session that it was made in.
type sessionReport struct {
	check.Report
	session  *session.Session
	stateErr error // why the session could not be read or kept
}

// evaluate opens the session and runs [check.Evaluate], with the granted folders in the
// workspace. A panic, or a disk that never answers, becomes an error.
func (g Guard) evaluate(ctx context.Context, call effect.Call, masks effect.Masks, granted []string, open func() (*session.Session, error)) (sessionReport, error) {
	if err := g.validate(call); err != nil {
		return sessionReport{}, err
	}
	done, failed := make(chan sessionReport, 1), make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				failed <- fmt.Errorf("internal error: %v", fault)
			}
		}()
		s, openErr := open()
		env, modeErr := g.envOf(s)
		env.Server = g.serverOf(s, call)
		env.Masks, env.Known = masks, s
		env.Granted, env.Workspace.Roots = granted, slices.Concat(env.Workspace.Roots, granted)
		done <- sessionReport{check.Evaluate(ctx, env, call), s, cmp.Or(openErr, modeErr)}
	}()
	select {
	case e := <-done:
		return e, nil
	case err := <-failed:
		return sessionReport{}, err
	case <-time.After(evaluateTimeout):
		return sessionReport{}, errors.New("it took too long")
	}
}

func (g Guard) envOf(s *session.Session) (check.Env, error) {
	mode, err := s.Mode()
	env := check.Env{System: g.System, Workspace: s.Workspace, Config: s.Config(), Mode: mode, PathsReviewed: s.PathsReviewed()}
	points := undo.At(g.System, env.Config.Undo)
	env.Made = func(file string) bool {
		return s.Made(file) || slices.ContainsFunc(s.PointsBefore(file), func(id string) bool { return points.FoundNoWork(id, file) })
	}
	return env, err
}

// expect tells the session what to take on if the call runs: its grants, and as its own work what it makes or changes.
func (e sessionReport) expect(d effect.Decision, caller effect.Caller) error {
	pending := session.Pending{Reveals: d.Reveals() && !caller.PassesOn}
	if d.Action.Asks() {
		pending.Grants = d.Offer
	}
	if d.Action != effect.Deny {
		pending.Worktrees = e.newWorktrees()
	}
	if err := e.session.Defer(e.Call.ID, pending); err != nil || d.Action == effect.Deny {
		return err
	}
	if slices.ContainsFunc(e.Effects, func(e effect.Effect) bool { return len(e.Secrets) > 0 }) {
		if err := e.session.ForgetSecretFiles(); err != nil { // the call may know of one that the list lacks
			return err
		}
	}
	err := cmp.Or(e.session.Expect(e.Call.ID, e.Effects, e.Made), Guard{System: e.System}.FollowBrowser(e.Call, ""))
	// Git brings in the user's work, and unconfined code may run for long beside the user.
	usesGit := slices.ContainsFunc(e.Effects, func(e effect.Effect) bool { return e.Git != nil })
	if err != nil || d.Undo == "" || usesGit || e.Stake.Sweeps && d.By != effect.BySandbox {
		return err
	}
	return e.session.ExpectChanges(e.Call.ID, d.Undo)
}

// newWorktrees returns the paths that a `git worktree add` in the call makes outside the workspace and temp.
func (e sessionReport) newWorktrees() (folders []string) {
	for _, add := range e.Effects {
		if add.Git == nil || add.Git.Act != effect.GitAddWorktree {
			continue
		}
		for _, made := range e.Effects {
			if made.Kind == effect.Write && made.Source == add.Source && !made.Needs.IsZero() {
				folders = append(folders, made.Location())
			}
		}
	}
	return folders
}
