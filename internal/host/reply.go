package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
)

// Reply is what stile has to say about an event, before it is put in the host's format.
type Reply struct {
	// Decision is nil if stile has no opinion. Otherwise Call is what was decided.
	Decision *effect.Decision
	Call     effect.Call
	// Pinned holds the fields of the tool's input that must be replaced before it runs.
	Pinned map[string]string
	// Output, if set, must replace the tool's output. It has the same form, with the secrets masked.
	Output json.RawMessage

	ForAgent string
	ForUser  []string
}

// Decided returns the reply that carries a decision, with what the user should read of it.
func Decided(call effect.Call, decision effect.Decision) Reply {
	r := Reply{Decision: &decision, Call: call, ForUser: decision.Warnings}
	if decision.Action == effect.Notify {
		r.ForUser = append([]string{decision.Reason}, r.ForUser...)
	}
	return r
}

// Refused journals a refusal that the guard never saw, and returns its reply. The refusal
// holds even if the journal fails. The input is not journalled, since it may be a file's content.
func Refused(call effect.Call, refusal effect.Decision) Reply {
	if sys, err := paths.Current(); err == nil {
		call.Input = nil
		_ = journal.Append(sys, call, refusal, "")
	}
	return Decided(call, refusal)
}

// Verdict returns the host's word for the decision, and its reason, which for a question is in words for a person. Both are empty if there is none.
func (r Reply) Verdict(allow, ask, deny string) (word, reason string) {
	switch {
	case r.Decision == nil:
		return "", ""
	case r.Decision.Action.Runs():
		word = allow
	case r.Decision.Action.Asks():
		return ask, display.Line(cmp.Or(r.Decision.Question, r.Decision.Reason))
	default:
		word = deny
	}
	return word, display.Line(r.Decision.Reason)
}

// PinnedInput returns the tool's whole input with the pinned fields in it, or nil if none is pinned.
func (r Reply) PinnedInput() json.RawMessage {
	if len(r.Pinned) == 0 {
		return nil
	}
	input := map[string]json.RawMessage{}
	for key, value := range gjson.ParseBytes(r.Call.Input).ForEach {
		input[key.Str] = json.RawMessage(value.Raw)
	}
	for field, text := range r.Pinned {
		input[field] = JSON(text)
	}
	return JSON(input)
}

// Notice makes one message out of all that is for the user.
func (r Reply) Notice() string {
	lines := make([]string, len(r.ForUser))
	for i, message := range r.ForUser {
		lines[i] = "stile: " + display.Line(message)
	}
	return strings.Join(lines, "\n")
}

// JSON encodes a value on one line, and leaves <, > and & readable. It returns nil for an
// empty object. It panics if the value holds invalid raw JSON, which [Host.Respond] turns into a refusal.
func JSON[T any](value T) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	if encoded.String() == "{}\n" {
		return nil
	}
	return bytes.TrimSpace(encoded.Bytes())
}

// HookReply is the form of reply that Claude Code introduced, and Codex and Gemini CLI follow. Each reads only some fields.
type HookReply struct {
	Decision      string     `json:"decision,omitempty"`
	Reason        string     `json:"reason,omitempty"`
	Output        HookOutput `json:"hookSpecificOutput,omitzero"`
	SystemMessage string     `json:"systemMessage,omitempty"`
}

// HookOutput is the part of a [HookReply] that depends on the event.
type HookOutput struct {
	Event         string          `json:"hookEventName,omitempty"`
	Permission    string          `json:"permissionDecision,omitempty"`
	Reason        string          `json:"permissionDecisionReason,omitempty"`
	UpdatedInput  json.RawMessage `json:"updatedInput,omitempty"`
	ToolInput     json.RawMessage `json:"tool_input,omitempty"`
	UpdatedOutput json.RawMessage `json:"updatedToolOutput,omitempty"`
	Context       string          `json:"additionalContext,omitempty"`
	Prompt        struct {
		Behavior string `json:"behavior"`
	} `json:"decision,omitzero"`
}
