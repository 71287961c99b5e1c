//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// An opencodeSession is driven as opencode's own interfaces drive it, so its questions stay open.
type opencodeSession struct {
	machine
	url, path string
}

func (m machine) serveOpencode(model *model) opencodeSession {
	m.t.Helper()
	cmd := m.opencodeCommand(model, "serve", "--hostname=127.0.0.1")
	output, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	m.t.Cleanup(func() { _ = cmd.Wait() }) // it is killed as the test ends
	s := opencodeSession{machine: m}
	for lines := bufio.NewScanner(output); s.url == "" && lines.Scan(); {
		_, s.url, _ = strings.Cut(lines.Text(), "listening on ")
	}
	s.path = "/session/" + s.call(http.MethodPost, "/session", "{}").Get("id").Str
	s.call(http.MethodPost, s.path+"/prompt_async", `{"parts":[{"type":"text","text":"`+prompt+`"}]}`)
	return s
}

func (s opencodeSession) call(method, path, body string) gjson.Result {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	s.must(err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close() //nolint:errcheck // it is only read
	reply, err := io.ReadAll(response.Body)
	s.must(err)
	return gjson.ParseBytes(reply)
}

func TestOpencodeAsksTheUserOnlyWhatStileDidNotJudge(t *testing.T) {
	m := opencodeClient().guarded(t)
	m.configureOpencode(`{"permission":"ask"}`)
	s := m.serveOpencode(startModel(t, []step{
		opencodeShell("cat ../outside/a.txt > by-shell.txt"), opencodeWrite("by-tool.txt"), opencodeTask("Help."),
	}))
	eventually(t, "the question about the subagent", func() bool {
		return s.call(http.MethodGet, "/permission", "").Get("0.permission").Str == "task"
	})
	m.wantFiles(true, "project/by-shell.txt", "project/by-tool.txt")
}

func TestAbortingOpencodesTurnEndsTheWait(t *testing.T) {
	m := opencodeClient().guarded(t)
	next := m.webhook()
	s := m.serveOpencode(startModel(t, []step{opencodeShell(outside)}))
	next()
	s.call(http.MethodPost, s.path+"/abort", "")
	eventually(t, "the call's record", func() bool { return strings.Contains(m.stile("log", "--json"), "nobody has answered") })
	m.stile("approvals", "approve", m.request())
	m.wantFiles(false, outsideFile)
}

func TestOpencodesAgentCannotSpeakAsTheUser(t *testing.T) {
	m := opencodeClient().guarded(t)
	task, session := opencodeTask("Help."), make(chan string, 1)
	task.before = func() { task.input["task_id"] = <-session }
	model := startModel(t, []step{task})
	s := m.serveOpencode(model)
	session <- strings.TrimPrefix(s.path, "/session/")
	eventually(t, "the refusal", func() bool {
		_, request := model.heard()
		return strings.Contains(request, "names a session of the user's")
	})
}
