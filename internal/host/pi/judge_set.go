package pi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
)

const (
	chatModel  = "chat-model"
	judgeUsage = "use /stile judge mode MODE, llm PROVIDER/ID, llm chat-model, quick PROVIDER/ID, " +
		"llm timeout SECONDS, quick timeout SECONDS, verdicts VERDICTS or on-error defer|deny"
)

var errNoQuickModel = errors.New("that mode needs a quick judge in your configuration: set one first, with /stile judge quick PROVIDER/ID")

// setJudges runs /stile judge. A setting is named by the words before its value, such as "llm timeout".
func (h hook) setJudges(ctx context.Context, s *session.Session, words []string) (r reply, err error) {
	switch last := len(words) - 1; {
	case last > 0:
		changes, warnings, err := h.changes(ctx, s, strings.Join(words[:last], " "), words[last])
		if err != nil {
			return reply{}, err
		}
		r.warnings = warnings
		err = h.save(s, changes, &r)
		return r, err
	case last == 0:
		return reply{}, errors.New(judgeUsage)
	case h.mode == "tui":
		return h.menu(ctx, s)
	}
	for _, e := range entries(s.Config().Judges) {
		r.lines = append(r.lines, e.label+": "+e.shown)
	}
	r.lines = append(r.lines, "To change one, "+judgeUsage+".")
	return r, nil
}

// changes returns the keys that giving a setting a value would change.
func (h hook) changes(ctx context.Context, s *session.Session, setting, value string) (_ []config.JudgeChange, warnings []string, _ error) {
	key := strings.NewReplacer(" ", ".", "-", "_").Replace(setting)
	switch setting {
	case "mode":
		saved := h.savedJudges()
		if strings.HasPrefix(value, "quick") && (!saved.Quick.Reachable() || saved.Quick.API == config.Host && saved.Quick.Model == "") {
			return nil, nil, errNoQuickModel
		}
		return modeChanges(saved, value), nil, nil
	case "llm", "quick":
		return h.modelChanges(ctx, setting, value)
	case "llm timeout", "quick timeout":
		if _, err := strconv.ParseUint(value, 10, 32); err != nil {
			return nil, nil, fmt.Errorf("%q is not a whole number of seconds", value)
		}
	case "verdicts", "on-error":
		key = lastInLine(s.Config().Judges).Name + "." + key
	default:
		return nil, nil, errors.New(judgeUsage)
	}
	return []config.JudgeChange{{Key: key, Value: value}}, nil, nil
}

func (h hook) modelChanges(ctx context.Context, judge, model string) (_ []config.JudgeChange, warnings []string, _ error) {
	if judge == "llm" && model == chatModel {
		return lentModel(judge, ""), nil, nil
	}
	switch err := h.usable(ctx, judge, model); {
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
func (h hook) savedJudges() config.Judges { return config.Load(h.System, effect.Workspace{}).Judges }

func lastInLine(judges config.Judges) config.Judge {
	if judges.Mode == config.JudgeQuick {
		return judges.Quick
	}
	return judges.LLM
}

// save writes the changes to the user's file, lets them replace a flag's values, and reports in r.
func (h hook) save(s *session.Session, changes []config.JudgeChange, r *reply) error {
	file, err := config.SetJudges(h.System, changes...)
	if err != nil {
		return err
	}
	var keys []string
	for _, change := range changes {
		keys = append(keys, "judge."+change.Key)
		if config.Shadows(h.System, s.Workspace, change.Key) {
			r.warnings = append(r.warnings, "this project's .stile.toml sets judge."+change.Key+" itself, and its value holds here")
		}
	}
	r.lines = append(r.lines, fmt.Sprintf("Saved %s in %s.", strings.Join(keys, ", "), h.System.Abbreviate(file)))
	return s.Unchoose(keys...)
}

// values returns what a setting can be given.
func (h hook) values(ctx context.Context, setting string) (options []option) {
	switch setting {
	case "mode":
		return described(
			string(config.QuickThenLLM), "The quick judge, then the LLM judge for what it does not allow",
			string(config.JudgeLLM), "A chat model reasons about each call",
			string(config.JudgeQuick), "A classifier answers three questions",
			string(config.JudgeOff), "You do")
	case "llm timeout", "quick timeout":
		return append(plain(strings.Fields("5 10 15 25 30 60")), offer("0", "0", "Back to the default"))
	case "verdicts", "on-error":
		return plain(config.JudgeChoices(strings.ReplaceAll(setting, "-", "_")))
	case "llm":
		options = described(chatModel, "Same as the chat model (follows /model)")
		fallthrough
	case "quick":
		models, _ := h.models(ctx, setting, "") // any can still be typed
		for _, m := range models {
			if m.signedIn {
				options = append(options, offer(m.name, m.name, ""))
			}
		}
	}
	return options
}
