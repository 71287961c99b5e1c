package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxPolicy is small because each hook of each machine reads the policy.
const maxPolicy = 256 << 10

func rightsOf(role string) Rights {
	switch role {
	case "agent":
		return MaySubmit
	case "approver":
		return MayRead | MayAnswer
	case "auditor":
		return MayRead
	case "admin":
		return MayRead | MayManage
	}
	return 0
}

// TeamTokens is the Identify of a team's server. It asks the store each time, so
// that a revoked token stops working at once, on every replica.
func TeamTokens(st *store.Store) func(context.Context, string) (Caller, error) {
	return func(ctx context.Context, secret string) (Caller, error) {
		token, err := st.Bearer(ctx, secret)
		if errors.Is(err, store.ErrNotFound) {
			return Caller{}, nil
		}
		return Caller{token.Name, token.Role, rightsOf(token.Role)}, err
	}
}

// Admin changes a team's tokens and policy, under a name for the audit.
type Admin struct {
	Store *store.Store
	Name  string
}

// Issue makes a token, and returns its secret.
func (a Admin) Issue(ctx context.Context, name, role string) (string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	switch {
	case name == "" || len(name) > 64 || strings.Trim(name, letters+".@_-") != "" || !strings.Contains(letters, name[:1]):
		return "", malformed("%q is not a name: use up to 64 letters and digits, with . @ _ or - after the first", name)
	case rightsOf(role) == 0:
		return "", malformed("%q is not a role: use agent, approver, auditor or admin", role)
	}
	return a.Store.Issue(ctx, a.Name, name, role)
}

// SetPolicy puts the content of a file in force, unless anything in it is wrong.
func (a Admin) SetPolicy(ctx context.Context, content []byte) (store.Policy, error) {
	if len(content) > maxPolicy {
		return store.Policy{}, fail(http.StatusRequestEntityTooLarge, "the policy is larger than %d KB", maxPolicy>>10)
	}
	text, err := textfile.Decode(content)
	if err != nil || !utf8.Valid(text) {
		return store.Policy{}, malformed("the policy is not UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 { // most often a slip, which must not lift the floor
		return store.Policy{}, malformed("the policy is empty: to have none, give only a comment")
	}
	if _, err := config.ReadTeam(string(text)); err != nil {
		return store.Policy{}, malformed("%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return a.Store.SetPolicy(ctx, a.Name, string(text))
}

func (s *server) admin(r *http.Request) Admin { return Admin{s.Store, callerOf(r).Name} }

func (s *server) showPolicy(w http.ResponseWriter, r *http.Request) error {
	policy, err := s.Store.Policy(r.Context())
	return sendResult(w, policy, err)
}

func (s *server) setPolicy(w http.ResponseWriter, r *http.Request) error {
	content, err := readBody(w, r)
	if err != nil {
		return err
	}
	policy, err := s.admin(r).SetPolicy(r.Context(), content)
	return sendResult(w, policy, err)
}

func (s *server) listTokens(w http.ResponseWriter, r *http.Request) error {
	tokens, err := s.Store.Tokens(r.Context())
	return sendResult(w, tokens, err)
}

func (s *server) issueToken(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Name string `json:"name"`
		Role string `json:"role"`
	}
	if err := receive(w, r, &body); err != nil {
		return err
	}
	secret, err := s.admin(r).Issue(r.Context(), body.Name, body.Role)
	if err != nil {
		return err
	}
	return sendData(w, http.StatusCreated, map[string]string{"name": body.Name, "role": body.Role, "token": secret})
}

func (s *server) revokeToken(w http.ResponseWriter, r *http.Request) error {
	return acknowledge(w, s.Store.Revoke(r.Context(), callerOf(r).Name, r.PathValue("id")))
}
