package judge

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/settle/judge/model"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

//go:embed rubric.txt
var rubric string

const (
	// verdictSchema has the reason first, so that a model gives it before its verdict.
	verdictSchema = `{"type":"object","required":["verdict"],"properties":{` +
		`"reason":{"type":"string","description":"One short sentence on the part of the call that decides it."},` +
		`"verdict":{"type":"string","enum":["allow","deny","defer"]}}}`
	maxReason = 400
)

// askLLM works around what the server refuses. A marker for each workaround spares later hooks the refused requests.
func (j Judge) askLLM(ctx context.Context, client backend, prompt string) (Opinion, error) {
	chat := model.Chat{
		System: cmp.Or(j.Instructions, rubric), User: prompt,
		Tool: model.Tool{Name: "report_verdict", Description: "Report your verdict on the call.", Schema: []byte(verdictSchema)},
	}
	chat.Workarounds = slices.DeleteFunc(model.Workarounds(), func(c model.Workaround) bool {
		_, err := os.Stat(j.file(string(c)))
		return err != nil
	})
	known := len(chat.Workarounds)
	for {
		calls, err := client.Chat(ctx, chat)
		if err == nil {
			for _, c := range chat.Workarounds[known:] {
				_ = textfile.Append(j.file(string(c)), nil) // without it, the next call finds out again
			}
			return readVerdict(calls), nil
		}
		next := chat.WorkaroundFor(err, j.Judge)
		if next == "" {
			return Opinion{}, err
		}
		chat.Workarounds = append(chat.Workarounds, next)
	}
}

// readVerdict never looks at prose, which may only be echoing the call.
func readVerdict(calls []string) Opinion {
	if len(calls) == 0 {
		return fault(NoToolCall, "the model answered without calling report_verdict")
	}
	verdict := verdictIn(calls[0])
	for _, arguments := range calls {
		if verdictIn(arguments) != verdict || verdict != Allow && verdict != Deny && verdict != Defer {
			return fault(UnrecognizedVerdict, "the model's tool call did not hold one verdict of allow, deny and defer")
		}
	}
	reason := strings.Join(strings.Fields(secret.Redact(gjson.Get(calls[0], "reason").Str)), " ")
	return Opinion{Verdict: verdict, Reason: display.Clip(reason, maxReason)}
}

func verdictIn(arguments string) string {
	if !gjson.Valid(arguments) {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(gjson.Get(arguments, "verdict").Str))
}
