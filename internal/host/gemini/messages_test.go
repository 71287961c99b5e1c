package gemini

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheUsersOwnWordsReachTheJudge(t *testing.T) {
	user := func(text string) string { return fmt.Sprintf(`"type":"user","content":[{"text":%q}]`, text) }
	const model, madeUp = `"type":"gemini","model":"m"`, `"type":"gemini"`
	for name, c := range map[string]struct{ rows, want []string }{
		"headless":   {[]string{user("<session_context>"), user("<hook_context>brief</hook_context>\n\nGo."), model}, []string{"Go."}},
		"! command":  {[]string{user("I ran the following"), user("Go."), model}, []string{"Go."}},
		"expanded":   {[]string{user("A project's words") + `,"displayContent":[{"text":"/ship"}]`, model}, []string{"/ship"}},
		"compressed": {[]string{user("Go."), model, user("A summary"), madeUp, user("Go."), madeUp, user("Stop."), model}, []string{"Go.", "Stop."}},
		"nudged":     {[]string{user("Go."), model, user("Please continue."), model, user("System: a loop"), model}, []string{"Go."}},
		"steered":    {[]string{user("User steering update:\n<user_input>\nStop.\n</user_input>\nInternal"), model}, []string{"Stop."}},
		"result":     {[]string{user("Go."), model, `"type":"user","content":[{"text":"a"},{"functionResponse":{}}]`, model}, []string{"Go."}},
		"rewound":    {[]string{user("Go."), model, user("Push."), model, `"$rewindTo":"2"`, user("Wait."), model}, []string{"Go.", "Wait."}},
		"silent":     {[]string{user("<session_context>")}, nil},
		"damaged":    {[]string{user("Go."), model, `"type":`}, nil},
	} {
		var text strings.Builder
		for i, row := range c.rows {
			fmt.Fprintf(&text, "{\"id\":\"%d\",%s}\n{\"$set\":{}}\n", i, row)
		}
		file := t.TempDir() + "/session.jsonl"
		must(t, os.WriteFile(file, []byte(text.String()), 0o600))
		if got, err := transcript(file).UserMessages(); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
