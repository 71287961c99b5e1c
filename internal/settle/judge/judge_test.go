package judge

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge/dossier"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/judgetest"
)

type replies = []judgetest.Reply

var allow, deny, unsure = judgetest.Verdict(Allow), judgetest.Verdict(Deny), judgetest.Verdict(Defer)

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func holds(t *testing.T, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("holding %q should be %t of: %s", part, want, text)
	}
}

func scratchSystem(t *testing.T) paths.System {
	t.Helper()
	home := t.TempDir()
	return paths.System{Home: home, Config: home + "/config", State: home + "/state"}
}

func newJudge(t *testing.T, api config.API, script ...judgetest.Reply) (Judge, *judgetest.Server) {
	t.Helper()
	server, j := judgetest.Start(t, script...), Judge{Judge: config.DefaultJudges().LLM, System: scratchSystem(t)}
	if api == config.SystemOne {
		j.Judge = config.DefaultJudges().Quick
	}
	j.API, j.BaseURL, j.Model, j.Timeout = api, server.URL, "small", time.Minute
	return j, server
}

func askOnce(t *testing.T, j Judge) Opinion {
	t.Helper()
	d := dossier.Of(effect.Call{Op: effect.OpShell, Command: "mytool"}, effect.Workspace{}, nil, 100)
	return j.Ask(t.Context(), j.Question(&d))
}

var apis = []config.API{config.OpenAI, config.Anthropic, config.SystemOne}

func TestEachAPIGivesEachVerdict(t *testing.T) {
	t.Setenv("JUDGE_KEY", judgetest.Key)
	for _, api := range apis {
		j, server := newJudge(t, api, allow, deny, unsure)
		j.KeyEnv, j.Verdicts = "JUDGE_KEY", config.AllowDenyDefer
		for _, verdict := range []string{Allow, Deny, Defer} {
			equal(t, askOnce(t, j).Under(j.Judge).Verdict, verdict)
		}
		holds(t, fmt.Sprint(server.Requests()[0].Header), judgetest.Key, true)
	}
}

func TestFaultsOfAnyServer(t *testing.T) {
	status := judgetest.Status
	later := func(w http.ResponseWriter, _ judgetest.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	moved := func(w http.ResponseWriter, r judgetest.Request) {
		http.Redirect(w, r.Request, r.URL.Path, http.StatusTemporaryRedirect)
	}
	cutOff := func(w http.ResponseWriter, r judgetest.Request) {
		w.Header().Set("Content-Length", "100000")
		allow(w, r)
	}
	for _, api := range apis {
		for name, c := range map[string]struct {
			script   replies
			fault    Cause
			says     string
			requests int
		}{
			"401":            {replies{status(401, `{"error":{"message":"bad key"}}`), allow}, AuthFailed, "401: bad key", 1},
			"402":            {replies{status(402, `{"error":{"metadata":{"raw":"no credit"}}}`), allow}, CallFailed, "no credit", 1},
			"422":            {replies{status(422, `{"detail":[{"type":"missing"}]}`), allow}, CallFailed, "missing", 1},
			"429":            {replies{status(429, "")}, CallFailed, "429", 2},
			"429 once":       {replies{status(429, ""), allow}, "", "", 2},
			"429 for long":   {replies{later, allow}, CallFailed, "429", 1},
			"500":            {replies{status(500, "<html>")}, CallFailed, "500", 2},
			"501":            {replies{status(501, `{"error":"not a decision model"}`), allow}, CallFailed, "not a decision model", 1},
			"529 once":       {replies{status(529, ""), allow}, "", "", 2},
			"a fault as 200": {replies{status(200, `{"error":{"message":"overloaded"}}`)}, CallFailed, "overloaded", 1},
			"a web page":     {replies{status(200, "<html>")}, CallFailed, "not JSON", 1},
			"other JSON":     {replies{status(200, "{}")}, CallFailed, "", 1},
			"a redirect":     {replies{moved, allow}, CallFailed, "307", 1},
			"cut off":        {replies{cutOff}, CallFailed, "broke off", 1},
			"endless":        {replies{judgetest.Endless}, CallFailed, "longer than 1 MB", 1},
		} {
			t.Run(string(api)+"/"+name, func(t *testing.T) {
				j, server := newJudge(t, api, c.script...)
				opinion := askOnce(t, j)
				equal(t, opinion.Fault, c.fault)
				equal(t, opinion.Under(j.Judge).Verdict == Allow, c.fault == "")
				equal(t, len(server.Requests()), c.requests)
				holds(t, opinion.Reason, c.says, true)
			})
		}
		j, _ := newJudge(t, api, judgetest.Silence)
		j.Timeout = 50 * time.Millisecond
		equal(t, askOnce(t, j).Fault, Timeout)
	}
}

func TestOnlyOneClearToolCallIsAVerdict(t *testing.T) {
	calls := judgetest.Calls
	for _, api := range []config.API{config.OpenAI, config.Anthropic} {
		for name, c := range map[string]struct {
			reply judgetest.Reply
			fault Cause
		}{
			"capitals":           {calls(`{"verdict":" Allow"}`), ""},
			"twice the same":     {calls(`{"verdict":"allow"}`, `{"verdict":"allow"}`), ""},
			"prose":              {judgetest.Prose, NoToolCall},
			"two that differ":    {calls(`{"verdict":"allow"}`, `{"verdict":"deny"}`), UnrecognizedVerdict},
			"another word":       {calls(`{"verdict":"allowed"}`), UnrecognizedVerdict},
			"only in the reason": {calls(`{"reason":"allow"}`), UnrecognizedVerdict},
			"not a word":         {calls(`{"verdict":true}`), UnrecognizedVerdict},
		} {
			t.Run(string(api)+"/"+name, func(t *testing.T) {
				j, _ := newJudge(t, api, c.reply)
				opinion := askOnce(t, j)
				equal(t, opinion.Fault, c.fault)
				equal(t, opinion.Verdict == Allow, c.fault == "")
			})
		}
	}
}

func TestArgumentsMayBeAnObjectButNotCutShort(t *testing.T) {
	asObject := judgetest.Status(200, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"renamed","arguments":{"verdict":"deny"}}}]}}]}`)
	j, _ := newJudge(t, config.OpenAI, asObject, judgetest.Calls(`{"verdict":"allow","reason":"if`))
	equal(t, askOnce(t, j).Verdict, Deny)
	equal(t, askOnce(t, j).Fault, UnrecognizedVerdict)
}

