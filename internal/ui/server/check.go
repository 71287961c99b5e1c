package server

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
)

// apiHost stands for the agent in a call that came through the API.
const apiHost = "api"

type checkBody struct {
	Command string          `json:"command"`
	Tool    string          `json:"tool"`
	Input   json.RawMessage `json:"input"`
	Dir     string          `json:"cwd"`
	Session string          `json:"session"`
	ID      string          `json:"id"`
	App     string          `json:"app"`
	Risk    effect.Risk     `json:"risk"`
	Wait    int64           `json:"waitMs"`
}

func (s *server) check(w http.ResponseWriter, r *http.Request) error {
	body := checkBody{Wait: math.MaxInt64} // until the request expires
	if err := receive(w, r, &body); err != nil {
		return err
	}
	call, err := s.callOf(body)
	if err != nil {
		return err
	}
	wait, err := millis("waitMs", body.Wait)
	if err != nil {
		return err
	}
	ctx, cancel := s.whileRunning(r, wait)
	defer cancel()
	return send(w, http.StatusOK, s.guardFor(r).Judge(ctx, call, effect.Caller{Unattended: true}))
}

func (s *server) callOf(body checkBody) (effect.Call, error) {
	if err := body.validate(); err != nil {
		return effect.Call{}, err
	}
	if body.Command != "" {
		body.Tool, body.Input = "Bash", append(gjson.AppendJSONString([]byte(`{"command":`), body.Command), '}')
	} else if body.Input == nil {
		body.Input = json.RawMessage("{}")
	}
	// No agent stands behind the API to handle a tool itself, so such a one is judged as unknown.
	call, _, err := s.Translate(body.Tool, body.Input, body.Dir)
	if err != nil {
		return call, malformed("%w", err)
	}
	call.Host, call.Session, call.ID = apiHost, body.Session, body.ID
	call.App, call.Risk = cmp.Or(body.App, call.App), body.Risk
	return call, nil
}

func (b checkBody) validate() error {
	switch {
	case b.Command == "" && b.Tool == "":
		return malformed("the body has neither a command nor a tool")
	case b.Command != "" && (b.Tool != "" || b.Input != nil):
		return malformed("the body has both a command and a tool or input")
	case !filepath.IsAbs(b.Dir):
		return malformed("cwd takes the absolute path of the directory that the call starts in")
	case b.Input != nil && !gjson.ParseBytes(b.Input).IsObject():
		return malformed("input takes an object")
	}
	return cmp.Or(eachFieldOnce("input", b.Input), checkRisk(b.Risk))
}

func (s *server) recordResult(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Session string `json:"session"`
		ID      string `json:"id"`
		Success *bool  `json:"success"`
	}
	switch err := receive(w, r, &body); {
	case err != nil:
		return err
	case body.ID == "":
		return malformed("the body has no id: give the one that the call was checked with")
	case body.Success == nil:
		return malformed("the body has no success: give true or false")
	}
	return acknowledge(w, s.guardFor(r).Ran(effect.Call{Host: apiHost, Session: body.Session, ID: body.ID}, *body.Success))
}
