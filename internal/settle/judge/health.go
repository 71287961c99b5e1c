package judge

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/judge/dossier"
	"github.com/stile/stile/internal/sys/textfile"
)

// After so many failed requests in a row, a judge is left alone for the cooldown.
const (
	maxStrikes = 3
	cooldown   = time.Minute
)

// An Incident is a call on which a judge gave no verdict. One with no cause is
// the verdict that follows, so a healthy judge writes nothing.
type Incident struct {
	At      time.Time `json:"time"`
	Session string    `json:"session,omitempty"` // a hash of its id
	Cause   Cause     `json:"cause,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	// Strike marks a request that failed.
	Strike bool `json:"strike,omitempty"`
	// Source is set for a lent model, so that one host's faults do not stop another's.
	Source string `json:"source,omitempty"`
}

// Health is how a judge has fared. The breaker is shared by all sessions.
type Health struct {
	// Defers counts the calls on which it gave no verdict, and Last is the latest.
	Defers int       `json:"defers"`
	Last   *Incident `json:"last,omitempty"`
	// Recovered reports a verdict since then.
	Recovered bool `json:"recovered"`
	// Strikes counts the failed requests in a row.
	Strikes        int `json:"failuresInARow"`
	BreakerSeconds int `json:"breakerOpenSeconds"`
}

func (j Judge) incidents() logFile[Incident] { return logFile[Incident]{j.file("health"), 64 << 10} }

// Health covers one session or, with no id, the last day of all.
func (j Judge) Health(session string) Health {
	var h Health
	var struck time.Time
	hashed := textfile.Name(session)
	for _, incident := range j.incidents().read("") {
		if source := j.source(); source != "" && incident.Source != source {
			continue
		}
		if incident.Strike {
			h.Strikes, struck = h.Strikes+1, incident.At
		} else if incident.Cause == "" {
			h.Strikes = 0
		}
		switch {
		case incident.Cause == "":
			h.Recovered = h.Defers > 0
		case incident.Session == hashed && session != "", session == "" && time.Since(incident.At) < 24*time.Hour:
			h.Defers, h.Last, h.Recovered = h.Defers+1, &incident, false
		}
	}
	// More than the cooldown is left only if the clock was put back.
	if left := cooldown - time.Since(struck); h.Strikes >= maxStrikes && 0 < left && left <= cooldown {
		h.BreakerSeconds = int(math.Ceil(left.Seconds()))
	}
	return h
}

// String is the suffix for a status line, and empty while all is well.
func (h Health) String() string {
	switch {
	case h.BreakerSeconds > 0:
		return fmt.Sprintf("breaker open %ds", h.BreakerSeconds)
	case h.Defers == 0:
		return ""
	case h.Recovered:
		return fmt.Sprintf("defers x%d", h.Defers)
	}
	return fmt.Sprintf("%s x%d", h.Last.Cause, h.Defers)
}

// Status is the judge's part of a status line.
func (j Judge) Status(session string) string {
	status := strings.TrimSuffix(j.Name+":"+ModelLabel(j.Judge), ":")
	if j.Unresolved() != "" {
		status += " (unresolved)"
	}
	return strings.TrimSuffix(status+" | "+j.Health(session).String(), " | ")
}

// recordHealth logs an opinion if it is a fault, or the first verdict after one.
func (j Judge) recordHealth(session string, before Health, o Opinion) error {
	if o.Fault == "" && before.Strikes == 0 && (before.Defers == 0 || before.Recovered) {
		return nil
	}
	incident := Incident{At: time.Now(), Source: j.source()}
	if o.Fault != "" {
		incident = Incident{incident.At, textfile.Name(session), o.Fault, o.Reason, o.Called && o.Fault.Failure(), incident.Source}
	}
	return j.incidents().add(incident)
}

// Probe asks even while the breaker is open, and closes it if the judge answers.
func (j Judge) Probe(ctx context.Context, d *dossier.Dossier) (Opinion, error) {
	opinion := j.Ask(ctx, j.Question(d))
	if opinion.Fault != "" {
		return opinion, nil
	}
	return opinion, j.recordHealth("", j.Health(""), opinion)
}

// Advice says what to try after a fault. It may ask the server for its models.
func (j Judge) Advice(ctx context.Context, o Opinion) string {
	cause, table := o.Fault, "judge."+j.Name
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
		if o.Status != 0 && o.Status != http.StatusNotFound {
			return "The server is up, and its own words are above. `stile judge set` changes the model and its settings."
		}
		return "Check that the server is up, and that " + j.BaseURL + " is the address of its " + string(j.API) + " API."
	default:
		return "Such a call goes to a person."
	}
}
