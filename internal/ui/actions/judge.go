package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/sys/paths"
)

// A JudgeEditor changes the judges' settings in the user's configuration, for `stile judge set` and /stile judge.
type JudgeEditor struct {
	System    paths.System
	Workspace effect.Workspace
}

// Judges returns the settings as they now are.
func (e JudgeEditor) Judges() config.Judges { return config.Load(e.System, e.Workspace).Judges }

// LastJudge returns the judge that has the last word.
func LastJudge(judges config.Judges) config.Judge {
	if judges.Mode == config.JudgeQuick {
		return judges.Quick
	}
	return judges.LLM
}

// JudgeKey returns the whole key for a typed one. A key that names no judge belongs to the [LastJudge].
func JudgeKey(judges config.Judges, typed string) string {
	key := strings.ReplaceAll(typed, "-", "_")
	if slices.Contains([]string{"model", "base_url", "api", "api_key_env", "api_key_command", "timeout", "verdicts", "on_error"}, key) {
		return LastJudge(judges).Name + "." + key
	}
	return key
}

// OnError returns the value of a judge's on_error.
func OnError(j config.Judge) string {
	if j.DenyOnError {
		return judge.Deny
	}
	return judge.Defer
}

// Settings returns the keys that a menu offers, each with its value.
func (e JudgeEditor) Settings() [][]string {
	judges := e.Judges()
	rows := [][]string{{"mode", string(judges.Mode)}}
	for _, j := range []config.Judge{judges.LLM, judges.Quick} {
		for _, row := range [][2]string{
			{"api", string(j.API)}, {"base_url", j.BaseURL}, {"api_key_env", j.KeyEnv}, {"model", j.Model},
			{"timeout", j.Timeout.String()}, {"verdicts", string(j.Verdicts)}, {"on_error", OnError(j)},
		} {
			rows = append(rows, []string{j.Name + "." + row[0], row[1]})
		}
	}
	return rows
}

// owner returns the judge that a key belongs to.
func (e JudgeEditor) owner(key string) config.Judge {
	if strings.HasPrefix(key, "quick.") {
		return e.Judges().Quick
	}
	return e.Judges().LLM
}

// Choices returns the values to offer for a key. For a model, it asks the judge's server.
func (e JudgeEditor) Choices(ctx context.Context, key string) ([]string, error) {
	j := judge.Judge{Judge: e.owner(key), System: e.System}
	if !strings.HasSuffix(key, ".model") || j.BaseURL == "" || j.API == config.Host {
		return config.JudgeChoices(key), nil
	}
	return j.Models(ctx)
}

// Save writes the changes, and returns their keys as the file spells them.
func (e JudgeEditor) Save(changes ...config.JudgeChange) (keys []string, out Output, err error) {
	file, err := config.SetJudges(e.System, changes...)
	if err != nil {
		return nil, out, err
	}
	for _, change := range changes {
		keys = append(keys, "judge."+change.Key)
		if config.Shadows(e.System, e.Workspace, change.Key) {
			out.warn("this project's .stile.toml sets judge." + change.Key + " itself, and its value holds here")
		}
	}
	out.say("Saved %s in %s.", strings.Join(keys, ", "), e.System.Abbreviate(file))
	return keys, out, nil
}

// Set saves one key, and also says which of the hosts lend its judge a model, and what keeps the value from holding.
func (e JudgeEditor) Set(hosts []*host.Host, key, value string) (Output, error) {
	_, out, err := e.Save(config.JudgeChange{Key: key, Value: value})
	if err != nil {
		return out, err
	}
	if lending := host.LendingTo(hosts, e.System, e.owner(key)); lending != nil && strings.HasSuffix(key, ".api") {
		out.say("Its model is %s.", lending)
	} else if lending != nil && strings.HasSuffix(key, ".base_url") && value != "" {
		out.warn("that server is not used while the judge's api is host")
	}
	if overruled := e.Judges().Overruled(); overruled != "" {
		out.warn(overruled)
	}
	return out, nil
}
