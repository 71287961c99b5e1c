// Package team is a machine's side of a team's server: it enrols, puts questions
// there, ships the journal and fetches the policy.
package team

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/team/shipper"
)

func file(sys paths.System, name string) string { return shipper.Folder(sys) + name }

const marksFile = "shipped.json"

// ErrNotConnected is the error for a machine that has not enrolled.
var ErrNotConnected = errors.New("this machine is not connected to a team's server: see `stile connect --help`")

// Connection is how a machine reaches its team's server.
type Connection struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Authority is a certificate in PEM that is trusted in place of the system's.
	Authority string `json:"authority,omitempty"`
	// Program is the stile that ships the journal for a caller that is not one itself.
	Program string `json:"program"`

	// Name is the token's. It and the fields below are set by [Connect].
	Name string `json:"name"`
	// Server is the same at each of a server's addresses. It is empty if the server did not say.
	Server string `json:"server,omitempty"`
	// Proxy is fixed on enrolment, since a project can set a hook's variables.
	Proxy string `json:"proxy,omitempty"`
	// Enrolment tells this machine's journal from any other's.
	Enrolment string `json:"enrolment"`
}

// Address checks the URL of a server, and returns it in its plain form.
func Address(written string, allowHTTP bool) (string, error) {
	u, err := url.Parse(written)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http":
		return "", fmt.Errorf("%q is not a server's address, such as https://stile.example.com", written)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("the server's address takes no user, query or fragment")
	case u.Scheme == "http" && !allowHTTP && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return "", errors.New("over plain HTTP, anyone on the way can read the token and forge an approval: use https, or give --allow-http")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// Connect enrols the machine, once the server has taken the token for an agent's.
// What the journal holds so far stays on the machine, unless it was connected to
// the same server. If it was connected to another, leave is first called for that.
func Connect(ctx context.Context, sys paths.System, c Connection, leave func(*Client)) (*Client, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL, nil)
	if err != nil {
		return nil, err
	}
	if proxy, err := http.ProxyFromEnvironment(request); err != nil {
		return nil, err
	} else if proxy != nil {
		c.Proxy = proxy.String()
	}
	client, err := newClient(sys, c)
	if err != nil {
		return nil, err
	}
	if err := client.Identify(ctx); err != nil {
		return nil, err
	}
	policy, err := client.policy(ctx)
	if err != nil {
		return nil, err
	}
	switch before, err := Open(sys); {
	case err != nil:
	case before.sameServer(client.Connection): // a new token or address carries on where the old one was
		client.Enrolment = before.Enrolment
	default:
		leave(before)
	}
	if client.Enrolment == "" {
		client.Enrolment, err = enrol(sys)
		if err != nil {
			return nil, err
		}
	}
	// The policy comes first, so that no machine is connected without its floor.
	if err := textfile.Replace(config.TeamPolicyPath(sys), []byte(policy.Text)); err != nil {
		return nil, err
	}
	if err := textfile.ReplaceJSON(file(sys, shipper.ConnectionFile), client.Connection); err != nil {
		return nil, err
	}
	// A shipper that the server turned away has left its file, which would keep the next from starting.
	return client, os.RemoveAll(file(sys, shipper.HeartbeatFile))
}

func (c Connection) sameServer(other Connection) bool {
	return c.URL == other.URL || c.Token == other.Token || c.Server != "" && c.Server == other.Server
}

func enrol(sys paths.System) (enrolment string, err error) {
	ends, err := audit.Ends(sys)
	if err != nil {
		return "", err
	}
	return rand.Text(), textfile.ReplaceJSON(file(sys, marksFile), ends)
}

// Open returns the client of a connected machine, or [ErrNotConnected].
func Open(sys paths.System) (*Client, error) {
	c, err := connection(sys)
	if err != nil {
		return nil, err
	}
	return newClient(sys, c)
}

func connection(sys paths.System) (c Connection, err error) {
	err = load(file(sys, shipper.ConnectionFile), &c)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		err = ErrNotConnected
	}
	return c, err
}

// Disconnect drops the connection and the policy.
func Disconnect(sys paths.System) error {
	if _, err := os.Stat(file(sys, "")); errors.Is(err, fs.ErrNotExist) {
		return ErrNotConnected
	}
	return os.RemoveAll(file(sys, ""))
}

func load[T any](path string, value *T) error {
	if err := textfile.ReadJSON(path, value); err != nil {
		return fmt.Errorf("%s cannot be read (%w): run `stile disconnect`, and connect again", path, err)
	}
	return nil
}
