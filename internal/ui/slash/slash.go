// Package slash is stile inside an agent's own interface: the /stile command with its
// completions and menus, the flags at launch, and the footer. The adapter only draws them.
package slash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/ui/actions"
)

// A Console is the agent's interface, for the session of one event.
type Console struct {
	*host.Event
	// Hosts lists the agents that the status reports on.
	Hosts func() []*host.Host
	// Lent are the agent's models as a judge calls them, and Models lists them.
	Lent   effect.Models
	Models Registry
	// Pick returns the value of the option that the user picks, or "" for none. The cursor starts on current.
	Pick func(ctx context.Context, title []string, options []Option, current string) (string, error)
	// Dialogs says that Pick works, and Menus that it is quick enough for a menu.
	Dialogs, Menus bool
}

// Result is what a command shows to the user, and tells the agent from then on.
type Result struct {
	Lines, Warnings []string
	Briefing        string
}

func shownResult(out actions.Output) Result { return Result{Lines: out.Lines, Warnings: out.Warnings} }

// An Option is an entry of a list or of the completions.
type Option struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

func offer(value, label, description string) Option {
	return Option{value, display.Line(label), display.Line(description)}
}

const usage = "use /stile status, reload, reset, outside prompt|deny|allow, mode NAME, allow, undo [ID] or judge"

// Run runs /stile with the words that follow it.
func (c Console) Run(ctx context.Context, words []string) (Result, error) {
	if len(words) == 0 {
		words = []string{"status"}
	}
	s, err := c.openSession()
	if err != nil {
		return Result{}, err
	}
	switch verb, value := words[0], strings.Join(words[1:], " "); {
	case verb == "judge":
		return c.setJudges(ctx, s, words[1:])
	case verb == "allow":
		out, err := c.allow(ctx, s, words[1:])
		return shownResult(out), err
	case verb == "undo":
		return c.undo(ctx, value)
	case verb == "status" && value == "":
		out, err := actions.SessionStatus(ctx, c.System, c.Hosts(), s, c.Call.Session, c.Call.Dir)
		return shownResult(out), err
	case verb == "reload" && value == "":
		return c.confirm(ctx, "Read the configuration again.", nil)
	case verb == "reset" && value == "":
		return c.confirm(ctx, "Forgot this session's answers and settings.", c.Forget(ctx))
	case verb == "outside" && value != "":
		return c.confirm(ctx, "Outside paths, for this session: "+value+".", s.Choose(config.Choices{config.Outside: value}))
	case verb == "mode" && value != "":
		return c.confirm(ctx, "This session is in "+value+" mode.", s.SetMode(effect.Mode(value)))
	}
	return Result{}, errors.New(usage)
}

// confirm reports a change unless it failed, and briefs the agent anew.
func (c Console) confirm(ctx context.Context, done string, failure error) (Result, error) {
	if failure != nil {
		return Result{}, failure
	}
	r, err := c.brief(ctx)
	r.Lines = []string{done}
	return r, err
}

// Complete returns the ways to finish the last word of what follows /stile.
func (c Console) Complete(ctx context.Context, typed string) []Option {
	end := strings.LastIndex(typed, " ") + 1
	before, partial := typed[:end], typed[end:]
	options := slices.DeleteFunc(c.following(ctx, strings.Join(strings.Fields(before), " ")), func(o Option) bool {
		_, id, _ := strings.Cut(o.Value, "/")
		// A word that is already whole would take a second Enter.
		return o.Value == partial || !strings.HasPrefix(o.Value, partial) && !strings.HasPrefix(id, partial)
	})
	for i := range options {
		options[i].Value = before + display.Line(options[i].Value)
	}
	return options
}

