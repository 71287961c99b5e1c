package effect

import (
	"context"
	"encoding/json"
	"errors"
)

// Models are what a host lends to a judge whose api is "host", under the host's own
// login. A nil function lends nothing of its kind, so that judge fails and never allows.
//
// The functions run only for a call that reaches such a judge, and must return once ctx
// ends, which is a timeout. An error that wraps [ErrNoModel] is model-unresolved, one that
// wraps [ErrNoLogin] is auth-failed, and any other is call-failed. The user reads its text.
type Models struct {
	// ChatModel names the model that the user is chatting with, if that is known. The audit
	// records it, and neither the answers nor the faults of one model count for the next.
	ChatModel string
	// Chat serves the LLM judge. It returns the arguments, in JSON, of each tool call in
	// the model's answer. Prose is no answer: for that it returns none, and no error.
	Chat func(ctx context.Context, request ChatRequest) (arguments []string, err error)
	// Classify serves the quick judge. It returns a JSON object with an answer under the id
	// of each question, which stile checks:
	//
	//	{"reversible": {"type": "noul", "noul": 0.9},
	//	 "hazard": {"type": "choice", "probabilities": {"none": 0.97, "force_push": 0.03}}}
	Classify func(ctx context.Context, request ClassifyRequest) (answers json.RawMessage, err error)
}

// ChatRequest is one question to a chat model, which is to answer by calling the one tool.
// The model must get nothing else: no other tool, and nothing of the agent's conversation.
type ChatRequest struct {
	// Model is the name in the configuration. Empty means the chat model.
	Model        string
	System, User string

	ToolName, ToolDescription string
	ToolSchema                json.RawMessage // a JSON Schema of the arguments
}

// ClassifyRequest asks a System One model some questions about a state.
type ClassifyRequest struct {
	// Model is the name in the configuration, and is never empty.
	Model string
	State json.RawMessage // an object
	// Questions is an object of {"type", "instructions", "criteria"} by id. The type
	// is "choice" or, for yes or no, "noul", which some libraries call "bool".
	Questions json.RawMessage
}

// The failures of a lent model that have a reason of their own.
var (
	ErrNoModel = errors.New("the agent has no such model")
	ErrNoLogin = errors.New("the agent is not signed in for this model")
)
