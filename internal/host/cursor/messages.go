package cursor

import (
	"strings"

	"github.com/stile/stile/internal/host"
)

// transcript is the path of the file in which Cursor keeps a conversation.
type transcript string

// UserMessages implements [effect.Conversation]. Cursor puts what was typed last in a row, after what it attaches.
func (t transcript) UserMessages() (said []string, _ error) {
	const opening, closing = "<user_query>", "</user_query>"
	if strings.Contains(string(t), "/subagents/") {
		return nil, host.ErrSubagent
	}
	for row, err := range host.Rows(string(t), host.Whole, opening) {
		if err != nil {
			return nil, err
		}
		text, closed := strings.CutSuffix(strings.TrimSpace(row.Get("message.content.0.text").Str), closing)
		if at := strings.LastIndex(text, opening); row.Get("role").Str == "user" && closed && at >= 0 {
			said = append(said, strings.TrimSpace(text[at+len(opening):]))
		}
	}
	if len(said) == 0 {
		return nil, host.ErrNoMessages
	}
	return said, nil
}
