package dossier

import (
	"unicode/utf8"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/redact"
)

// The caps on the user's messages, in characters.
const (
	maxMessage  = 4000
	maxMessages = 24000
)

// Hear adds all of the user's messages or none, because the one that is cut or
// missing may take back what another asks for.
func (d *Dossier) Hear(conversation effect.Conversation) {
	d.Messages, d.MessagesDropped = userMessages(conversation)
}

func userMessages(conversation effect.Conversation) (messages []string, dropped string) {
	if conversation == nil {
		return nil, unknown
	}
	typed, err := conversation.UserMessages()
	if err != nil {
		return nil, unknown
	}
	total := 0
	for _, message := range typed {
		length := utf8.RuneCountInString(message)
		if total += length; length > maxMessage || total > maxMessages {
			return nil, overTotalCap
		}
		messages = append(messages, redact.Text(message))
	}
	return messages, ""
}

// Said is a [effect.Conversation] that is already at hand.
type Said []string

// UserMessages implements [effect.Conversation].
func (s Said) UserMessages() ([]string, error) { return s, nil }
