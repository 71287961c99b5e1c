package pi

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/state/session"
)

// An entry is a line of the judge menu.
type entry struct {
	setting, label string
	value, shown   string
}

func entries(judges config.Judges) []entry {
	mode := string(judges.Mode)
	all := []entry{{"mode", "Who judges", mode, mode}}
	for _, j := range []config.Judge{judges.Quick, judges.LLM} {
		e := entry{j.Name, title(j) + " model", judge.ModelLabel(j), cmp.Or(judge.ModelLabel(j), "not set")}
		if e.value == chatModel {
			e.shown = "Same as the chat model (follows /model)"
		}
		if judges.Mode != config.JudgeOff && !strings.Contains(mode, j.Name) {
			e.shown += " (not used in " + mode + ")"
		}
		all = append(all, e)
	}
	for _, j := range judges.InLine() {
		seconds := strconv.FormatFloat(j.Timeout.Seconds(), 'f', -1, 64)
		all = append(all, entry{j.Name + " timeout", title(j) + " timeout", seconds, seconds + " seconds"})
	}
	last, onError := lastInLine(judges), "defer"
	if last.DenyOnError {
		onError = "deny"
	}
	return append(all,
		entry{"verdicts", title(last) + " verdicts", string(last.Verdicts), string(last.Verdicts)},
		entry{"on-error", title(last) + " on error", onError, onError})
}

func title(j config.Judge) string {
	if j.Quick() {
		return "Quick judge"
	}
	return "LLM judge"
}

// menu saves each pick at once, and opens again with what came of it, until it is dismissed.
func (h hook) menu(ctx context.Context, s *session.Session) (reply, error) {
	var outcome reply
	for setting := ""; ; {
		all := entries(s.Config().Judges)
		var options []option
		for _, e := range all {
			options = append(options, offer(e.setting, e.label, e.shown))
		}
		var err error
		setting, err = h.extension.pick(ctx, slices.Concat([]string{"Permission judge"}, outcome.lines, outcome.warnings), options, setting)
		i := slices.IndexFunc(all, func(e entry) bool { return e.setting == setting })
		if i < 0 {
			return reply{}, err
		}
		if outcome, err = h.edit(ctx, s, all[i]); err != nil {
			outcome = reply{warnings: []string{"Nothing changed: " + err.Error()}}
		}
	}
}

func (h hook) edit(ctx context.Context, s *session.Session, e entry) (r reply, err error) {
	value, err := h.pickValue(ctx, e)
	if value == "" {
		return r, err
	}
	changes, _, err := h.changes(ctx, s, e.setting, value) // only a model that is not listed has a warning
	if errors.Is(err, errNoQuickModel) {
		var model string
		if model, err = h.pickValue(ctx, entry{setting: "quick", label: "Quick judge model"}); model == "" {
			return r, err
		}
		changes = append(lentModel("quick", model), modeChanges(h.savedJudges(), value)...)
	}
	if err == nil {
		err = h.save(s, changes, &r)
	}
	return r, err
}

// pickValue returns "" for a pick that changes nothing.
func (h hook) pickValue(ctx context.Context, e entry) (string, error) {
	options := h.values(ctx, e.setting)
	at := slices.IndexFunc(options, func(o option) bool { return o.Value == e.value })
	switch {
	case at >= 0:
		options[at].Label += " (current)"
	case e.value == "":
	case strings.HasSuffix(e.setting, "timeout"):
		options = slices.Insert(options, 0, offer(e.value, e.value+" (current)", ""))
	default:
		options = slices.Insert(options, 0, offer(e.value, e.value+" (current)", "Not among pi's available models"))
	}
	if options == nil {
		return "", errors.New("pi is signed in for no classifier model")
	}
	value, err := h.extension.pick(ctx, []string{e.label}, options, e.value)
	if at < 0 && value == e.value {
		return "", err
	}
	return value, err
}