func (c Console) following(ctx context.Context, words string) []Option {
	switch words {
	case "":
		return described(
			"status", "What holds here, and this session's answers",
			"reload", "Check the configuration",
			"reset", "Forget this session's answers and settings",
			"outside", "What happens to outside paths in this session",
			"mode", "This session's mode",
			"allow", "List, make and revoke grants",
			"undo", "Bring back what a call destroyed",
			"judge", "Choose the judges")
	case "outside":
		return described(config.OutsidePrompt, "Ask", config.OutsideDeny, "Refuse without asking", config.OutsideAllow, "Run without asking")
	case "mode":
		return plain(effect.Modes())
	case "allow":
		return append(described("last", "Make the latest grant hold for this project", "revoke", "End a grant"), plain(effect.GrantKinds())...)
	case "allow revoke":
		return append(plain([]string{"last", "all"}), plain(effect.GrantKinds())...)
	case "allow remote", "allow revoke remote":
		return plain(effect.Families())
	case "undo":
		return c.undoPoints()
	case "judge":
		return plain([]string{"mode", "llm", "quick", "verdicts", "on-error"})
	case "judge llm", "judge quick":
		return append(plain([]string{"timeout"}), c.values(ctx, strings.TrimPrefix(words, "judge "))...)
	}
	if setting, ok := strings.CutPrefix(words, "judge "); ok {
		return c.values(ctx, setting)
	}
	return nil
}

// described takes each value with its description after it.
func described(pairs ...string) (options []Option) {
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, offer(pair[0], pair[0], pair[1]))
	}
	return options
}

func plain[Text ~string](values []Text) (options []Option) {
	for _, value := range values {
		options = append(options, offer(string(value), string(value), ""))
	}
	return options
}

// maxChanges is how many lines of a restore are shown before it is confirmed.
const maxChanges = 12

// undo restores a point once the user has seen what that changes. With no dialog, it only shows.
func (c Console) undo(ctx context.Context, id string) (Result, error) {
	points := actions.OpenUndo(c.System, c.Call.Dir)
	if id == "" {
		options := c.undoPoints()
		if options == nil || !c.Dialogs {
			_, out := points.List(actions.UndoFilter{Limit: actions.DefaultUndoLimit})
			return shownResult(out), nil
		}
		picked, err := c.Pick(ctx, []string{"Go back to before which call?"}, options, "")
		if picked == "" {
			return Result{}, err
		}
		id = picked
	}
	selected, err := points.Select(id, nil)
	if err != nil {
		return Result{}, err
	}
	out, err := selected.Show(ctx)
	if err != nil || !c.Dialogs {
		return shownResult(out), err
	}
	lines := slices.Concat(out.Lines, out.Warnings)
	if more := len(lines) - maxChanges; more > 1 {
		lines = append(lines[:maxChanges], fmt.Sprintf("and %d more, which `stile undo show %s` lists", more, id))
	}
	if picked, err := c.Pick(ctx, lines, []Option{offer("restore", "Restore", ""), offer("cancel", "Cancel", "")}, ""); picked != "restore" {
		return Result{}, err
	}
	out, err = selected.Restore(ctx)
	if err != nil { // the output still names the point that holds what was replaced
		out.Warnings = append(out.Warnings, err.Error())
	}
	return shownResult(out), nil
}

func (c Console) undoPoints() (options []Option) {
	points, _ := actions.OpenUndo(c.System, c.Call.Dir).List(actions.UndoFilter{})
	for _, point := range points {
		options = append(options, offer(point.ID, point.ID+"  "+point.Time.Local().Format(time.TimeOnly), point.Command))
	}
	return options
}

// allow is `stile allow` in the session's project.
func (c Console) allow(ctx context.Context, s *session.Session, words []string) (actions.Output, error) {
	st, err := sqlite.Open(ctx, c.System)
	if err != nil {
		return actions.Output{}, err
	}
	defer st.Close() //nolint:errcheck // each write is already committed
	grants := actions.Grants{Store: st, Env: check.Env{System: c.System, Workspace: s.Workspace, Config: s.Config()}, Dir: c.Call.Dir}
	switch {
	case len(words) == 0:
		_, out, err := grants.List(ctx, false)
		return out, err
	case slices.Equal(words, []string{"last"}):
		return grants.KeepLast(ctx)
	case words[0] == "revoke":
		return grants.Revoke(ctx, words[1:])
	}
	return grants.Add(ctx, words)
}
