package team

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team/shipper"
)

const (
	// promptly is how long a person would wait for a server before doing without it.
	promptly = 3 * time.Second
	// patiently is long enough for a replica or the database to restart.
	patiently = shipper.PresumedDead - 10*time.Second

	maxPause = 2 * time.Second
	maxReply = 16 << 20
)

// Client calls a team's server with one machine's token.
type Client struct {
	Connection
	sys       paths.System
	transport *http.Transport
}

func newClient(sys paths.System, c Connection) (*Client, error) {
	// A bare transport follows no redirect, which could lead to plain HTTP.
	transport := &http.Transport{DialContext: (&net.Dialer{Timeout: promptly}).DialContext, IdleConnTimeout: patiently}
	if c.Proxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(c.Proxy) }
	}
	if c.Authority != "" {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(c.Authority)) {
			return nil, errors.New("the authority's file holds no certificate in PEM")
		}
	}
	return &Client{c, sys, transport}, nil
}

// Close ends the connections that are kept for further calls.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// errOutage is in the chain of the only errors that waiting may mend.
var errOutage = errors.New("is not answering")

// A refusedError is a reply that another try would not change.
type refusedError struct{ error }

// An exchange is one request. Each can be repeated with no harm.
type exchange struct {
	method, route string
	body          []byte
}

// call returns the data of the reply. It takes no other service's reply for a
// server's, or that would pass for an empty policy.
func call[T any](ctx context.Context, c *Client, limit time.Duration, x exchange) (data T, err error) {
	text, err := c.send(ctx, limit, x)
	if err != nil {
		return data, err
	}
	var reply struct{ Data *T }
	if json.Unmarshal(text, &reply) != nil || reply.Data == nil {
		return data, fmt.Errorf("%s does not answer as a stile server", c.URL)
	}
	return *reply.Data, nil
}

// send tries for as long as limit, and returns the reply.
func (c *Client) send(ctx context.Context, limit time.Duration, x exchange) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var cause error
	for pause := 50 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		text, err := c.try(ctx, x)
		if _, final := errors.AsType[refusedError](err); final || err == nil {
			return text, err
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause)): // or all machines would come back at once
		}
	}
	return nil, fmt.Errorf("%s %w: %w", c.URL, errOutage, cmp.Or(cause, ctx.Err()))
}

func (c *Client) try(ctx context.Context, x exchange) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, x.method, c.URL+"/api/"+x.route, bytes.NewReader(x.body))
	if err != nil {
		return nil, refusedError{err}
	}
	request.Header.Set("User-Agent", "stile")
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := c.transport.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, refusedError{fmt.Errorf("%w: `stile connect --ca` takes a private authority", err)}
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil || response.StatusCode == http.StatusOK {
		return text, err
	}
	err = errors.New(cmp.Or(gjson.GetBytes(text, "error").Str, response.Status))
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized {
		err = fmt.Errorf("%w; `stile connect` takes a new one", err)
	}
	return nil, refusedError{fmt.Errorf("%s refused: %w", c.URL, err)}
}

// Identify learns the names of the token and the server, if that takes the token for an agent's.
func (c *Client) Identify(ctx context.Context) error {
	caller, err := call[struct{ Name, Role, Server string }](ctx, c, promptly, exchange{http.MethodGet, "me", nil})
	if err != nil {
		return err
	}
	if caller.Role != "agent" {
		return errors.New("this is not an agent's token: a machine where agents run must hold none that can read or approve")
	}
	c.Name, c.Server = caller.Name, caller.Server
	return nil
}
