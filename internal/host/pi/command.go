package pi

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/display"
)

const usage = "use /stile status, reload, reset, outside prompt|deny|allow, mode NAME, undo [ID] or judge"

// obey runs /stile with the words that follow it.
func (h hook) obey(ctx context.Context, words []string) (reply, error) {
	if len(words) == 0 {
		words = []string{"status"}
	}
	s, err := h.session()
	if err != nil {
		return reply{}, err
	}
	switch verb, value := words[0], strings.Join(words[1:], " "); {
	case verb == "judge":
		return h.setJudges(ctx, s, words[1:])
	case verb == "undo":
		return h.undo(ctx, value)
	case verb == "status" && value == "":
		return h.status(ctx, s)
	case verb == "reload" && value == "":
		return h.confirm(ctx, "Read the configuration again.", nil)
	case verb == "reset" && value == "":
		return h.confirm(ctx, "Forgot this session's answers and settings.", h.forget(ctx))
	case verb == "outside" && value != "":
		return h.confirm(ctx, "Outside paths, for this session: "+value+".", s.Choose(config.Choices{config.Outside: value}))
	case verb == "mode" && value != "":
		return h.confirm(ctx, "This session is in "+value+" mode.", s.SetMode(effect.Mode(value)))
	}
	return reply{}, errors.New(usage)
}

// confirm reports a change unless it failed, and briefs the agent anew.
func (h hook) confirm(ctx context.Context, done string, failure error) (reply, error) {
	if failure != nil {
		return reply{}, failure
	}
	r, err := h.brief(ctx)
	r.lines = []string{done}
	return r, err
}

func (h hook) status(ctx context.Context, s *session.Session) (reply, error) {
	report, err := h.run(ctx, "status", "--session="+h.call.Session)
	if err != nil {
		return reply{}, err
	}
	cfg := s.Config()
	lines := []string{report, fmt.Sprintf("outside    read: %s, write: %s", cfg.InForce(effect.OutsideRead), cfg.InForce(effect.OutsideWrite))}
	st, err := sqlite.Open(ctx, h.System)
	if err != nil {
		return reply{}, err
	}
	defer st.Close() //nolint:errcheck // it is only read
	memories, err := st.Memories(ctx)
	for _, m := range memories {
		if m.Scope != store.InSession || m.Owner != h.call.Session {
			continue
		}
		subject := h.System.Abbreviate(m.Key)
		if m.Subject == store.OfCall {
			subject = display.Clip(m.Preview, 100)
		}
		lines = append(lines, fmt.Sprintf("           always %s %s", m.Action, display.Line(subject)))
	}
	return reply{lines: lines}, err
}

// run returns what one of stile's commands prints, so that it reads the same in pi.
func (h hook) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, h.System.Binary, args...)
	cmd.Dir = h.call.Dir
	output, err := cmd.CombinedOutput()
	if err != nil && len(output) > 0 {
		err = errors.New(strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(string(output), "stile: ")), "\n", "; "))
	}
	return string(output), err
}

// complete returns the ways to finish the last word of what follows /stile.
func (h hook) complete(ctx context.Context, typed string) []option {
	end := strings.LastIndex(typed, " ") + 1
	before, partial := typed[:end], typed[end:]
	options := slices.DeleteFunc(h.following(ctx, strings.Join(strings.Fields(before), " ")), func(o option) bool {
		_, id, _ := strings.Cut(o.Value, "/")
		// A word that is already whole would take a second Enter.
		return o.Value == partial || !strings.HasPrefix(o.Value, partial) && !strings.HasPrefix(id, partial)
	})
	for i := range options {
		options[i].Value = before + display.Line(options[i].Value)
	}
	return options
}

func (h hook) following(ctx context.Context, words string) []option {
	switch words {
	case "":
		return described(
			"status", "What holds here, and this session's answers",
			"reload", "Check the configuration",
			"reset", "Forget this session's answers and settings",
			"outside", "What happens to outside paths in this session",
			"mode", "This session's mode",
			"undo", "Bring back what a call destroyed",
			"judge", "Choose the judges")
	case "outside":
		return described(config.OutsidePrompt, "Ask", config.OutsideDeny, "Refuse without asking", config.OutsideAllow, "Run without asking")
	case "mode":
		return plain(effect.Modes())
	case "undo":
		points, _ := h.undoPoints(ctx) // the command itself says what is wrong
		return points
	case "judge":
		return plain([]string{"mode", "llm", "quick", "verdicts", "on-error"})
	case "judge llm", "judge quick":
		return append(plain([]string{"timeout"}), h.values(ctx, strings.TrimPrefix(words, "judge "))...)
	}
	if setting, ok := strings.CutPrefix(words, "judge "); ok {
		return h.values(ctx, setting)
	}
	return nil
}

// described takes each value with its description after it.
func described(pairs ...string) (options []option) {
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, offer(pair[0], pair[0], pair[1]))
	}
	return options
}

func plain[Text ~string](values []Text) (options []option) {
	for _, value := range values {
		options = append(options, offer(string(value), string(value), ""))
	}
	return options
}
