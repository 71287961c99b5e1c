// Package judge lets a model settle a call that the rules leave under review.
//
// A [Judge] asks one model for its [Opinion] of a dossier. A [Panel] puts a call
// to the judges in line, and keeps what must hold from one hook to the next.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge/dossier"
	"github.com/stile/stile/internal/settle/judge/model"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// Judge is one model, with its settings.
type Judge struct {
	config.Judge
	System paths.System
	// Debug keeps the raw replies in [RepliesFile].
	Debug bool

	host       string // the host whose call is judged
	hostModels effect.Models
}

// InLine returns the judges that the settings run, in order.
func InLine(sys paths.System, settings config.Judges) (line []Judge) {
	for _, judge := range settings.InLine() {
		line = append(line, Judge{Judge: judge, System: sys, Debug: settings.Debug})
	}
	return line
}

// OnTrial is [InLine] or, while the mode is off, the judges that can be reached,
// so that one can be tried before it is given a say.
func OnTrial(sys paths.System, settings config.Judges) ([]Judge, error) {
	if settings.Mode != config.JudgeOff {
		return InLine(sys, settings), nil
	}
	settings.Mode = config.QuickThenLLM
	line := slices.DeleteFunc(InLine(sys, settings), func(j Judge) bool { return !j.Reachable() })
	if len(line) == 0 {
		return nil, errors.New("no judge has a server: `stile judge set` chooses one")
	}
	return line, nil
}

// Unresolved says which setting the judge lacks, or is empty.
func (j Judge) Unresolved() string {
	switch {
	case j.API == config.Host && j.Model == "" && j.Quick():
		return "judge.quick.model is not set"
	case j.API == config.Host:
	case j.BaseURL == "":
		return "judge." + j.Name + ".base_url is not set"
	case j.Model == "" && !j.Quick():
		return "judge." + j.Name + ".model is not set"
	}
	return ""
}

// file names a record of this model at this server, so that another starts afresh.
func (j Judge) file(kind string) string {
	return j.System.State + "/judge/" + j.Name + "-" + textfile.Name(fmt.Sprintln(j.API, j.BaseURL, j.Model)) + "." + kind
}

// A Question is a dossier as one judge reads it.
type Question struct {
	// Key is the same for two questions only if the model would get the same request.
	Key string

	text  string
	fault Opinion // why it cannot be asked
}

// Question words a dossier for the judge.
func (j Judge) Question(d *dossier.Dossier) Question {
	if why := Cause(d.Call.Dropped); why == dossier.OverBudget {
		return Question{fault: fault(why, "the call is longer than context_budget")}
	} else if why != "" {
		return Question{fault: fault(why, "part of the call looks like a secret, and cannot be shown or safely left out")}
	}
	if !j.Quick() {
		return j.newQuestion(cmp.Or(j.Instructions, rubric), d.Prompt())
	}
	state, err := d.State()
	if err != nil {
		return Question{fault: fault(InternalError, err.Error())}
	}
	return j.newQuestion(questions, string(state))
}

func (j Judge) newQuestion(rules, text string) Question {
	return Question{Key: textfile.Name(fmt.Sprintf("%q", []string{j.file("") + j.source(), j.ReasoningEffort, rules, text})), text: text}
}

// Ask makes one request within the judge's timeout. It heeds no breaker and no earlier answer.
func (j Judge) Ask(ctx context.Context, q Question) Opinion {
	if q.fault.Fault != "" {
		return q.fault
	}
	if lacking := cmp.Or(j.missingHostModel(), j.Unresolved()); lacking != "" {
		return fault(ModelUnresolved, lacking)
	}
	ctx, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	client, err := j.backend(ctx)
	if err != nil {
		return fault(AuthFailed, err.Error())
	}
	var opinion Opinion
	start := time.Now()
	if j.Quick() {
		opinion, err = askQuick(ctx, client, q.text)
	} else {
		opinion, err = j.askLLM(ctx, client, q.text)
	}
	switch refusal, refused := errors.AsType[*model.StatusError](err); {
	case errors.Is(err, effect.ErrNoModel):
		opinion = fault(ModelUnresolved, err.Error())
	case errors.Is(err, effect.ErrNoLogin), refused && refusal.Unauthorized():
		opinion = fault(AuthFailed, err.Error())
	case err != nil && ctx.Err() != nil:
		opinion = fault(Timeout, "no answer came within "+j.Timeout.String())
	case refused:
		opinion = Opinion{Fault: CallFailed, Reason: err.Error(), Status: refusal.Status}
	case err != nil:
		opinion = fault(CallFailed, err.Error())
	}
	opinion.Called, opinion.LatencyMS = true, time.Since(start).Milliseconds()
	return opinion
}

// Models lists what the judge's server offers.
func (j Judge) Models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, j.Timeout)
	defer cancel()
	client, err := j.client(ctx)
	if err != nil {
		return nil, err
	}
	return client.Models(ctx)
}

// A backend is a model at a server, or one of a host's own.
type backend interface {
	Chat(ctx context.Context, chat model.Chat) (arguments []string, err error)
	Classify(ctx context.Context, state []byte, questions string) (model.Odds, error)
}

func (j Judge) backend(ctx context.Context) (backend, error) {
	if j.API != config.Host {
		return j.client(ctx)
	}
	return model.HostClient{Model: j.Model, Models: j.hostModels, OnReply: j.logReply}, nil
}

func (j Judge) client(ctx context.Context) (model.Client, error) {
	key, err := model.Key(ctx, j.System, j.Judge)
	return model.Client{Judge: j.Judge, Key: key, OnReply: j.logReply}, err
}

// RepliesFile is where the debug setting keeps the models' replies.
func RepliesFile(sys paths.System) string { return sys.State + "/judge/replies.jsonl" }

type rawReply struct {
	At     time.Time `json:"time"`
	Judge  string    `json:"judge"`
	Model  string    `json:"model"`
	Status int       `json:"status,omitempty"`
	Body   string    `json:"body"`
}

func (j Judge) logReply(status int, body string) {
	const limit = 8 << 20
	if j.Debug { // so a failure to write it is ignored
		_ = logFile[rawReply]{RepliesFile(j.System), limit}.add(rawReply{time.Now(), j.Name, j.Model, status, secret.Redact(body)})
	}
}
