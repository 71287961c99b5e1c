package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
)

// A Chat is one question to a chat model, which answers by calling one tool.
type Chat struct {
	System, User string
	Tool         Tool
	// Workarounds are those that the server is known to need.
	Workarounds []Workaround
}

// Tool is the function that a model is to call. Its JSON form is OpenAI's.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
}

// A Workaround is a change to the usual request, for a server or a model that refuses that.
type Workaround string

// The workarounds.
const (
	// Unforced leaves the tool call to the model.
	Unforced Workaround = "unforced"
	// NoReasoning sets the effort to "none", without which OpenAI's newer models take no tools in chat completions.
	NoReasoning Workaround = "no-reasoning"
	// Responses uses OpenAI's API of that name, for its models that take tools nowhere else.
	Responses Workaround = "responses"
)

// Workarounds returns all of them.
func Workarounds() []Workaround { return []Workaround{Unforced, NoReasoning, Responses} }

func (chat Chat) uses(c Workaround) bool { return slices.Contains(chat.Workarounds, c) }

// WorkaroundFor returns the workaround that a server's refusal of the chat calls for, or "" if none is left to try.
func (chat Chat) WorkaroundFor(err error, judge config.Judge) Workaround {
	e, refused := errors.AsType[*StatusError](err)
	if !refused || e.Status/100 != 4 || e.transient() || e.Unauthorized() {
		return ""
	}
	said := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(e.body))
	completions := judge.API == config.OpenAI && !chat.uses(Responses)
	switch {
	case completions && strings.Contains(said, "reasoning_effort") && judge.ReasoningEffort == "" && !chat.uses(NoReasoning):
		return NoReasoning
	case completions && (strings.Contains(said, "/responses") || strings.Contains(said, "reasoning_effort") && chat.uses(NoReasoning)):
		return Responses
	case strings.Contains(said, "tool_choice") && !chat.uses(Unforced):
		return Unforced
	}
	return ""
}

// Chat returns the arguments of each tool call in the model's answer, whatever
// the tool's name, which some servers rewrite. They may not be valid JSON.
func (c Client) Chat(ctx context.Context, chat Chat) (arguments []string, err error) {
	var reply gjson.Result
	var list, calls string
	switch {
	case c.Judge.API == config.Anthropic:
		list, calls = "content", `content.#(type=="tool_use")#.input`
		reply, err = post(ctx, c, "/messages", c.anthropicRequest(chat))
	case chat.uses(Responses):
		list, calls = "output", `output.#(type=="function_call")#.arguments`
		reply, err = post(ctx, c, "/responses", c.responsesRequest(chat))
	default:
		list, calls = "choices", "choices.0.message.tool_calls.#.function.arguments"
		reply, err = post(ctx, c, "/chat/completions", c.openAIRequest(chat))
	}
	if err != nil {
		return nil, err
	}
	if !reply.Get(list).IsArray() {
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
	effort := c.Judge.ReasoningEffort
	if effort == "" && chat.uses(NoReasoning) {
		effort = "none"
	}
	return openAIRequest{
		Model: c.Judge.Model, Messages: []message{{"system", chat.System}, {"user", chat.User}},
		Tools: []openAITool{{"function", chat.Tool}}, ToolChoice: chat.openAIChoice(), ReasoningEffort: effort,
	}
}

func (chat Chat) openAIChoice() string {
	if chat.uses(Unforced) {
		return "auto"
	}
	return "required" // llama.cpp ignores the form that names the tool
}

type responsesRequest struct {
	Model        string          `json:"model,omitempty"`
	Instructions string          `json:"instructions"`
	Input        []message       `json:"input"`
	Tools        []responsesTool `json:"tools"`
	ToolChoice   string          `json:"tool_choice"`
	Reasoning    struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	// Store is true unless it is sent, and the server would keep the call.
	Store bool `json:"store"`
}

type responsesTool struct {
	Type string `json:"type"`
	Tool
	Strict bool `json:"strict"`
}

func (c Client) responsesRequest(chat Chat) responsesRequest {
	request := responsesRequest{
		Model: c.Judge.Model, Instructions: chat.System, Input: []message{{"user", chat.User}},
		Tools: []responsesTool{{Type: "function", Tool: chat.Tool}}, ToolChoice: chat.openAIChoice(),
	}
	request.Reasoning.Effort = c.Judge.ReasoningEffort
	return request
}

// maxTokens leaves room for the thinking that newer models cannot do without, and that counts against it.
const maxTokens = 4096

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
	if chat.uses(Unforced) {
		choice = anthropicChoice{Type: "auto"}
	}
	return anthropicRequest{
		Model: c.Judge.Model, MaxTokens: maxTokens, System: chat.System, Messages: []message{{"user", chat.User}},
		Tools: []anthropicTool{anthropicTool(chat.Tool)}, ToolChoice: choice,
	}
}
