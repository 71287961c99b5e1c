package copilot

import (
	"github.com/stile/stile/internal/host"
)

// transcript is the path of the file in which Copilot logs a session's events.
type transcript string

// UserMessages implements [effect.Conversation]. A message with a source comes from a skill, an agent or Copilot itself.
func (t transcript) UserMessages() (said []string, _ error) {
	for row, err := range host.Rows(string(t), host.Whole, `"user.message"`) {
		if err != nil {
			return nil, err
		}
		source := row.Get("data.source").Str
		if row.Get("type").Str == "user.message" && (source == "" || source == "user") && !row.Get("agentId").Exists() && !row.Get("data.isAutopilotContinuation").Bool() {
			said = append(said, row.Get("data.content").Str)
		}
	}
	if len(said) == 0 {
		return nil, host.ErrNoMessages
	}
	return said, nil
}