func TestRefusedForcingIsTriedOnce(t *testing.T) {
	for _, api := range []config.API{config.OpenAI, config.Anthropic} {
		j, server := newJudge(t, api, judgetest.Unforced(allow))
		equal(t, askOnce(t, j).Verdict, Allow)
		equal(t, askOnce(t, j).Verdict, Allow)
		equal(t, len(server.Requests()), 3)
	}
}

func TestAReasoningModelIsAskedInAWayThatItTakes(t *testing.T) {
	for _, c := range []struct {
		must          bool
		effort, route string
		refused       int
	}{{false, "", "/v1/chat/completions", 1}, {true, "", "/v1/responses", 2}, {false, "low", "/v1/responses", 1}} {
		j, server := newJudge(t, config.OpenAI, judgetest.Reasoning(c.must, allow))
		j.ReasoningEffort = c.effort
		equal(t, askOnce(t, j).Verdict, Allow)
		equal(t, askOnce(t, j).Verdict, Allow)
		equal(t, len(server.Requests()), c.refused+2)
		last := server.Requests()[c.refused+1]
		equal(t, last.URL.Path, c.route)
		equal(t, last.JSON.Get("reasoning.effort").Str, c.effort)
	}
}

func TestAServersComplaintIsShown(t *testing.T) {
	for _, body := range []string{`{"error":{"message":"the context is too small"}}`, "the context\nis too small"} {
		j, _ := newJudge(t, config.OpenAI, judgetest.Status(400, body))
		j.Model = "large"
		opinion := askOnce(t, j)
		equal(t, opinion.Reason, "the server answered 400: the context is too small")
		equal(t, strings.HasPrefix(j.Advice(t.Context(), opinion), "The server is up"), true)
	}
}

func TestAnAnswerThatIsNoProbabilityFailsTheCall(t *testing.T) {
	const form = `{"answers":{"reversible":%s,"contained":{"type":"noul","noul":1},"hazard":{"type":"choice","probabilities":%s}}}`
	const yes, none = `{"type":"noul","noul":1}`, `{"none":1}`
	j, server := newJudge(t, config.SystemOne, judgetest.Status(200, fmt.Sprintf(form, yes, none)))
	equal(t, askOnce(t, j).Under(j.Judge).Verdict, Allow)
	for _, answers := range [][2]string{
		{"null", none}, {`{"type":"noul"}`, none}, {`{"type":"noul","noul":1.2}`, none}, {`{"type":"noul","noul":-0.1}`, none},
		{`{"type":"noul","noul":"1"}`, none}, {`{"type":"noul","noul":1e999}`, none}, {`{"type":"score","noul":1}`, none},
		{yes, "null"}, {yes, `{"none":97}`}, {yes, `{"none":0.85}`}, {yes, `{"none":1,"force_push":0.8}`}, {yes, `{"none":1,"force_push":null}`},
	} {
		server.Play(judgetest.Status(200, fmt.Sprintf(form, answers[0], answers[1])))
		if got := askOnce(t, j); got.Fault != CallFailed {
			t.Errorf("%s: got %+v", answers, got)
		}
	}
}

