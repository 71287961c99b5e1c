package slash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/ui/actions"
)

// A Model is one of the agent's.
type Model struct {
	Name     string // provider/id
	SignedIn bool
}

// A Registry lists the agent's models that could serve a judge: all, or the one that is named.
type Registry func(ctx context.Context, judge, named string) ([]Model, error)

// Check returns why a judge cannot use the model of that name, or nil.
func (list Registry) Check(ctx context.Context, judge, named string) error {
	if named == "" {
		return effect.ErrNoModel
	}
	switch found, err := list(ctx, judge, named); {
	case err != nil:
		return err
	case len(found) == 0:
		return effect.ErrNoModel
	case !found[0].SignedIn:
		return effect.ErrNoLogin
	}
	return nil
}

const (
	chatModel  = "chat-model"
	judgeUsage = "use /stile judge mode MODE, llm PROVIDER/ID, llm chat-model, quick PROVIDER/ID, " +
		"llm timeout SECONDS, quick timeout SECONDS, verdicts VERDICTS or on-error defer|deny"
)

var errNoQuickModel = errors.New("that mode needs a quick judge in your configuration: set one first, with /stile judge quick PROVIDER/ID")

// setJudges runs /stile judge. A setting is named by the words before its value, such as "llm timeout".
func (c Console) setJudges(ctx context.Context, s *session.Session, words []string) (r Result, err error) {
	switch last := len(words) - 1; {
	case last > 0:
		changes, warnings, err := c.changes(ctx, s, strings.Join(words[:last], " "), words[last])
		if err != nil {
			return Result{}, err
		}
		r, err = c.save(s, changes)
		r.Warnings = append(warnings, r.Warnings...)
		return r, err
	case last == 0:
		return Result{}, errors.New(judgeUsage)
	case c.Menus:
		return c.menu(ctx, s)
	}
	for _, e := range entries(s.Config().Judges) {
		r.Lines = append(r.Lines, e.label+": "+e.shown)
	}
	r.Lines = append(r.Lines, "To change one, "+judgeUsage+".")
	return r, nil
}

// changes returns the keys that giving a setting a value would change.
func (c Console) changes(ctx context.Context, s *session.Session, setting, value string) (_ []config.JudgeChange, warnings []string, _ error) {
	switch setting {
	case "mode":
		saved := c.savedJudges()
		if strings.HasPrefix(value, "quick") && (!saved.Quick.Reachable() || saved.Quick.API == config.Host && saved.Quick.Model == "") {
			return nil, nil, errNoQuickModel
		}
		return modeChanges(saved, value), nil, nil
	case "llm", "quick":
		return c.modelChanges(ctx, setting, value)
	case "llm timeout", "quick timeout":
		if _, err := strconv.ParseUint(value, 10, 32); err != nil {
			return nil, nil, fmt.Errorf("%q is not a whole number of seconds", value)
		}
	case "verdicts", "on-error":
	default:
		return nil, nil, errors.New(judgeUsage)
	}
	key := actions.JudgeKey(s.Config().Judges, strings.ReplaceAll(setting, " ", "."))
	return []config.JudgeChange{{Key: key, Value: value}}, nil, nil
}

func (c Console) modelChanges(ctx context.Context, judge, model string) (_ []config.JudgeChange, warnings []string, _ error) {
	if judge == "llm" && model == chatModel {
		return lentModel(judge, ""), nil, nil
	}
	switch err := c.Models.Check(ctx, judge, model); {
	case errors.Is(err, effect.ErrNoLogin):
		warnings = []string{"pi is not signed in for " + model + ", so that judge fails until it is"}
	case errors.Is(err, effect.ErrNoModel) && judge == "quick":
		return nil, nil, fmt.Errorf("%q is not the PROVIDER/ID of one of pi's classifier models", model)
	case errors.Is(err, effect.ErrNoModel):
		return nil, nil, fmt.Errorf("%q is not the PROVIDER/ID of one of pi's chat models", model)
	case err != nil:
		return nil, nil, err
	}
	return lentModel(judge, model), warnings, nil
}

