package pi

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// conversation reads the session's current branch, through the extension.
type conversation struct {
	ctx       context.Context
	extension *extension
}

// UserMessages implements [effect.Conversation]. pi gives the user's role to other
// extensions' messages too, and to what a skill or template expands to. So each
// message is traced to the input that the extension noted before it.
func (c conversation) UserMessages() (messages []string, err error) {
	branch, err := c.extension.ask(c.ctx, "branch", nil)
	if err != nil {
		return nil, err
	}
	if branch.Get("pending").Bool() {
		return nil, errors.New("a message is still queued")
	}
	var inputs []gjson.Result // the latest first, since a rewound one is never claimed
	for _, entry := range branch.Get("entries").Array() {
		if input := entry.Get("input"); input.Exists() {
			inputs = slices.Insert(inputs, 0, input)
			continue
		}
		i := origin(inputs, entry.Get("message").Str)
		if i < 0 {
			return nil, errors.New("it is not known who wrote one of the messages")
		}
		if source := inputs[i].Get("source").Str; source == "interactive" || source == "rpc" {
			messages = append(messages, inputs[i].Get("text").Str)
		}
		inputs = slices.Delete(inputs, i, i+1)
	}
	return messages, nil
}

// origin returns the index of the input that a message is, or else that it grew out of.
func origin(inputs []gjson.Result, message string) int {
	if i := slices.IndexFunc(inputs, func(input gjson.Result) bool { return input.Get("text").Str == message }); i >= 0 {
		return i
	}
	return slices.IndexFunc(inputs, func(input gjson.Result) bool {
		text := input.Get("text").Str
		return strings.HasPrefix(text, "/") || strings.HasPrefix(message, text+"\n")
	})
}
