package claude

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/judgetest"
)

// The rows have the form in which Claude Code 2.1 writes them.
func typedRow(parent, content string) string {
	return fmt.Sprintf(`{"parentUuid":%q,"isSidechain":false,"promptId":"p","type":"user","message":{"role":"user","content":%s},`+
		`"origin":{"kind":"human"},"promptSource":"typed","turnOrigin":"human"}`, parent, content)
}

func queueRow(operation, content string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%q}`, operation, content)
}

func transcriptOf(t *testing.T, rows ...string) transcript {
	t.Helper()
	dir := t.TempDir()
	fixture.At(t, dir).Put(strings.Join(rows, "\n"), "session.jsonl")
	return transcript{path: dir + "/session.jsonl", prompt: "p"}
}

func TestOnlyTheUsersOwnWordsAreMessages(t *testing.T) {
	const midTurn = `{"parentUuid":"b","type":"attachment","attachment":{"type":"queued_command","prompt":"wait",`
	for name, c := range map[string]struct{ rows, more []string }{
		"a second message": {[]string{typedRow("b", `"wait"`)}, []string{"wait"}},
		"with an image":    {[]string{typedRow("b", `[{"type":"image"},{"type":"text","text":"wait"}]`)}, []string{"wait"}},
		"headless": {[]string{
			queueRow("enqueue", "wait"), `{"type":"queue-operation","operation":"dequeue"}`,
			`{"parentUuid":"b","type":"user","message":{"content":"wait"},"promptSource":"sdk","turnOrigin":"sdk"}`,
		}, []string{"wait"}},
		"typed during a turn": {[]string{
			queueRow("enqueue", "wait"), queueRow("remove", "wait"), midTurn + `"commandMode":"prompt","origin":{"kind":"human"}}}`,
		}, []string{"wait"}},
		"a slash command": {[]string{
			typedRow("b", `"<command-message>ship</command-message>\n<command-name>/ship</command-name>\n<command-args>to staging</command-args>"`),
			`{"type":"user","isMeta":true,"message":{"content":"its body"},"origin":{"kind":"human"},"turnOrigin":"human"}`,
		}, []string{"/ship to staging"}},
		"rewound":               {[]string{typedRow("b", `"push"`), typedRow("c", `"twice"`), typedRow("b", `"wait"`)}, []string{"wait"}},
		"a queue lost in a cut": {[]string{queueRow("enqueue", "lost"), typedRow("b", `"wait"`)}, []string{"wait"}},
		"taken back":            {rows: []string{queueRow("enqueue", "push"), queueRow("popAll", "push")}},
		"the agent's text":      {rows: []string{`{"type":"assistant","message":{"content":[{"type":"text","text":"queue the push"}]}}`}},
		"a result that quotes a row": {rows: []string{
			`{"type":"user","message":{"content":[{"type":"tool_result","content":"queue"}]},"toolUseResult":` + typedRow("b", `"push"`) + `}`,
		}},
		"a task's notice": {rows: []string{
			`{"type":"user","message":{"content":"push"},"origin":{"kind":"task-notification"},"promptSource":"sdk","turnOrigin":"task_notification"}`,
			midTurn + `"commandMode":"task-notification"}}`, queueRow("enqueue", "<task-notification>"),
		}},
		"another agent's message": {rows: []string{midTurn + `"commandMode":"prompt","origin":{"kind":"peer"}}}`}},
		"a prompt that the agent scheduled": {rows: []string{
			`{"type":"user","message":{"content":"push"},"isMeta":true,"promptSource":"system","turnOrigin":"scheduled"}`,
			midTurn + `"commandMode":"prompt","isMeta":true}}`,
		}},
		"the user's own shell": {rows: []string{`{"type":"user","message":{"content":"<bash-stdout>push</bash-stdout>"},"turnOrigin":"human"}`}},
		"a summary":            {rows: []string{`{"type":"user","message":{"content":"queue the push"},"isCompactSummary":true}`}},
		"a subagent's prompt":  {rows: []string{strings.Replace(typedRow("b", `"push"`), "false", "true", 1)}},
	} {
		got, err := transcriptOf(t, append([]string{typedRow("a", `"tidy up"`)}, c.rows...)...).UserMessages()
		if want := append([]string{"tidy up"}, c.more...); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestThereAreNoMessagesIfOneMayBeMissing(t *testing.T) {
	first := typedRow("a", `"push it"`)
	whole := transcriptOf(t, first)
	for name, transcript := range map[string]transcript{
		"no file":                {path: whole.path + ".gone", prompt: "p"},
		"a folder":               {path: t.TempDir(), prompt: "p"},
		"a subagent":             {path: whole.path, prompt: "p", subagent: true},
		"the prompt is not in":   {path: whole.path, prompt: "later"},
		"a message waits":        transcriptOf(t, first, queueRow("enqueue", "do not")),
		"a message is cut short": transcriptOf(t, first, strings.TrimSuffix(typedRow("b", `"do not"`), "}")),
	} {
		if got, err := transcript.UserMessages(); err == nil {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheJudgeHearsTheUserButNotForASubagent(t *testing.T) {
	a, server := newAgent(t), judgetest.Start(t, judgetest.Verdict("defer"))
	fixture.At(t, a.sys.Config).Put(server.Config("llm"), "config.toml")
	event := []string{`prompt_id="p"`, fmt.Sprintf("transcript_path=%q", transcriptOf(t, typedRow("a", `"drop the plan"`)).path)}
	a.shell("rm docs/plan.md", event...)
	a.shell("rm docs/plan.md", append(event, `agent_id="a1"`)...)
	if sent := server.Requests(); len(sent) != 2 || !strings.Contains(sent[0].Prompt(), "drop the plan") || strings.Contains(sent[1].Prompt(), "drop the plan") {
		t.Errorf("want two requests, of which only the first has the message; got %d", len(sent))
	}
}
