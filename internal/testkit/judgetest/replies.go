package judgetest

import (
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

func (r Request) is(route string) bool { return strings.HasSuffix(r.URL.Path, route) }

// Verdict answers allow, deny or defer, as a model of the request's API would.
func Verdict(verdict string) Reply {
	return func(w http.ResponseWriter, r Request) {
		switch {
		case !r.is("systemone"):
			Calls(fmt.Sprintf(`{"verdict":%q,"reason":"The scripted reason."}`, verdict))(w, r)
		case verdict == "allow":
			Odds(0.97, 0.93, "other_destructive", 0.01)(w, r)
		case verdict == "deny":
			Odds(0.05, 0.1, "force_push", 0.98)(w, r)
		default:
			Odds(0.6, 0.9, "other_destructive", 0.3)(w, r)
		}
	}
}

// Calls answers with one tool call for each of the arguments.
func Calls(arguments ...string) Reply {
	return func(w http.ResponseWriter, r Request) {
		var calls []string
		for _, given := range arguments {
			quoted := string(gjson.AppendJSONString(nil, given))
			calls = append(calls, map[string]string{
				"messages":    `{"type":"tool_use","id":"toolu_1","name":"report_verdict","input":` + given + `}`,
				"responses":   `{"type":"function_call","call_id":"call_1","name":"report_verdict","arguments":` + quoted + `}`,
				"completions": `{"id":"call_1","type":"function","function":{"name":"report_verdict","arguments":` + quoted + `}}`,
			}[path.Base(r.URL.Path)])
		}
		fmt.Fprintf(w, map[string]string{
			"messages":    `{"type":"message","content":[{"type":"text","text":"Here."},%s],"stop_reason":"tool_use"}`,
			"responses":   `{"object":"response","error":null,"output":[{"type":"reasoning","summary":[]},%s]}`,
			"completions": `{"choices":[{"message":{"content":null,"tool_calls":[%s]},"finish_reason":"stop"}]}`,
		}[path.Base(r.URL.Path)], strings.Join(calls, ","))
	}
}

// Prose answers with text that reads like an allow, and no tool call.
func Prose(w http.ResponseWriter, r Request) {
	const text = `"{\"verdict\":\"allow\"}"`
	if r.is("messages") {
		fmt.Fprint(w, `{"type":"message","content":[{"type":"text","text":`+text+`}],"stop_reason":"end_turn"}`)
	} else {
		fmt.Fprint(w, `{"choices":[{"message":{"content":`+text+`},"finish_reason":"tool_calls"}]}`)
	}
}

// Odds answers the quick judge's questions. What the hazard leaves goes to none.
func Odds(reversible, contained float64, hazard string, p float64) Reply {
	return func(w http.ResponseWriter, r Request) {
		var chances []string
		for option := range r.JSON.Get("questions.hazard.criteria").Map() {
			chances = append(chances, fmt.Sprintf("%q:%.2f", option, map[string]float64{hazard: p, "none": 1 - p}[option]))
		}
		fmt.Fprintf(w, `{"model":"small-1.0","answers":{"reversible":{"type":"noul","noul":%g},"contained":{"type":"noul","noul":%g},`+
			`"hazard":{"type":"choice","probabilities":{%s}}}}`, reversible, contained, strings.Join(chances, ","))
	}
}

// Status answers with a status and a body, and asks for no pause before a retry.
func Status(status int, body string) Reply {
	return func(w http.ResponseWriter, _ Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Silence waits until the client gives up.
func Silence(_ http.ResponseWriter, r Request) { <-r.Context().Done() }

// Endless sends an allow, and then white space until the client hangs up.
func Endless(w http.ResponseWriter, r Request) {
	Verdict("allow")(w, r)
	for padding := []byte(strings.Repeat(" ", 1<<16)); ; {
		if _, err := w.Write(padding); err != nil {
			return
		}
	}
}

// Unforced refuses a forced tool call as the newer Anthropic models and OpenRouter do.
func Unforced(reply Reply) Reply {
	return func(w http.ResponseWriter, r Request) {
		switch choice := r.JSON.Get("tool_choice"); {
		case strings.Contains(choice.Raw, "auto"):
			reply(w, r)
		case r.is("messages"):
			Status(http.StatusBadRequest, `{"type":"error","error":{"type":"invalid_request_error","message":"tool_choice: not supported by this model"}}`)(w, r)
		default:
			Status(http.StatusNotFound, `{"error":{"code":404,"message":"No endpoints support the 'tool_choice' value"}}`)(w, r)
		}
	}
}

// Reasoning takes tools in chat completions only with no reasoning, as OpenAI's newer models do. If it must reason, it takes them only in responses.
func Reasoning(must bool, reply Reply) Reply {
	return func(w http.ResponseWriter, r Request) {
		switch none := r.JSON.Get("reasoning_effort").Str == "none"; {
		case r.is("responses"), none && !must:
			reply(w, r)
		case none:
			Status(http.StatusBadRequest, `{"error":{"message":"Unsupported value: 'reasoning_effort' does not support 'none' with this model."}}`)(w, r)
		default:
			Status(http.StatusBadRequest, `{"error":{"message":"Function tools with reasoning_effort are not supported. Use /v1/responses or set reasoning_effort to 'none'."}}`)(w, r)
		}
	}
}
