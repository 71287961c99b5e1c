package claude

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
)

// transcript is the file in which Claude Code keeps a conversation.
type transcript struct {
	path     string
	prompt   string // the id of the prompt that the agent is working on
	subagent bool
}

// UserMessages implements [effect.Conversation].
func (t transcript) UserMessages() ([]string, error) {
	if t.subagent {
		return nil, host.ErrSubagent
	}
	var said history
	current := false
	for row, err := range host.Rows(t.path, host.Whole, `Origin":"`, "queue") {
		if err != nil {
			return nil, err
		}
		said.add(row)
		current = current || row.Get("promptId").Str == t.prompt && row.Get("turnOrigin").Exists()
	}
	switch {
	case !current:
		return nil, errors.New("the transcript lacks the latest prompt")
	case slices.ContainsFunc(said.queued, func(text string) bool { return !strings.HasPrefix(text, "<task-notification>") }):
		return nil, errors.New("a message is still queued")
	}
	return said.messages, nil
}

// history is what the user has said, up to some row of a transcript.
type history struct {
	messages []string
	parents  []string // the row that each message follows
	queued   []string
}

func (h *history) add(row gjson.Result) {
	if row.Get("isSidechain").Bool() || row.Get("isMeta").Bool() {
		return
	}
	switch source, origin := row.Get("promptSource").Str, row.Get("origin.kind").Str; row.Get("type").Str {
	case "user":
		if source == "typed" { // at an idle prompt, so whatever seems queued was lost
			h.queued = nil
		}
		if origin == "human" || origin == "" && source == "sdk" {
			h.say(row.Get("parentUuid").Raw, row.Get("message.content"))
		}
	case "attachment":
		if a := row.Get("attachment"); a.Get("type").Str == "queued_command" && byUser(a) {
			h.say(row.Get("parentUuid").Raw, a.Get("prompt"))
		}
	case "queue-operation":
		h.move(row.Get("operation").Str, row.Get("content").Str)
	}
}

// byUser reports whether the user wrote a message that came in the middle of a turn.
func byUser(queued gjson.Result) bool {
	origin := queued.Get("origin.kind").Str
	return queued.Get("commandMode").Str == "prompt" && !queued.Get("isMeta").Bool() && (origin == "human" || origin == "")
}

func (h *history) say(parent string, content gjson.Result) {
	if rewound := slices.Index(h.parents, parent); rewound >= 0 {
		h.messages, h.parents = h.messages[:rewound], h.parents[:rewound]
	}
	parts := []string{content.Str}
	if content.IsArray() {
		parts = host.Texts(content.Get(`#(type=="text")#.text`))
	}
	text := strings.TrimSpace(strings.Join(parts, "\n"))
	if strings.HasPrefix(text, "<command-message>") { // its body, which a project may have written, is another row
		text = between(text, "command-name") + " " + between(text, "command-args")
	}
	h.messages, h.parents = append(h.messages, strings.TrimSpace(text)), append(h.parents, parent)
}

func (h *history) move(operation, content string) {
	switch i := slices.Index(h.queued, content); {
	case operation == "enqueue":
		h.queued = append(h.queued, content)
	case i >= 0:
		h.queued = slices.Delete(h.queued, i, i+1)
	case operation == "dequeue" && len(h.queued) > 0:
		h.queued = h.queued[1:]
	}
}

func between(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}
