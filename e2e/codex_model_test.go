//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"
)

// startResponsesModel plays a script over OpenAI's Responses API, on loopback.
func startResponsesModel(t *testing.T, script []step) *model {
	t.Helper()
	m := &model{script: script, results: map[string]result{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", m.respond)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) respond(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`
	if i := m.nextResponse(gjson.ParseBytes(body)); i < len(m.script) {
		item = m.script[i].responseItem(callID(i))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: %s\n\n", `{"type":"response.created","response":{"id":"r"}}`,
		`{"type":"response.output_item.done","item":`+item+`}`, `{"type":"response.completed","response":{"id":"r"}}`)
}

// nextResponse notes the results in a request, and returns the index of the step that is due.
func (m *model) nextResponse(request gjson.Result) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.request = request.Raw
	failure := regexp.MustCompile(`exited with code [1-9]|blocked by|rejected|Script failed`)
	for _, item := range request.Get(`input.#(type%"*_output")#`).Array() {
		text := item.Get("output").String()
		m.results[item.Get("call_id").Str] = result{text, failure.MatchString(text)}
	}
	return len(m.results)
}

// responseItem gives a tool that takes plain text its step's "text".
func (s step) responseItem(id string) string {
	if text, ok := s.input["text"]; ok {
		return fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s}`, id, s.tool, gjson.AppendJSONString(nil, text))
	}
	return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, s.tool, gjson.AppendJSONString(nil, s.arguments()))
}
