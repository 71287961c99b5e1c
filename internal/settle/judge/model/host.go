package model

import (
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// HostClient asks one of a host's models, as [Client] asks a server's.
type HostClient struct {
	Model  string
	Models effect.Models
	// OnReply gets each answer, with no status.
	OnReply func(status int, body string)
}

// Chat is [Client.Chat]. Whether the tool call can be forced is up to the host.
func (h HostClient) Chat(ctx context.Context, chat Chat) ([]string, error) {
	arguments, err := h.Models.Chat(ctx, effect.ChatRequest{
		Model: h.Model, System: chat.System, User: chat.User,
		ToolName: chat.Tool.Name, ToolDescription: chat.Tool.Description, ToolSchema: chat.Tool.Schema,
	})
	if err != nil {
		return nil, hostError{err}
	}
	h.OnReply(0, strings.Join(arguments, "\n"))
	return arguments, nil
}

// Classify is [Client.Classify].
func (h HostClient) Classify(ctx context.Context, state []byte, questions string) (Odds, error) {
	answers, err := h.Models.Classify(ctx, effect.ClassifyRequest{Model: h.Model, State: state, Questions: []byte(questions)})
	if err != nil {
		return Odds{}, hostError{err}
	}
	h.OnReply(0, string(answers))
	if !gjson.ValidBytes(answers) {
		return Odds{}, errors.New("the answers are not JSON")
	}
	return readOdds(gjson.ParseBytes(answers), questions)
}

// A hostError may quote a server, and with it the host's key.
type hostError struct{ cause error }

func (e hostError) Error() string { return secret.Clipped(e.cause.Error(), maxErrorMessage) }
func (e hostError) Unwrap() error { return e.cause }
