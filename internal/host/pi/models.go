package pi

import (
	"context"
	"encoding/json"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// Lends implements [host.Lender]: pi's registry has models of both kinds.
func (Host) Lends(config.Judge) bool { return true }

// A model is an entry of pi's registry.
type model struct {
	name     string // provider/id
	signedIn bool
}

// models lists the models that could serve a judge: all, or the one that is named.
func (h hook) models(ctx context.Context, judge, named string) (models []model, err error) {
	listed, err := h.extension.ask(ctx, "models", struct {
		Classifiers bool   `json:"classifiers"`
		Named       string `json:"named"`
	}{judge == "quick", named})
	for _, m := range listed.Array() {
		models = append(models, model{m.Get("name").Str, m.Get("signedIn").Bool()})
	}
	return models, err
}

// usable returns why a judge cannot use the model of that name, or nil.
func (h hook) usable(ctx context.Context, judge, named string) error {
	if named == "" {
		return effect.ErrNoModel
	}
	switch found, err := h.models(ctx, judge, named); {
	case err != nil:
		return err
	case len(found) == 0:
		return effect.ErrNoModel
	case !found[0].signedIn:
		return effect.ErrNoLogin
	}
	return nil
}

func (h hook) lent() effect.Models {
	return effect.Models{ChatModel: h.Get("chatModel").Str, Chat: h.chat, Classify: h.classify}
}

func (h hook) chat(ctx context.Context, request effect.ChatRequest) (arguments []string, err error) {
	if request.Model == "" {
		request.Model = h.Get("chatModel").Str
	}
	if err := h.usable(ctx, "llm", request.Model); err != nil {
		return nil, err
	}
	type tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	calls, err := h.extension.ask(ctx, "chat", struct {
		Model  string `json:"model"`
		System string `json:"system"`
		User   string `json:"user"`
		Tool   tool   `json:"tool"`
	}{request.Model, request.System, request.User, tool{request.ToolName, request.ToolDescription, request.ToolSchema}})
	for _, call := range calls.Array() {
		arguments = append(arguments, call.Raw)
	}
	return arguments, err
}

func (h hook) classify(ctx context.Context, request effect.ClassifyRequest) (json.RawMessage, error) {
	if err := h.usable(ctx, "quick", request.Model); err != nil {
		return nil, err
	}
	answers, err := h.extension.ask(ctx, "classify", struct {
		Model     string          `json:"model"`
		State     json.RawMessage `json:"state"`
		Questions json.RawMessage `json:"questions"`
	}{request.Model, request.State, request.Questions})
	return json.RawMessage(answers.Raw), err
}
