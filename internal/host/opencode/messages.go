package opencode

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
)

// history is a session's messages of the role "user", each a list of text parts.
type history struct {
	messages gjson.Result
	subagent bool
}

func historyOf(e *host.Event) history {
	return history{e.Get("messages"), e.Get("sessionID").Str != e.Call.Session}
}

// UserMessages implements [effect.Conversation].
func (h history) UserMessages() ([]string, error) {
	if h.subagent {
		return nil, host.ErrSubagent
	}
	if !h.messages.IsArray() {
		return nil, errors.New("the history lacks the latest prompt")
	}
	var said []string
	for _, message := range h.messages.Array() {
		var texts []string
		for _, part := range message.Array() {
			if command := part.Get("metadata.stileCommand"); command.Exists() {
				texts = append(texts, command.Str)
			} else if !part.Get("synthetic").Bool() && !part.Get("ignored").Bool() {
				texts = append(texts, unquoted(part.Get("text").Str))
			}
		}
		if text := strings.TrimSpace(strings.Join(texts, "\n")); text != "" {
			said = append(said, text)
		}
	}
	return said, nil
}

// unquoted takes off the quotes that `opencode run` puts around a prompt with a space in it.
func unquoted(text string) string {
	if len(text) < 2 || !strings.Contains(text, " ") {
		return text
	}
	inner := strings.ReplaceAll(text[1:len(text)-1], `\"`, `"`)
	if text != `"`+strings.ReplaceAll(inner, `"`, `\"`)+`"` {
		return text
	}
	return inner
}
