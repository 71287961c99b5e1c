package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
)

// A Chat is one question to a chat model, which answers by calling one tool.
type Chat struct {
	System, User string
	Tool         Tool
	// Unforced leaves the call to the model, for a server that refuses to force it.
	Unforced bool
}

// Tool is the function that a model is to call. Its JSON form is OpenAI's.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
}

// ErrForcingRefused means that the chat may work [Chat.Unforced].
var ErrForcingRefused = errors.New("the server cannot force a tool call")

// Chat returns the arguments of each tool call in the model's answer, whatever
// the tool's name, which some servers rewrite. They may not be valid JSON.
func (c Client) Chat(ctx context.Context, chat Chat) (arguments []string, err error) {
	var reply gjson.Result
	list, calls := "choices", "choices.0.message.tool_calls.#.function.arguments"
	if c.Judge.API == config.Anthropic {
		list, calls = "content", `content.#(type=="tool_use")#.input`
		reply, err = post(ctx, c, "/messages", c.anthropicRequest(chat))
	} else {
		reply, err = post(ctx, c, "/chat/completions", c.openAIRequest(chat))
	}
	switch refusal, refused := errors.AsType[*StatusError](err); {
	case refused && !chat.Unforced && refusal.refusesForcing():
		return nil, ErrForcingRefused
	case err != nil:
		return nil, err
	case !reply.Get(list).IsArray():
		return nil, fmt.Errorf("the reply has no %s: does the server speak the %s API?", list, c.Judge.API)
	}
	for _, call := range reply.Get(calls).Array() {
		if call.Type == gjson.String {
			arguments = append(arguments, call.Str)
		} else {
			arguments = append(arguments, call.Raw)
		}
	}
	return arguments, nil
}

func (e *StatusError) refusesForcing() bool {
	said := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(e.body))
	return e.Status/100 == 4 && e.Status != http.StatusTooManyRequests && !e.Unauthorized() && strings.Contains(said, "tool_choice")
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// An openAIRequest has no temperature and no cap on tokens, on which servers and models disagree.
type openAIRequest struct {
	Model           string       `json:"model,omitempty"` // a server with one model needs no name
	Messages        []message    `json:"messages"`
	Tools           []openAITool `json:"tools"`
	ToolChoice      string       `json:"tool_choice"`
	ReasoningEffort string       `json:"reasoning_effort,omitempty"`
}

type openAITool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

func (c Client) openAIRequest(chat Chat) openAIRequest {
	choice := "required" // llama.cpp ignores the form that names the tool
	if chat.Unforced {
		choice = "auto"
	}
	return openAIRequest{
		Model: c.Judge.Model, Messages: []message{{"system", chat.System}, {"user", chat.User}},
		Tools: []openAITool{{"function", chat.Tool}}, ToolChoice: choice, ReasoningEffort: c.Judge.ReasoningEffort,
	}
}

type anthropicRequest struct {
	Model      string          `json:"model,omitempty"`
	MaxTokens  int             `json:"max_tokens"`
	System     string          `json:"system"`
	Messages   []message       `json:"messages"`
	Tools      []anthropicTool `json:"tools"`
	ToolChoice anthropicChoice `json:"tool_choice"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicChoice struct {
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

func (c Client) anthropicRequest(chat Chat) anthropicRequest {
	choice := anthropicChoice{Type: "tool", Name: chat.Tool.Name}
	if chat.Unforced {
		choice = anthropicChoice{Type: "auto"}
	}
	return anthropicRequest{
		Model: c.Judge.Model, MaxTokens: 2048, System: chat.System, Messages: []message{{"user", chat.User}},
		Tools: []anthropicTool{anthropicTool(chat.Tool)}, ToolChoice: choice,
	}
}
