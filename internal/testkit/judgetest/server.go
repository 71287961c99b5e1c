// Package judgetest is a judges' server for tests, on loopback. It holds each
// request to the rules of its API, and plays the replies that a test gives it.
package judgetest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Key is the only key that a server accepts, though it needs none.
const Key = "dummy-key-of-the-judge"

// T is the part of a test that a server needs.
type T interface {
	Errorf(format string, args ...any)
	Cleanup(func())
}

// A Request is what a server was sent.
type Request struct {
	*http.Request
	JSON gjson.Result
}

// Prompt returns the user's turn of a chat, or the state of a System One request.
func (r Request) Prompt() string {
	return cmp.Or(r.JSON.Get(`messages.#(role=="user").content`).Str, r.JSON.Get("input.0.content").Str, r.JSON.Get("state").Raw)
}

// A Reply answers one request.
type Reply func(http.ResponseWriter, Request)

// Server speaks all the APIs under URL.
type Server struct {
	URL string

	t        T
	mu       sync.Mutex
	replies  []Reply
	requests []Request
}

// Start returns a server that plays the replies in order, and then repeats the last.
func Start(t T, replies ...Reply) *Server {
	s := &Server{t: t, replies: replies}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(openAIRules))
	mux.Handle("POST /v1/responses", s.handler(responsesRules))
	mux.Handle("POST /v1/messages", s.handler(anthropicRules))
	mux.Handle("POST /v1/systemone", s.handler(systemOneRules))
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"small"},{"id":"large"}]}`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Play replaces the replies that are still to come.
func (s *Server) Play(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = replies
}

// Requests returns all that the server was sent.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Config returns a configuration file in which both judges use the server. It ends in [judge].
func (s *Server) Config(mode string) string {
	return fmt.Sprintf("[judge]\nmode = %q\nllm.base_url = %[2]q\nllm.model = 'large'\nquick.base_url = %[2]q\nquick.model = 'small'\n", mode, s.URL)
}

func (s *Server) handler(rules func(Request) map[string]bool) http.HandlerFunc {
	return func(w http.ResponseWriter, sent *http.Request) {
		body, err := io.ReadAll(sent.Body)
		if err != nil || !gjson.ValidBytes(body) || sent.Header.Get("Content-Type") != "application/json" {
			s.t.Errorf("the request is not JSON (%v): %s", err, body)
		}
		r := Request{sent, gjson.ParseBytes(body)}
		for rule, holds := range rules(r) {
			if !holds {
				s.t.Errorf("%s breaks the rule that %s", sent.URL.Path, rule)
			}
		}
		reply := s.next(r)
		if key := cmp.Or(sent.Header.Get("X-Api-Key"), strings.TrimPrefix(sent.Header.Get("Authorization"), "Bearer "), Key); key != Key {
			reply = Status(http.StatusUnauthorized, `{"error":{"message":"Incorrect API key provided `+key+`"}}`)
		}
		reply(w, r)
	}
}

func (s *Server) next(r Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	reply := s.replies[0]
	if len(s.replies) > 1 {
		s.replies = s.replies[1:]
	}
	return reply
}
