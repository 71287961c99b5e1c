package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/store"
)

const (
	maxID       = 256 // bytes of what is indexed
	maxLifetime = 7 * 24 * time.Hour
)

// submit stores a request that a machine's own guard has worded.
func (s *server) submit(w http.ResponseWriter, r *http.Request) error {
	var sent store.Request
	if err := receive(w, r, &sent); err != nil {
		return err
	}
	lifetime := sent.ExpiresAt - sent.CreatedAt
	switch {
	case uuid.Validate(sent.ID) != nil:
		return malformed("id takes a UUID")
	case sent.Digest == "" || len(sent.Digest) > maxID:
		return malformed("actionDigest is needed, in at most %d bytes", maxID)
	case lifetime <= 0:
		return malformed("expiresAt must be after createdAt")
	}
	if err := checkRisk(cmp.Or(sent.Risk, "(none)")); err != nil {
		return err
	}
	// The machine's clock may be wrong, and the answer is not its to fill in.
	now := time.Now().UnixMilli()
	request := store.Request{
		ID: sent.ID, Session: sent.Session, Digest: sent.Digest, Question: sent.Question,
		CreatedAt: now, ExpiresAt: now + min(lifetime, maxLifetime.Milliseconds()),
	}
	request.Effects, request.Paths = append([]effect.Verdict{}, sent.Effects...), append([]store.PathQuestion{}, sent.Paths...)
	if request.Args == nil {
		request.Args = json.RawMessage("{}")
	}
	standing, err := s.ownStore(r).Submit(r.Context(), request)
	return sendResult(w, standing, err)
}

func (s *server) claim(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Ticket string `json:"ticket"`
	}
	if err := receive(w, r, &body); err != nil {
		return err
	}
	if body.Ticket == "" || len(body.Ticket) > maxID {
		return malformed("ticket takes a random text of at most %d bytes, the same at each try", maxID)
	}
	claimed, err := s.ownStore(r).Claim(r.Context(), r.PathValue("id"), body.Ticket)
	return sendResult(w, claimed, err)
}

func (s *server) noteHeard(w http.ResponseWriter, r *http.Request) error {
	return acknowledge(w, s.ownStore(r).Heard(r.Context(), r.PathValue("id")))
}

func (s *server) noteChanged(w http.ResponseWriter, r *http.Request) error {
	return acknowledge(w, s.ownStore(r).Changed(r.Context(), r.PathValue("id")))
}

func (s *server) recall(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	digest, session, project := q.text("actionDigest"), q.text("runId"), q.text("projectId")
	if err := q.finish(); err != nil {
		return err
	}
	memories, err := s.ownStore(r).Recall(r.Context(), digest, session, project)
	return sendResult(w, memories, err)
}

// takeJournal stores lines of a machine's journal unless it has them, and says how far it has come.
func (s *server) takeJournal(w http.ResponseWriter, r *http.Request) error {
	q := queryOf(r)
	journal, from := q.text("id"), int64(q.number("from", 0, 0, math.MaxInt))
	to := int64(q.number("to", 0, 0, math.MaxInt))
	if err := q.finish(); err != nil {
		return err
	}
	// Its date says when the record of it can go.
	if _, err := time.Parse(time.DateOnly, journal[:min(len(journal), len(time.DateOnly))]); err != nil || len(journal) > maxID {
		return malformed("id takes a date and then any text, in at most %d bytes", maxID)
	}
	if to <= from { // or the same lines would be taken each time
		return malformed("to must be after from")
	}
	lines, err := readBody(w, r)
	if err != nil {
		return err
	}
	events, err := audit.Received(lines)
	if err != nil {
		return malformed("the journal is not taken: %w", err)
	}
	own := s.ownStore(r)
	err = own.Fold(r.Context(), store.Excerpt{Journal: journal, From: from, To: to, Events: events})
	if errors.Is(err, store.ErrOvertaken) {
		to, err = own.Folded(r.Context(), journal)
	}
	return sendResult(w, to, err)
}
