package guard_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/testkit/fixture"
)

// lending returns a way to judge an unknown program with the models that a host lends.
func lending(t *testing.T, settings string) func(host string, models stile.Models) stile.Decision {
	t.Helper()
	sys := fixture.Home(t)
	fixture.At(t, sys.Config).Put("[judge]\nllm.api = 'host'\nquick.api = 'host'\n"+settings, "config.toml")
	return func(host string, models stile.Models) stile.Decision {
		call := shell(sys.Home+"/project", "frobnicate")
		call.Host, call.Models = host, models
		return newGuard(t).Judge(t.Context(), call)
	}
}

func chatting(err error, arguments ...string) stile.Models {
	return stile.Models{Chat: func(context.Context, stile.ChatRequest) ([]string, error) { return arguments, err }}
}

const allowed = `{"verdict":"allow"}`

func TestALentModelGetsTheQuestionAndIsNamedInTheEntry(t *testing.T) {
	var asked stile.ChatRequest
	d := lending(t, "mode = 'llm'")("mine", stile.Models{ChatModel: "big", Chat: func(_ context.Context, r stile.ChatRequest) ([]string, error) {
		asked = r
		return []string{allowed}, nil
	}})
	want(t, d, stile.Allow, "")
	mentions(t, asked.User, "frobnicate")
	if asked.Model != "" || asked.System == "" || asked.ToolName != "report_verdict" || !json.Valid(asked.ToolSchema) || d.Judgments[0].Model != "big" {
		t.Errorf("it asked %+v, and recorded %+v", asked, d.Judgments)
	}
}

func TestNoFailureOfALentModelAllows(t *testing.T) {
	slow := stile.Models{Chat: func(ctx context.Context, _ stile.ChatRequest) ([]string, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	for _, c := range []struct {
		models         stile.Models
		timeout, entry string
	}{
		{stile.Models{}, "1m", "llm defer model-unresolved."},
		{chatting(fmt.Errorf("%w: a/b", stile.ErrNoModel)), "1m", "llm defer model-unresolved."},
		{chatting(stile.ErrNoLogin), "1m", "llm defer auth-failed."},
		{chatting(errors.New("overloaded"), allowed), "1m", "llm defer call-failed."},
		{chatting(nil), "1m", "llm defer no-tool-call."},
		{chatting(nil, allowed, `{"verdict":"deny"}`), "1m", "llm defer unrecognized-verdict."},
		{slow, "1ms", "llm defer timeout."},
	} {
		d := lending(t, "mode = 'llm'\nllm.timeout = '"+c.timeout+"'")("mine", c.models)
		want(t, d, stile.Review, "")
		mentions(t, entries(d), c.entry)
	}
}

func TestOneHostsFaultsDoNotRestAnothersModel(t *testing.T) {
	judge := lending(t, "mode = 'llm'")
	for range 3 {
		judge("one", chatting(stile.ErrNoLogin))
	}
	mentions(t, entries(judge("one", chatting(nil, allowed))), "breaker-open")
	want(t, judge("another", chatting(nil, allowed)), stile.Allow, "")
}

func TestALentClassifierIsTheQuickJudge(t *testing.T) {
	const form = `{"reversible":{"type":"noul","noul":%v},"contained":{"type":"noul","noul":0.9},"hazard":{"type":"choice","probabilities":{"none":1}}}`
	for reversible, entry := range map[string]string{"0.9": "quick allow.", "0.2": "quick defer model-verdict.", "7": "quick defer call-failed."} {
		d := lending(t, "mode = 'quick'\nquick.model = 'a/b'")("mine", stile.Models{Classify: func(_ context.Context, r stile.ClassifyRequest) (json.RawMessage, error) {
			mentions(t, r.Model+string(r.State)+string(r.Questions), "a/b{", "frobnicate", "reversible")
			return fmt.Appendf(nil, form, reversible), nil
		}})
		mentions(t, entries(d), entry)
	}
	d := lending(t, "mode = 'quick'\nquick.model = 'a/b'")("mine", chatting(nil, allowed))
	mentions(t, entries(d)+fmt.Sprint(d.Warnings), "quick defer model-unresolved.", "mine lends no model")
}
