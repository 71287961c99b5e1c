package gemini

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
)

// transcript is the path of the file in which Gemini keeps a conversation.
type transcript string

// UserMessages implements [effect.Conversation].
func (t transcript) UserMessages() ([]string, error) {
	var h history
	for row, err := range host.Rows(string(t), host.Whole) {
		if err != nil {
			return nil, err
		}
		h.add(row)
	}
	said := h.said()
	if len(said) == 0 {
		return nil, host.ErrNoMessages
	}
	return said, nil
}

// history is the turns of a conversation, up to some row of its transcript.
type history []turn

type turn struct {
	id      string
	text    string // of a turn in the user's name
	byModel bool
}

func (h *history) add(row gjson.Result) {
	find := func(id string) int { return slices.IndexFunc(*h, func(t turn) bool { return t.id == id }) }
	if rewound := row.Get("$rewindTo"); rewound.Exists() {
		*h = (*h)[:max(find(rewound.Str), 0)]
		return
	}
	id, kind := row.Get("id").Str, row.Get("type").Str
	switch {
	case find(id) >= 0: // a row is written again as its tools finish
	case kind == "user":
		*h = append(*h, turn{id: id, text: typed(row)})
	case kind == "gemini":
		*h = append(*h, turn{id: id, byModel: row.Get("model").Exists()})
	}
}

// said returns only what a model replied to. That leaves out what Gemini slips
// in under the user's name: summaries, the output of ! commands, the editor's state.
func (h history) said() (messages []string) {
	for i := 1; i < len(h); i++ {
		if h[i].byModel && h[i-1].text != "" {
			messages = append(messages, h[i-1].text)
		}
	}
	return messages
}

// typed returns the user's own words in a row. Where a file or a project's
// command was expanded into the content, those are its displayContent.
func typed(row gjson.Result) string {
	parts := row.Get("displayContent")
	if !parts.Exists() {
		parts = row.Get("content")
	}
	text := strings.TrimSpace(parts.Get("0.text").Str)
	if hint, ok := strings.CutPrefix(text, "User steering update:\n<user_input>"); ok {
		hint, _, _ = strings.Cut(hint, "</user_input>")
		return strings.TrimSpace(hint)
	}
	if strings.HasPrefix(text, "<hook_context>") { // a briefing leads a headless run's prompt
		_, text, _ = strings.Cut(text, "</hook_context>")
	}
	if text == "Please continue." || strings.HasPrefix(text, "System: ") || parts.Get("#(functionResponse)").Exists() {
		return ""
	}
	return strings.TrimSpace(text)
}
