package model

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/redact"
)

// Lent asks one of a host's models, as [Client] asks a server's.
type Lent struct {
	Model  string
	Models effect.Models
	// Heard, if set, gets each answer.
	Heard func(answer string)
}

// Chat is [Client.Chat]. Whether the tool call can be forced is up to the host.
func (l Lent) Chat(ctx context.Context, chat Chat) ([]string, error) {
	arguments, err := l.Models.Chat(ctx, effect.ChatRequest{
		Model: l.Model, System: chat.System, User: chat.User,
		ToolName: chat.Tool.Name, ToolDescription: chat.Tool.Description, ToolSchema: []byte(chat.Tool.Schema),
	})
	if err != nil {
		return nil, hostError{err}
	}
	l.hear(strings.Join(arguments, "\n"))
	return arguments, nil
}

// Classify is [Client.Classify].
func (l Lent) Classify(ctx context.Context, state []byte, questions string) (Odds, error) {
	answers, err := l.Models.Classify(ctx, effect.ClassifyRequest{Model: l.Model, State: state, Questions: []byte(questions)})
	if err != nil {
		return Odds{}, hostError{err}
	}
	l.hear(string(answers))
	if !gjson.ValidBytes(answers) {
		return Odds{}, errors.New("the answers are not JSON")
	}
	return readOdds(gjson.ParseBytes(answers), questions)
}

func (l Lent) hear(answer string) {
	if l.Heard != nil {
		l.Heard(answer)
	}
}

// A hostError may quote a server, and with it the host's key.
type hostError struct{ cause error }

func (e hostError) Error() string { return redact.Clipped(e.cause.Error(), maxComplaint) }
func (e hostError) Unwrap() error { return e.cause }
