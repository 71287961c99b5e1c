package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Rights are what the bearer of a token may do. The zero value is nothing.
type Rights uint8

// The rights.
const (
	MayRead   Rights = 1 << iota // see requests, memories and the audit
	MayAnswer                    // settle requests and change memories
	MaySubmit                    // have calls judged, and report their results

	AllRights = MayRead | MayAnswer | MaySubmit
)

func (s *server) authorized(needs Rights, next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := s.authorize(r, needs); err != nil {
			return err
		}
		return next(w, r)
	}
}

// authorize takes no cookie, since a browser sends those to every port of localhost.
func (s *server) authorize(r *http.Request, needs Rights) error {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return fail(http.StatusUnauthorized, "the request has no token: send the header `Authorization: Bearer TOKEN`")
	}
	switch rights, err := s.Identify(r.Context(), token); {
	case err != nil:
		return err
	case rights == 0:
		return fail(http.StatusUnauthorized, "the token is wrong, or has been replaced")
	case rights&needs == 0:
		return fail(http.StatusForbidden, "the token does not allow this")
	}
	return nil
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

// goesBy takes any IP address, which nobody can point elsewhere.
func (s *server) goesBy(name string) bool {
	_, err := netip.ParseAddr(name)
	same := func(known string) bool { return name != "" && strings.EqualFold(known, name) }
	return err == nil || same("localhost") || slices.ContainsFunc(s.Hosts, same)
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