func TestThresholdsAreInclusiveAndADenialWins(t *testing.T) {
	j, server := newJudge(t, config.SystemOne, allow)
	j.Verdicts = config.AllowDenyDefer
	outcome := func(reversible, contained, hazard float64) Outcome {
		server.Play(judgetest.Odds(reversible, contained, "force_push", hazard))
		return askOnce(t, j).Under(j.Judge)
	}
	equal(t, outcome(0.8, 0.8, 0.2).Verdict, Allow)
	for _, odds := range [][3]float64{{0.79, 1, 0}, {1, 0.79, 0}, {1, 1, 0.21}, {0, 0, 0.89}} {
		equal(t, outcome(odds[0], odds[1], odds[2]).Verdict, Defer)
	}
	j.Allow = config.Thresholds{}
	equal(t, outcome(1, 1, 0.9), Outcome{Deny, "", "It looks like a force push."})
}

func TestKeys(t *testing.T) {
	const wrong = "another-key-of-some-length"
	t.Setenv("WRONG_KEY", wrong)
	for _, c := range []struct{ variable, command, says string }{
		{"", "echo " + judgetest.Key, ""},
		{"UNSET_KEY", "echo " + judgetest.Key, ""},
		{"UNSET_KEY", "", "UNSET_KEY is not set"},
		{"", "echo " + wrong + " >&2; exit 3", "exit status 3"},
		{"", "true", "printed nothing"},
		{"WRONG_KEY", "", "Incorrect API key provided [redacted]"},
	} {
		j, _ := newJudge(t, config.OpenAI, allow)
		j.KeyEnv, j.KeyCommand, j.Debug = c.variable, c.command, true
		opinion := askOnce(t, j)
		equal(t, opinion.Fault == AuthFailed, c.says != "")
		holds(t, opinion.Reason, c.says, true)
		kept, _ := os.ReadFile(RepliesFile(j.System))
		equal(t, len(kept) > 0, opinion.Called)
		holds(t, opinion.Reason+string(kept), wrong, false)
	}
}

func TestInstructionsReplaceTheRubric(t *testing.T) {
	j, server := newJudge(t, config.Anthropic, allow)
	askOnce(t, j)
	j.Instructions = "Always defer."
	askOnce(t, j)
	equal(t, server.Requests()[0].JSON.Get("system").Str, rubric)
	equal(t, server.Requests()[1].JSON.Get("system").Str, "Always defer.")
}

func TestEveryCellOfTheTable(t *testing.T) {
	settings := [...]config.Verdicts{config.AllowDenyDefer, config.AllowDefer, config.AllowDeny}
	type row struct {
		opinion                 Opinion
		onErrorDefer, errorDeny string // a verdict for each of the settings
	}
	table := []row{
		{Opinion{Verdict: Allow}, "allow allow allow", "allow allow allow"},
		{Opinion{Verdict: Deny}, "deny defer deny", "deny defer deny"},
		{Opinion{Verdict: Defer}, "defer defer deny", "defer defer deny"},
		{Opinion{}, "defer defer deny", "defer defer deny"},
	}
	for _, doubt := range []Cause{NoToolCall, UnrecognizedVerdict, dossier.OverBudget, dossier.HidesCode} {
		table = append(table, row{Opinion{Fault: doubt, Verdict: Allow}, "defer defer deny", "defer defer deny"})
	}
	for _, failure := range []Cause{Timeout, CallFailed, BreakerOpen, ModelUnresolved, AuthFailed, GuidanceFailed, InternalError} {
		table = append(table, row{Opinion{Fault: failure, Verdict: Allow}, "defer defer defer", "deny deny deny"})
	}
	for _, r := range table {
		for denyOnError, want := range map[bool]string{false: r.onErrorDefer, true: r.errorDeny} {
			for i, verdicts := range settings {
				got := r.opinion.Under(config.Judge{Verdicts: verdicts, DenyOnError: denyOnError})
				if got.Verdict != strings.Fields(want)[i] || r.opinion.Fault != "" && got.Cause != r.opinion.Fault {
					t.Errorf("%+v under %s, denying on error %t: got %+v", r.opinion, verdicts, denyOnError, got)
				}
			}
		}
	}
	equal(t, Opinion{Verdict: Deny}.Under(config.Judge{Verdicts: config.AllowDefer}).Cause, DenyCapped)
	equal(t, Opinion{Verdict: Defer}.Under(config.Judge{Verdicts: config.AllowDeny}).Cause, ModelVerdict)
}

func TestTheBreakerClosesAfterTheCooldown(t *testing.T) {
	strike := func(j Judge, ago time.Duration) {
		equal(t, j.incidents().add(Incident{At: time.Now().Add(-ago), Cause: Timeout, Strike: true}), nil)
	}
	j, _ := newJudge(t, config.OpenAI, allow)
	for range maxStrikes {
		strike(j, cooldown)
	}
	equal(t, j.Health("").String(), "timeout x3")
	strike(j, 0)
	holds(t, j.Health("any").String(), "breaker open ", true)
	equal(t, j.recordHealth("any", j.Health("any"), Opinion{Verdict: Allow}), nil)
	equal(t, j.Health("").String(), "defers x4")
	equal(t, j.Health("any").String(), "")
}
