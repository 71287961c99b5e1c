package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/judge/dossier"
)

// Probe asks even while the breaker is open, and closes it if the judge answers.
func (j Judge) Probe(ctx context.Context, d *dossier.Dossier) (Opinion, error) {
	opinion := j.Ask(ctx, j.Pose(d))
	if opinion.Fault != "" {
		return opinion, nil
	}
	return opinion, j.note("", j.Health(""), opinion)
}

// Advice says what to try after a fault. It may ask the server for its models.
func (j Judge) Advice(ctx context.Context, cause Cause) string {
	table := "judge." + j.Name
	if j.API == config.Host && (cause.Failure() && cause != Timeout || cause == NoToolCall) {
		return j.hostAdvice(cause)
	}
	switch cause {
	case ModelUnresolved:
		return "Run `stile judge set`."
	case AuthFailed:
		return "Check " + table + ".api_key_env or api_key_command. A variable must be set where the agent is started."
	case Timeout:
		return "Raise " + table + ".timeout, keep the model loaded, or switch its reasoning off."
	case NoToolCall, UnrecognizedVerdict:
		return "Choose a model that can call tools. With judge.debug on, its replies are kept in " + j.System.Abbreviate(RepliesFile(j.System)) + "."
	case CallFailed:
		const most = 10
		if models, _ := j.Models(ctx); len(models) > 0 && !slices.Contains(models, j.Model) {
			return "The server does not list that model. It has, among others: " + strings.Join(models[:min(most, len(models))], ", ") + "."
		}
		return "Check that the server is up, and that " + j.BaseURL + " is the address of its " + string(j.API) + " API."
	default:
		return "Such a call goes to a person."
	}
}