func lentModel(judge, model string) []config.JudgeChange {
	return []config.JudgeChange{{Key: judge + ".api", Value: string(config.Host)}, {Key: judge + ".model", Value: model}}
}

// modeChanges also gives the chat model to an LLM judge that the mode runs, and that has no server.
func modeChanges(judges config.Judges, mode string) []config.JudgeChange {
	changes := []config.JudgeChange{{Key: "mode", Value: mode}}
	if strings.HasSuffix(mode, "llm") && !judges.LLM.Reachable() {
		changes = append(changes, lentModel("llm", "")...)
	}
	return changes
}

// savedJudges leaves out what a flag or a project sets, since a saved mode outlasts both.
func (c Console) savedJudges() config.Judges { return config.Load(c.System, effect.Workspace{}).Judges }

// save writes the changes to the user's file, and lets them replace a flag's values.
func (c Console) save(s *session.Session, changes []config.JudgeChange) (Result, error) {
	keys, out, err := actions.JudgeEditor{System: c.System, Workspace: s.Workspace}.Save(changes...)
	if err != nil {
		return Result{}, err
	}
	return shownResult(out), s.Unchoose(keys...)
}

// values returns what a setting can be given.
func (c Console) values(ctx context.Context, setting string) (options []Option) {
	switch setting {
	case "mode":
		return described(
			string(config.QuickThenLLM), "The quick judge, then the LLM judge for what it does not allow",
			string(config.JudgeLLM), "A chat model reasons about each call",
			string(config.JudgeQuick), "A classifier answers three questions",
			string(config.JudgeOff), "You do")
	case "llm timeout", "quick timeout":
		return append(plain([]string{"5", "10", "15", "25", "30", "60"}), offer("0", "0", "Back to the default"))
	case "verdicts", "on-error":
		return plain(config.JudgeChoices(strings.ReplaceAll(setting, "-", "_")))
	case "llm":
		options = described(chatModel, "Same as the chat model (follows /model)")
		fallthrough
	case "quick":
		models, _ := c.Models(ctx, setting, "") // any can still be typed
		for _, m := range models {
			if m.SignedIn {
				options = append(options, offer(m.Name, m.Name, ""))
			}
		}
	}
	return options
}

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
	last := actions.LastJudge(judges)
	onError := actions.OnError(last)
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
func (c Console) menu(ctx context.Context, s *session.Session) (Result, error) {
	var outcome Result
	for setting := ""; ; {
		all := entries(s.Config().Judges)
		var options []Option
		for _, e := range all {
			options = append(options, offer(e.setting, e.label, e.shown))
		}
		var err error
		setting, err = c.Pick(ctx, slices.Concat([]string{"Permission judge"}, outcome.Lines, outcome.Warnings), options, setting)
		i := slices.IndexFunc(all, func(e entry) bool { return e.setting == setting })
		if i < 0 {
			return Result{}, err
		}
		outcome, err = c.edit(ctx, s, all[i])
		if err != nil {
			outcome = Result{Warnings: []string{"Nothing changed: " + err.Error()}}
		}
	}
}

func (c Console) edit(ctx context.Context, s *session.Session, e entry) (r Result, err error) {
	value, err := c.pickValue(ctx, e)
	if value == "" {
		return r, err
	}
	changes, _, err := c.changes(ctx, s, e.setting, value) // only a model that is not listed has a warning
	if errors.Is(err, errNoQuickModel) {
		model, err := c.pickValue(ctx, entry{setting: "quick", label: "Quick judge model"})
		if model == "" {
			return r, err
		}
		return c.save(s, append(lentModel("quick", model), modeChanges(c.savedJudges(), value)...))
	}
	if err != nil {
		return r, err
	}
	return c.save(s, changes)
}

// pickValue returns "" for a pick that changes nothing.
func (c Console) pickValue(ctx context.Context, e entry) (string, error) {
	options := c.values(ctx, e.setting)
	at := slices.IndexFunc(options, func(o Option) bool { return o.Value == e.value })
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
	value, err := c.Pick(ctx, []string{e.label}, options, e.value)
	if at < 0 && value == e.value {
		return "", err
	}
	return value, err
}
