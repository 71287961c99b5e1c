package model

import (
	"context"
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

// Tool is the function that a model is to call.
type Tool struct {
	Name, Description string
	Schema            string // JSON
}

// ErrForcingRefused means that the chat may work [Chat.Unforced].
var ErrForcingRefused = errors.New("the server cannot force a tool call")

// Chat returns the arguments of each tool call in the model's answer, whatever
// the tool's name, which some servers rewrite. They may not be valid JSON.
func (c Client) Chat(ctx context.Context, chat Chat) (arguments []string, err error) {
	route, body, list, calls := "/chat/completions", c.openAI, "choices", "choices.0.message.tool_calls.#.function.arguments"
	if c.Judge.API == config.Anthropic {
		route, body, list, calls = "/messages", c.anthropic, "content", `content.#(type=="tool_use")#.input`
	}
	reply, err := c.post(ctx, route, body(chat))
	switch refusal, refused := errors.AsType[*StatusError](err); {
	case refused && !chat.Unforced && refusal.ofForcing():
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

func (e *StatusError) ofForcing() bool {
	said := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(e.body))
	return e.Status/100 == 4 && e.Status != http.StatusTooManyRequests && !e.Unauthorized() && strings.Contains(said, "tool_choice")
}

// openAI forces by "required", since llama.cpp ignores the named form. It sets
// no temperature and no cap on tokens, on which servers and models disagree.
func (c Client) openAI(chat Chat) []byte {
	choice, effort := "required", ""
	if chat.Unforced {
		choice = "auto"
	}
	if c.Judge.ReasoningEffort != "" {
		effort = `,"reasoning_effort":` + string(quote(c.Judge.ReasoningEffort))
	}
	return fmt.Appendf(nil, `{%s"messages":[{"role":"system","content":%s},{"role":"user","content":%s}],`+
		`"tools":[{"type":"function","function":{"name":%s,"description":%s,"parameters":%s}}],"tool_choice":%q%s}`,
		c.modelMember(), quote(chat.System), quote(chat.User), quote(chat.Tool.Name), quote(chat.Tool.Description), chat.Tool.Schema, choice, effort)
}

func (c Client) anthropic(chat Chat) []byte {
	choice := `{"type":"tool","name":` + string(quote(chat.Tool.Name)) + `}`
	if chat.Unforced {
		choice = `{"type":"auto"}`
	}
	return fmt.Appendf(nil, `{%s"max_tokens":2048,"system":%s,"messages":[{"role":"user","content":%s}],`+
		`"tools":[{"name":%s,"description":%s,"input_schema":%s}],"tool_choice":%s}`,
		c.modelMember(), quote(chat.System), quote(chat.User), quote(chat.Tool.Name), quote(chat.Tool.Description), chat.Tool.Schema, choice)
}
