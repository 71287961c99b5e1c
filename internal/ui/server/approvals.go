package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
)

const (
	maxBatch = 1000
	maxPoll  = time.Minute
)

// statusAfter is the status of the reply to an answer.
func statusAfter(approve bool) int {
	if approve {
		return http.StatusAccepted // the call has yet to run
	}
	return http.StatusOK
}

func (s *server) listRequests(w http.ResponseWriter, r *http.Request) error {
	if err := noQuery(r); err != nil {
		return err
	}
	pending, err := s.storeBy(r, MayRead).Pending(r.Context())
	return sendResult(w, pending, err)
}

func (s *server) showRequest(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	wait := time.Duration(q.number("waitMs", 0, 0, int(maxPoll.Milliseconds()))) * time.Millisecond
	if q.err != nil {
		return q.err
	}
	ctx, cancel := s.whileRunning(r, wait)
	defer cancel()
	request, err := queue{s.storeBy(r, MayRead), s.watcher}.Await(ctx, r.PathValue("id"))
	return sendResult(w, request, err)
}

func (s *server) answer(r *http.Request, id string, reply approval.Reply) (store.Request, error) {
	reply.Approver = callerOf(r).Name
	return approval.Answer(r.Context(), s.Store, id, reply)
}

func (s *server) answerOne(approve bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body struct {
			Reason string             `json:"reason"`
			Paths  []effect.PathReply `json:"paths"`
			Grant  store.Scope        `json:"grant"`
		}
		if err := receive(w, r, &body); err != nil {
			return err
		}
		reply := approval.Reply{Approve: approve, Reason: body.Reason, Paths: body.Paths, Grant: body.Grant}
		settled, err := s.answer(r, r.PathValue("id"), reply)
		if err != nil {
			return err
		}
		// One denied path turns an approval into a denial.
		return sendData(w, statusAfter(settled.Status != store.Denied), settled)
	}
}

func (s *server) answerMany(approve bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body struct {
			IDs    []string `json:"ids"`
			Reason string   `json:"reason"`
		}
		switch err := receive(w, r, &body); {
		case err != nil:
			return err
		case body.IDs == nil:
			return malformed("the body has no ids")
		case len(body.IDs) > maxBatch:
			return malformed("ids holds more than %d", maxBatch)
		}
		answered := []store.Request{}
		for _, id := range body.IDs {
			switch settled, err := s.answer(r, id, approval.Reply{Approve: approve, Reason: body.Reason}); {
			case err == nil:
				answered = append(answered, settled)
			case !tooLate(err) && !errors.Is(err, store.ErrNotFound):
				return err
			}
		}
		return sendData(w, statusAfter(approve), answered)
	}
}

type rememberBody struct {
	Decision  string             `json:"decision"`
	Scope     store.Scope        `json:"scope"`
	Project   string             `json:"projectId"`
	Session   string             `json:"runId"`
	WholeTool bool               `json:"wholeTool"`
	Reason    string             `json:"reason"`
	Paths     []effect.PathReply `json:"paths"`
}

func (b rememberBody) reply() (approval.Reply, error) {
	where := approval.Remember{Scope: cmp.Or(b.Scope, store.Global), WholeTool: b.WholeTool, KeepAsking: b.Decision == "confirm"}
	where.Owner = map[store.Scope]string{store.InSession: b.Session, store.InProject: b.Project}[where.Scope]
	switch {
	case !slices.Contains([]string{"auto", "allow", "confirm", "deny"}, b.Decision):
		return approval.Reply{}, malformed("%q is not a decision: use auto, allow, confirm or deny", b.Decision)
	case b.Scope == "" && b.Session+b.Project != "": // the default is wider than the caller seems to mean
		return approval.Reply{}, malformed("runId and projectId need a scope: use session or project")
	}
	return approval.Reply{Approve: b.Decision != "deny", Reason: b.Reason, Paths: b.Paths, Remember: &where}, nil
}

func (s *server) remember(w http.ResponseWriter, r *http.Request) error {
	var body rememberBody
	if err := receive(w, r, &body); err != nil {
		return err
	}
	reply, err := body.reply()
	if err == nil {
		_, err = s.answer(r, r.PathValue("id"), reply)
	}
	return acknowledge(w, err)
}

func (s *server) expireStale(w http.ResponseWriter, r *http.Request) error {
	body := struct {
		MaxAge int64 `json:"maxAgeMs"`
	}{300_000}
	if err := receive(w, r, &body); err != nil {
		return err
	}
	maxAge, err := millis("maxAgeMs", body.MaxAge)
	if err != nil {
		return err
	}
	expired, err := s.Store.ExpireStale(r.Context(), maxAge)
	if err != nil {
		return err
	}
	return send(w, http.StatusOK, map[string]int{"expired": expired})
}

func listMemories(list func(context.Context) ([]store.Memory, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := noQuery(r); err != nil {
			return err
		}
		memories, err := list(r.Context())
		return sendResult(w, memories, err)
	}
}

func (s *server) forget(w http.ResponseWriter, r *http.Request) error {
	return acknowledge(w, s.Store.Forget(r.Context(), callerOf(r).Name, r.PathValue("id")))
}

func (s *server) restore(w http.ResponseWriter, r *http.Request) error {
	if err := receive(w, r, &struct{}{}); err != nil {
		return err
	}
	return acknowledge(w, s.Store.Restore(r.Context(), callerOf(r).Name, r.PathValue("id")))
}

func (s *server) forgetSession(w http.ResponseWriter, r *http.Request) error {
	return acknowledge(w, s.storeBy(r, MayAnswer).ForgetSession(r.Context(), r.PathValue("id")))
}
