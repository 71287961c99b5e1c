package judge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// Borrowing returns the judge with the models that a host lends. Only the api "host" uses them.
func (j Judge) Borrowing(host string, models effect.Models) Judge {
	if j.API == config.Host {
		j.host, j.hostModels = host, models
	}
	return j
}

// ModelLabel is the judge's model as the user sees it named.
func ModelLabel(j config.Judge) string {
	if j.API == config.Host && !j.Quick() {
		return cmp.Or(j.Model, "chat-model")
	}
	return j.Model
}

func (j Judge) modelName() string {
	if j.Quick() {
		return j.Model
	}
	return cmp.Or(j.Model, j.hostModels.ChatModel, ModelLabel(j.Judge))
}

// source names the host and, if no model is set, its chat model: the same settings can stand for several.
func (j Judge) source() string {
	if j.Model != "" {
		return j.host
	}
	return strings.TrimSpace(j.host + " " + j.hostModels.ChatModel)
}

// missingHostModel says that the host provides no model for this judge, or is empty.
func (j Judge) missingHostModel() string {
	if j.API != config.Host || j.Quick() && j.hostModels.Classify != nil || !j.Quick() && j.hostModels.Chat != nil {
		return ""
	}
	return fmt.Sprintf("judge.%s.api is host, but %s lends no model for it", j.Name, cmp.Or(j.host, "the caller"))
}

func (j Judge) hostAdvice(cause Cause) string {
	switch {
	case j.missingHostModel() != "":
		return "Use an agent that lends one, or give the judge a server with `stile judge set`."
	case cause == ModelUnresolved:
		return "Set judge." + j.Name + ".model to a name that the agent knows."
	case cause == NoToolCall:
		return "Choose a model that can call tools."
	case cause == AuthFailed:
		return "Sign in to the agent. A key that only a project's settings give it is not used."
	}
	return "Check that the agent itself gets an answer outside this project."
}
