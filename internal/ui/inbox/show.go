package inbox

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

// Screen shows requests. No text that it is given can steer the terminal.
type Screen struct {
	Out      io.Writer
	System   paths.System
	Coloured bool
}

// A style is the parameter of a terminal's escape sequence for text.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (s Screen) paint(st style, text string) string {
	text = display.Line(text)
	if !s.Coloured || st == plain {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

func (s Screen) say(st style, format string, values ...any) {
	fmt.Fprintln(s.Out, s.paint(st, fmt.Sprintf(format, values...)))
}

// Show prints all that a person needs to answer a request. The consequences
// come last, where no length of command can push them off the screen.
func (s Screen) Show(r store.Request) {
	s.say(bold, "%s  %s in %s", store.ShortID(r.ID), strings.TrimSpace(r.Host+" "+r.ToolID), s.System.Abbreviate(r.Operation.Dir))
	s.say(faint, "%s risk, %s", r.Risk, State(r))
	if r.Session != "" {
		s.say(faint, "session %s", r.Session)
	}
	s.quote(r.Preview, func(string) style { return bold })
	s.quote(r.Operation.Diff, diffStyle)
	s.say(plain, "")
	for i := range r.Effects {
		s.effect(&r.Effects[i])
	}
	s.say(plain, "")
	s.say(plain, "%s", r.Reason)
	for _, g := range r.Grants {
		s.say(cyan, "A grant would let the agent %s.", g.Lets)
	}
	if r.Obsolete != "" {
		s.say(yellow, "An approval has no effect: %s.", r.Obsolete)
	}
	if r.Note != "" {
		s.say(plain, "You told the agent: %s", r.Note)
	}
}

// State is the status of a request, with the time left to one that is pending.
func State(r store.Request) string {
	if r.Status != store.Pending {
		return string(r.Status)
	}
	return "expires in " + time.Until(time.UnixMilli(r.ExpiresAt)).Round(time.Second).String()
}

// quote puts a bar before each line, so that none can pass for stile's own words.
func (s Screen) quote(text string, styleOf func(line string) style) {
	if text != "" {
		s.say(plain, "")
	}
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		fmt.Fprintln(s.Out, s.paint(faint, "  │"), s.paint(styleOf(line), line))
	}
}

func diffStyle(line string) style {
	return map[string]style{"+": green, "-": red, "@": cyan}[line[:min(len(line), 1)]]
}

func (s Screen) effect(e *effect.Verdict) {
	if e.Action.Runs() && e.Rule == effect.RunKnown {
		return // the command itself says as much
	}
	st := yellow
	if e.Action.Runs() {
		st = faint
	}
	s.say(st, "  %-6s  %-7s  %s", e.Action, e.Kind, s.object(e))
	if e.Action.Runs() {
		return
	}
	const indent = "                   "
	if e.Source != "" {
		s.say(plain, indent+"by %s", strings.Join(append(e.Via, "`"+display.Clip(e.Source, 200)+"`"), " → "))
	}
	if e.Loss != nil {
		s.say(red, indent+"%s", describeLoss(*e.Loss))
	} else if e.Kind == effect.Delete && e.Rule == effect.OutsideWrite {
		s.say(red, indent+"deletes it with all that it holds, which may be the only copy")
	}
	for _, secret := range e.Secrets {
		s.say(red, indent+"opens the secret %s", s.System.Abbreviate(secret))
	}
}

// object says what an effect touches and when, and names its rule.
func (s Screen) object(e *effect.Verdict) string {
	text := cmp.Or(e.Target, s.System.Abbreviate(e.Path), e.Detail, e.Rule.Info().Would)
	if e.Real != "" {
		text += " → " + s.System.Abbreviate(e.Real)
	}
	if e.Estimate {
		text += " (estimate)"
	}
	if e.When != "" {
		text += " if " + e.When
	}
	return text + " [" + string(e.Rule) + "]"
}

func describeLoss(loss effect.Loss) string {
	if loss.Unsure != "" {
		return "may lose work: " + loss.Unsure
	}
	text := "loses the only copy of " + strings.Join(loss.Names, ", ")
	if more := loss.Files + loss.Stashes + loss.Commits - len(loss.Names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
