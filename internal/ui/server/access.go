package server

import (
	"cmp"
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/stile/stile/internal/state/store"
)

// Rights are what the bearer of a token may do. The zero value is nothing.
type Rights uint8

// The rights.
const (
	MayRead   Rights = 1 << iota // see requests, memories and the audit
	MayAnswer                    // settle requests and change memories
	MaySubmit                    // have calls judged, and report their results
	MayManage                    // change a team's tokens and policy

	AllRights = MayRead | MayAnswer | MaySubmit | MayManage
)

// Caller is the bearer of a token. On a user's own server it has no name and no role.
type Caller struct {
	Name   string `json:"name"`
	Role   string `json:"role"`
	Rights Rights `json:"-"`
}

type callerKey struct{}

func callerOf(r *http.Request) Caller {
	caller, _ := r.Context().Value(callerKey{}).(Caller) // the zero caller may do nothing
	return caller
}

// ownStore is the store as the caller's calls meet it.
func (s *server) ownStore(r *http.Request) *store.Store { return s.Store.For(callerOf(r).Name) }

// storeBy is the whole store for a caller who has the right, and else the caller's own part.
func (s *server) storeBy(r *http.Request, right Rights) *store.Store {
	if callerOf(r).Rights&right != 0 {
		return s.Store
	}
	return s.ownStore(r)
}

func (s *server) authorized(needs Rights, next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		caller, err := s.authorize(r, needs)
		if err := cmp.Or(s.limit(w, caller), err); err != nil {
			return err
		}
		return next(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	}
}

// authorize takes no cookie, since a browser sends those to every port of localhost.
func (s *server) authorize(r *http.Request, needs Rights) (Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return Caller{}, fail(http.StatusUnauthorized, "the request has no token: send the header `Authorization: Bearer TOKEN`")
	}
	switch caller, err := s.Identify(r.Context(), token); {
	case err != nil:
		return Caller{}, err
	case caller.Rights == 0:
		return Caller{}, fail(http.StatusUnauthorized, "the token is wrong, or has been replaced")
	case caller.Rights&needs == 0:
		return caller, fail(http.StatusForbidden, "the token does not allow this: its role is %s", caller.Role)
	default:
		return caller, nil
	}
}

func (s *server) showCaller(w http.ResponseWriter, r *http.Request) error {
	identity, err := s.Store.Identity(r.Context())
	if err != nil {
		return err
	}
	return sendData(w, http.StatusOK, struct {
		Caller
		Server string `json:"server"`
	}{callerOf(r), identity})
}

// checkOrigin turns away other sites' pages, also one whose name was pointed at this machine.
func (s *server) checkOrigin(r *http.Request) error {
	if name := (&url.URL{Host: r.Host}).Hostname(); !s.goesBy(name) {
		return fail(http.StatusForbidden, "the Host %q is not a name of this server", name)
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return fail(http.StatusForbidden, "the Origin %q is not this server", origin)
		}
	}
	return nil
}

// goesBy takes any IP address, which nobody can point elsewhere. A team's server
// is meant to be reached from other machines, under whatever name they have for it.
func (s *server) goesBy(name string) bool {
	_, err := netip.ParseAddr(name)
	same := func(known string) bool { return name != "" && strings.EqualFold(known, name) }
	return err == nil || s.Team != nil || same("localhost") || slices.ContainsFunc(s.Hosts, same)
}

// confine tells a browser to run only the page's own files, and never to take text for markup.
func confine(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}
