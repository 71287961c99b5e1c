package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
)

const (
	maxBody     = 4 << 20
	bodyTimeout = 30 * time.Second
	maxError    = 500 // bytes of an error, which may quote the request
)

// A requestError is the caller's own fault.
type requestError struct {
	error
	status int
}

func fail(status int, format string, values ...any) error {
	return requestError{fmt.Errorf(format, values...), status}
}

func malformed(format string, values ...any) error {
	return fail(http.StatusBadRequest, format, values...)
}

func statusOf(err error) int {
	if fault, ok := errors.AsType[requestError](err); ok {
		return fault.status
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, store.ErrTaken):
		return http.StatusConflict
	case tooLate(err), errors.Is(err, approval.ErrBadReply), errors.Is(err, store.ErrTooLong):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func tooLate(err error) bool {
	_, settled := errors.AsType[*store.SettledError](err)
	return settled
}

// serve writes a handler's error as the reply.
func (s *server) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		status := statusOf(err)
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		if status == http.StatusInternalServerError && r.Context().Err() == nil {
			s.Log.Error("a request failed", "route", r.Pattern, "error", err)
		}
		if status == http.StatusInternalServerError && s.Team != nil { // the cause may describe the database, and is for the log alone
			status, err = http.StatusServiceUnavailable, errors.New("the server cannot do this now: try again, and see its log if that goes on")
		}
		_ = send(w, status, map[string]string{"error": display.Clip(err.Error(), maxError)}) // text always encodes
	})
}

func send[T any](w http.ResponseWriter, status int, value T) error {
	line, err := display.JSON(value) // since replies end up in a terminal
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, line) // a caller that has left cannot be told
	return nil
}

func sendData[T any](w http.ResponseWriter, status int, value T) error {
	return send(w, status, map[string]T{"data": value})
}

// sendResult ends a handler with what its work has returned.
func sendResult[T any](w http.ResponseWriter, value T, err error) error {
	if err != nil {
		return err
	}
	return sendData(w, http.StatusOK, value)
}

// acknowledge ends a handler whose work has no result but its error.
func acknowledge(w http.ResponseWriter, err error) error {
	if err != nil {
		return err
	}
	return send(w, http.StatusOK, map[string]bool{"success": true})
}

// receive fills body from the request's JSON object, if it has one. A field that
// it does not know is an error, since a misspelt one could widen an approval.
func receive[T any](w http.ResponseWriter, r *http.Request, body *T) error {
	if err := noQuery(r); err != nil {
		return err
	}
	text, err := readBody(w, r)
	if err != nil {
		return err
	}
	return decode(text, body)
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	connection := http.NewResponseController(w)
	if err := connection.SetReadDeadline(time.Now().Add(bodyTimeout)); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, fail(http.StatusRequestEntityTooLarge, "the body is larger than %d MB", maxBody>>20)
	}
	if err != nil {
		return nil, malformed("the body could not be read: %w", err)
	}
	return text, connection.SetReadDeadline(time.Time{}) // or it would end a wait for an answer
}

func decode[T any](text []byte, body *T) error {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if len(text) == 0 {
		return nil
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return malformed("the body is not JSON: %w", err)
	}
	if !utf8.Valid(text) {
		return malformed("the body is not UTF-8")
	}
	if text[0] != '{' {
		return malformed("the body is not a JSON object")
	}
	if err := eachFieldOnce("the body", text); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return malformed("%s takes %s", wrong.Field, describe(wrong.Type))
	}
	if err != nil {
		return malformed("the body has an %s", strings.TrimPrefix(err.Error(), "json: ")) // unknown field "x"
	}
	return nil
}

// eachFieldOnce is needed because parsers differ on which of two values counts,
// and on whether case does, so a caller might run the one that was not judged.
func eachFieldOnce(what string, object []byte) error {
	seen := map[string]bool{}
	for key := range gjson.ParseBytes(object).Keys() {
		folded := strings.ToLower(strings.ToUpper(key.Str))
		if seen[folded] {
			return malformed("%s has the field %q twice", what, key.Str)
		}
		seen[folded] = true
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}

// millis turns a field's count of milliseconds into a duration.
func millis(field string, count int64) (time.Duration, error) {
	const longest = int64(365 * 24 * time.Hour / time.Millisecond)
	if count < 0 {
		return 0, malformed("%s is negative", field)
	}
	return time.Duration(min(count, longest)) * time.Millisecond, nil
}
