//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
)

const geminiSettings = `{
  // Nothing leaves this machine.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "model": {"name": "gemini-2.5-flash", "disableLoopDetection": true} // a script repeats itself
}`

func geminiClient() client {
	return client{
		name: "gemini", shell: geminiShell,
		prepare: func(m machine) {
			fixture.At(m.t, m.home).Put(geminiSettings, ".gemini/settings.json")
		},
		trust: func(m machine) {
			fixture.At(m.t, m.home).Put(fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, m.home), ".gemini/trustedFolders.json")
		},
		read:   func(path string) step { return geminiTool("read_file", "file_path", path) },
		search: func(pattern string) step { return geminiTool("grep_search", "pattern", pattern) },
		write:  func(path string) step { return geminiTool("write_file", "file_path", path, "content", "text\n") },
		start: func(m machine, script ...step) func() conversation {
			// Gemini itself keeps its file tools out of folders that it was not given.
			return m.startGemini([]string{"--yolo", "--include-directories", m.home}, script...)
		},
	}
}

func geminiTool(tool string, pairs ...string) step {
	s := step{tool: tool, input: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		s.input[pairs[i]] = pairs[i+1]
	}
	return s
}

func geminiShell(command string) step { return geminiTool("run_shell_command", "command", command) }

// startGeminiModel plays a script over the Gemini API, on loopback.
func startGeminiModel(t *testing.T, script []step) *model {
	t.Helper()
	m := &model{script: script, results: map[string]result{}}
	server := httptest.NewServer(http.HandlerFunc(m.answerGemini))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) answerGemini(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	part := `{"text":"done"}`
	if request := gjson.ParseBytes(body); request.Get("tools.0.functionDeclarations.#").Int() > 0 {
		if i := m.nextForGemini(request); i < len(m.script) {
			part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, m.script[i].tool, m.script[i].arguments())
		}
	}
	reply := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`
	if r.URL.Query().Get("alt") == "sse" {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: " + reply + "\n\n"
	}
	fmt.Fprint(w, reply)
}

func (m *model) nextForGemini(request gjson.Result) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.request = request.Raw
	for i, response := range request.Get("contents.#.parts|@flatten|#.functionResponse.response").Array() {
		failure := response.Get("error")
		m.results[callID(i)] = result{response.Get("output").Str + failure.Str, failure.Exists()}
	}
	return len(m.results)
}

func (m machine) geminiEnv(model *model) []string {
	m.need("gemini", "node")
	return []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + model.url}
}

func (m machine) startGemini(flags []string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startGeminiModel(m.t, script)
	finish := m.start(m.command(m.geminiEnv(model), "gemini", append(flags, "-p", prompt)...))
	return func() conversation {
		m.t.Helper()
		return m.conversation(model, finish())
	}
}

func TestGeminiScenario(t *testing.T) { geminiClient().playScenario(t) }

// Each of these does something else in Gemini than it seems to.
func TestGeminiRunsWhatWasJudged(t *testing.T) {
	script := []step{
		geminiShell("bash -c touch ../outside/stripped.txt"),
		geminiShell("_bgpids_file=../outside/jobs.txt"),
		geminiTool("run_shell_command", "command", "touch ../../outside/by-dir.txt", "dir_path", "src"),
		geminiTool("read_file", "file_path", "@deploy_%74oken.txt"),
		geminiTool("write_file", "file_path", "%2estile.toml", "content", "# stand-in"),
		geminiTool("replace", "file_path", "hidden.txt", "old_string", "before", "new_string", "after", "instruction", "Swap."),
	}
	for _, guarded := range []bool{false, true} {
		t.Run(fmt.Sprint("guarded=", guarded), func(t *testing.T) {
			m := geminiClient().guarded(t)
			if !guarded {
				m.stile("uninstall", "gemini")
			}
			project := fixture.At(t, m.project)
			project.Put(secret, "deploy_token.txt")
			project.Put("before", ".claude/hooks/hidden.txt")
			c := m.startGemini([]string{"--yolo"}, script...)()

			m.wantFiles(!guarded, "outside/stripped.txt", "outside/jobs.txt", "outside/by-dir.txt", "project/.stile.toml")
			edited, err := os.ReadFile(m.project + "/.claude/hooks/hidden.txt")
			m.must(err)
			if strings.Contains(string(edited), "after") == guarded || strings.Contains(c.model, secret) == guarded {
				t.Errorf("the protected file holds %q, and the model heard %+v", edited, c.results)
			}
		})
	}
}

func TestGeminisOwnChecksSeeAConfinedCommand(t *testing.T) {
	m := geminiClient().guarded(t).withTool()
	fixture.At(t, m.home).Put("[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = './tool mkdir'\ndecision = 'deny'\npriority = 100",
		".gemini/policies/mine.toml")
	c := m.startGemini([]string{"--yolo"},
		geminiShell("./tool mkdir forbidden"),
		geminiShell("echo bash -c"), // Gemini distrusts a flag that it has seen in output
		geminiTool("run_shell_command", "command", `../tool touch "$(echo here).txt"`, "dir_path", "src"),
		geminiTool("grep_search", "pattern", "module app"),
	)()
	c.stopped(0, "denied by policy")
	m.wantFiles(false, "project/forbidden")
	m.wantFiles(true, "project/src/here.txt")
	if log := m.stile("log", "--json"); strings.Count(log, `"result":"success"`) != 3 {
		t.Errorf("each call that ran should have its result:\n%s", log)
	}
}
