package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/team/shipper"
)

// Start pins a session as it begins, and returns what to tell the agent and the user.
// A resumed session first forgets the answers that it was given.
func (e *Event) Start(ctx context.Context, resumed bool) (Reply, error) {
	if resumed {
		if err := e.End(ctx, e.Call.Session); err != nil {
			return Reply{}, err
		}
	}
	if !e.System.IsAbs(e.Call.Dir) {
		return Reply{}, errors.New("the event has no absolute cwd")
	}
	s, err := session.Open(e.System, e.Call.Session, e.Call.Dir)
	if err != nil {
		return Reply{}, err
	}
	cfg := s.Config()
	return Reply{ForAgent: briefing(s, cfg), ForUser: e.startWarnings(ctx, s, cfg)}, nil
}

// Writable returns the folders, besides temp, in which a session's agent may write.
func Writable(s *session.Session) []string { return policy.Open(s.Workspace, s.Config()) }

// briefing tells an agent, as it starts, where it may write and how to take a refusal.
func briefing(s *session.Session, cfg config.Config) string {
	limits := "You may write in: " + display.Line(strings.Join(append(policy.Open(s.Workspace, cfg), "the temp folder"), ", ")) + "."
	if allowsOutside(s, cfg) {
		limits += " For this session the user also allows changes outside these, short of removing folders."
	}
	if mode, _ := s.Mode(); mode.OnlyReads() { // the user is warned of an error
		_, advice := policy.Forbidding(mode)
		limits = "You are in " + string(mode) + " mode: read and search, but change nothing. " + advice
	}
	return "stile checks each of your tool calls before it runs.\n" +
		limits + " Leave credentials alone.\n" +
		"Plain commands with their paths written out run without a prompt.\n" +
		"A refusal says why. Take it as a reason to find a safe route or to ask the user, " +
		"never to reach the same result by another tool or spelling."
}

func allowsOutside(s *session.Session, cfg config.Config) bool {
	return s.Choices()[config.Outside] == config.OutsideAllow && cfg.InForce(effect.OutsideWrite).Runs() && !policy.Jailed(s.Workspace, cfg)
}

// startWarnings tidies old records away, and returns what the user should know as s starts.
func (e *Event) startWarnings(ctx context.Context, s *session.Session, cfg config.Config) []string {
	warnings := slices.Concat(cfg.Warnings, cfg.Ignored)
	if cfg.Broken != "" {
		warnings = append(warnings, cfg.Broken+"; every call asks until this is mended")
	}
	if s.Workspace.Root() == "" {
		warnings = append(warnings, "this session began in home or above, so it has no workspace and writes will ask")
	}
	if mode, err := s.Mode(); err != nil {
		warnings = append(warnings, err.Error())
	} else if mode == effect.Bypass {
		warnings = append(warnings, "bypass mode is on: only denials hold")
	}
	if allowsOutside(s, cfg) {
		warnings = append(warnings, "this session allows changes outside the workspace without asking")
	}
	if err := e.Backend.Prune(ctx, e.System); err != nil {
		warnings = append(warnings, "the audit could not be trimmed: "+err.Error())
	}
	if err := shipper.Ensure(e.System, e.Binary); err != nil { // which fetches the policy before the first call
		warnings = append(warnings, err.Error())
	}
	if err := s.Prune(); err != nil {
		warnings = append(warnings, "old sessions could not be removed: "+err.Error())
	}
	return warnings
}
