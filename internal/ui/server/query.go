package server

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
)

// A query hands out a request's parameters and keeps the first fault.
type query struct {
	unread url.Values
	err    error
}

func queryOf(r *http.Request) *query {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		err = malformed("the query does not parse: %w", err)
	}
	return &query{values, err}
}

// finish refuses a parameter that nothing read, since a misspelt filter would pick everything.
func (q *query) finish() error {
	if len(q.unread) > 0 {
		q.note(malformed("%q is not a parameter of this route", slices.Min(slices.Collect(maps.Keys(q.unread)))))
	}
	return q.err
}

// noQuery is for a route where a parameter might be taken to narrow what it does.
func noQuery(r *http.Request) error { return queryOf(r).finish() }

func (q *query) note(err error) { q.err = cmp.Or(q.err, err) }

func (q *query) text(name string) string {
	defer q.unread.Del(name)
	if len(q.unread[name]) > 1 {
		q.note(malformed("%s is given more than once", name))
	}
	return q.unread.Get(name)
}

func (q *query) number(name string, unset, least, most int) int {
	text := q.text(name)
	if text == "" {
		return unset
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		q.note(malformed("%s takes a whole number from %d to %d", name, least, most))
	}
	return n
}

func (q *query) time(name string, unset time.Time) time.Time {
	text := strings.ReplaceAll(q.text(name), " ", "+") // an offset's sign that was not escaped
	if text == "" {
		return unset
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return at
		}
	}
	q.note(malformed("%s takes a time such as 2026-10-01T00:00:00Z, or a date", name))
	return unset
}

func (q *query) risk(name string) effect.Risk {
	risk := effect.Risk(q.text(name))
	q.note(checkRisk(risk))
	return risk
}

func checkRisk(risk effect.Risk) error {
	switch risk {
	case "", effect.Low, effect.Medium, effect.High, effect.Critical:
		return nil
	}
	return malformed("%q is not a risk: use low, medium, high or critical", risk)
}
