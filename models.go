package stile

import "github.com/stile/stile/internal/effect"

type (
	// Models are what a caller lends, in [Call], to a judge whose api is "host".
	Models = effect.Models
	// ChatRequest is one question to a chat model, which answers by calling one tool.
	ChatRequest = effect.ChatRequest
	// ClassifyRequest asks a System One model some questions about a state.
	ClassifyRequest = effect.ClassifyRequest
)

// A lent model wraps one of these to say why it failed. No failure allows.
var (
	ErrNoModel = effect.ErrNoModel
	ErrNoLogin = effect.ErrNoLogin
)
