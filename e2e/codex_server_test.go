//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"

	"github.com/tidwall/gjson"
)

// A codexServer is `codex app-server`, which Codex's own interfaces drive too.
type codexServer struct {
	m       machine
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Scanner
	prompts []string // the calls that the user was asked about, and declined
	shown   string
}

func (m machine) serveCodex(model *model) *codexServer {
	m.t.Helper()
	cmd := m.codexCommand(model, "app-server")
	in, err := cmd.StdinPipe()
	m.must(err)
	out, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	s := &codexServer{m: m, cmd: cmd, in: in, out: bufio.NewScanner(out)}
	s.out.Buffer(nil, 16<<20)
	s.call("initialize", `{"clientInfo":{"name":"test","version":"1"}}`)
	s.send(`{"method":"initialized"}`)
	return s
}

func (s *codexServer) stop() {
	s.m.t.Helper()
	s.m.must(s.in.Close())
	for s.out.Scan() { // it must not wait to write
	}
	s.m.must(s.cmd.Wait())
}

func (s *codexServer) send(message string) {
	s.m.t.Helper()
	_, err := fmt.Fprintln(s.in, message)
	s.m.must(err)
}

// await returns the next message of a method, or with none the next result.
func (s *codexServer) await(method string) gjson.Result {
	s.m.t.Helper()
	for s.out.Scan() {
		s.shown += s.out.Text() + "\n"
		switch message := gjson.Parse(s.out.Text()); {
		case message.Get("error").Exists():
			s.m.t.Fatal(message.Raw)
		case message.Get("method").Str == method:
			return message
		case message.Get("id").Exists():
			s.prompts = append(s.prompts, message.Get("params.itemId").Str)
			s.send(`{"id":` + message.Get("id").Raw + `,"result":{"decision":"decline"}}`)
		}
	}
	s.m.t.Fatalf("Codex has ended:\n%s", s.shown)
	return gjson.Result{}
}

func (s *codexServer) call(method, params string) gjson.Result {
	s.m.t.Helper()
	s.send(fmt.Sprintf(`{"id":"test","method":%q,"params":%s}`, method, params))
	return s.await("").Get("result")
}

// trustCodexHooks does what Codex's dialog does when the user trusts all hooks.
func (m machine) trustCodexHooks() {
	m.t.Helper()
	s := m.serveCodex(startResponsesModel(m.t, nil))
	defer s.stop()
	for _, hook := range s.call("hooks/list", fmt.Sprintf(`{"cwds":[%q]}`, m.project)).Get("data.0.hooks").Array() {
		s.call("config/value/write", fmt.Sprintf(`{"keyPath":"hooks.state","mergeStrategy":"upsert","value":{%s:{"trusted_hash":%s}}}`,
			hook.Get("key").Raw, hook.Get("currentHash").Raw))
	}
}

// attendCodex plays a script in Codex's usual mode, for a user who declines each prompt.
func (m machine) attendCodex(script ...step) (c conversation, prompts []string) {
	m.t.Helper()
	model := startResponsesModel(m.t, script)
	s := m.serveCodex(model)
	thread := s.call("thread/start", fmt.Sprintf(`{"cwd":%q,"approvalPolicy":"on-request","sandbox":"workspace-write"}`, m.project))
	s.call("turn/start", fmt.Sprintf(`{"threadId":%s,"input":[{"type":"text","text":%q}]}`, thread.Get("thread.id").Raw, prompt))
	s.await("turn/completed")
	s.stop()
	return m.conversation(model, s.shown), s.prompts
}
