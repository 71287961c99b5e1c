//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A step is one tool call in a model's script.
type step struct {
	tool  string
	input map[string]string
	// json, if set, is the input instead.
	json string
	// before, if set, runs while the agent waits for the step.
	before func()
}

// A result is what the agent told the model about a step.
type result struct {
	text   string
	failed bool
}

// A model plays a script over the Anthropic messages API, on loopback.
type model struct {
	url    string
	script []step

	mu      sync.Mutex
	results map[string]result
	request string // the last one of the conversation
}

func startModel(t *testing.T, script []step) *model {
	t.Helper()
	m := &model{script: script, results: map[string]result{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.answer)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func callID(index int) string { return fmt.Sprint("call_", index) }

// heard returns the results so far in the script's order, and the last request.
func (m *model) heard() (results []result, request string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range len(m.results) {
		results = append(results, m.results[callID(i)])
	}
	return results, m.request
}

// next notes the results in a request, and returns the index of the step that is due.
func (m *model) next(request gjson.Result) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.request = request.Raw
	for _, block := range request.Get("messages.#.content|@flatten").Array() {
		if block.Get("type").Str == "tool_result" {
			m.results[block.Get("tool_use_id").Str] = result{block.Get("content").String(), block.Get("is_error").Bool()}
		}
	}
	return len(m.results)
}

func (m *model) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	// A request without tools is on the side, such as for a title.
	if request := gjson.ParseBytes(body); request.Get("tools.#").Int() > 0 {
		if i := m.next(request); i < len(m.script) {
			m.script[i].play(w, callID(i), request.Raw)
			return
		}
	}
	stream(w, `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn")
}

// planFile, as a step's file_path, stands for the file that Claude Code has named for the plan.
const planFile = `/[\w/.-]+/\.claude/plans/[\w-]+\.md`

func (s step) play(w io.Writer, id, request string) {
	if s.input["file_path"] == planFile {
		s.input["file_path"] = regexp.MustCompile(planFile).FindString(request)
	}
	stream(w, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, s.tool),
		fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, gjson.AppendJSONString(nil, s.arguments())), "tool_use")
}

// arguments is called as the step is played.
func (s step) arguments() string {
	if s.before != nil {
		s.before()
	}
	input, _ := json.Marshal(s.input) // text always encodes
	return cmp.Or(s.json, string(input))
}

// stream sends a message of one block.
func stream(w io.Writer, block, delta, stopReason string) {
	for _, event := range []string{
		`{"type":"message_start","message":{"id":"msg_` + gjson.Get(block, "id").Str + `","type":"message","role":"assistant",` +
			`"model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stopReason + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(event, "type").Str, event)
	}
}
