// Package model speaks to the judges' servers: chat completions as OpenAI and
// Anthropic shape them, and System One. It also asks a host's own models.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/secret"
)

const (
	maxReply        = 1 << 20
	maxListing      = 16 << 20
	maxErrorMessage = 500
	retryPause      = 250 * time.Millisecond
)

// Client calls one judge's server. It never lets the key into what it returns.
type Client struct {
	Judge config.Judge
	Key   string
	// OnReply gets the body of each reply.
	OnReply func(status int, body string)
}

// StatusError is a server's refusal of a request.
type StatusError struct {
	Status  int
	Message string

	body  string
	pause time.Duration // what the server asks for before another try
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", e.Status, e.Message), ": ")
}

// Unauthorized reports whether the server refused the key.
func (e *StatusError) Unauthorized() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

func (e *StatusError) transient() bool {
	return e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests ||
		e.Status >= http.StatusInternalServerError && e.Status != http.StatusNotImplemented
}

// post tries once more after a transient fault, if the pause leaves time for an answer.
func post[R openAIRequest | responsesRequest | anthropicRequest | systemOneRequest](ctx context.Context, c Client, route string, request R) (gjson.Result, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return gjson.Result{}, err
	}
	reply, err := c.exchange(ctx, http.MethodPost, route, body, maxReply)
	refusal, refused := errors.AsType[*StatusError](err)
	if deadline, _ := ctx.Deadline(); !refused || !refusal.transient() || time.Until(deadline)/2 < refusal.pause {
		return reply, err
	}
	select {
	case <-time.After(refusal.pause):
		return c.exchange(ctx, http.MethodPost, route, body, maxReply)
	case <-ctx.Done():
		return reply, err
	}
}

func (c Client) exchange(ctx context.Context, method, route string, body []byte, limit int) (gjson.Result, error) {
	response, err := c.send(ctx, method, route, body)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return gjson.Result{}, errors.New(c.withoutKey(err.Error()))
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	read, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("the reply broke off: %w", err)
	}
	if len(read) > limit {
		return gjson.Result{}, fmt.Errorf("the reply is longer than %d MB", limit>>20)
	}
	text := c.withoutKey(string(read))
	c.OnReply(response.StatusCode, text)
	reply := gjson.Parse(text)
	switch {
	case response.StatusCode != http.StatusOK:
		return reply, &StatusError{response.StatusCode, errorMessage(text), text, retryAfter(response.Header)}
	case !gjson.Valid(text):
		return reply, errors.New("the reply is not JSON: is base_url the address of the API?")
	case reply.Get("error").Type != gjson.Null: // OpenRouter passes a provider's fault on under 200
		return reply, errors.New("the server reported: " + errorMessage(text))
	}
	return reply, nil
}

func (c Client) send(ctx context.Context, method, route string, body []byte) (*http.Response, error) {
	address, err := url.Parse(c.Judge.BaseURL)
	if err != nil {
		return nil, err
	}
	address.Path = cmp.Or(address.Path, "/v1") + route
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "stile")
	header, credential := "Authorization", "Bearer "+c.Key
	if c.Judge.API == config.Anthropic {
		header, credential = "X-Api-Key", c.Key
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	if c.Key != "" {
		request.Header.Set(header, credential)
	}
	// A bare transport follows no redirect and heeds no proxy variable. A project
	// can set a hook's environment, and either would let it answer for the judge.
	transport := &http.Transport{DisableKeepAlives: true}
	if c.Judge.Proxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(c.Judge.Proxy) }
	}
	return transport.RoundTrip(request)
}

// withoutKey masks the API key in text. A short key is left alone, since it is a placeholder that may be any word.
func (c Client) withoutKey(text string) string {
	if len(c.Key) < 12 {
		return text
	}
	return strings.ReplaceAll(text, c.Key, secret.Redacted)
}

// errorMessage finds the message in each server's form of error, or else gives the body.
func errorMessage(body string) string {
	for _, path := range [...]string{"error.metadata.raw", "error.message", "error", "detail.message", "detail", "message"} {
		if message := gjson.Get(body, path); message.Type != gjson.Null {
			return secret.Clipped(message.String(), maxErrorMessage)
		}
	}
	return secret.Clipped(strings.Join(strings.Fields(body), " "), maxErrorMessage)
}

func retryAfter(header http.Header) time.Duration {
	if milliseconds, err := strconv.ParseUint(header.Get("Retry-After-Ms"), 10, 32); err == nil {
		return time.Duration(milliseconds) * time.Millisecond
	}
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	return retryPause
}

// Models returns the names of the models that the server offers.
func (c Client) Models(ctx context.Context) (names []string, err error) {
	reply, err := c.exchange(ctx, http.MethodGet, "/models", nil, maxListing)
	if err != nil {
		return nil, err
	}
	for _, model := range reply.Get("[data,models]|0").Array() {
		if name := cmp.Or(model.Get("id").Str, model.Get("name").Str); name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}
