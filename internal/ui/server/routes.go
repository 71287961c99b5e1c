package server

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed openapi.yaml page/*.html page/*.css page/*.js page/*.svg
var files embed.FS

// A route is one operation of the API.
type route struct {
	pattern string
	// needs holds the rights of which the caller must have one.
	needs  Rights
	handle handler
}

// A handler returns its error for the server to write, unless it has begun a reply.
type handler func(http.ResponseWriter, *http.Request) error

func (s *server) routes() []route {
	const approve, deny = true, false
	return append(s.teamRoutes(), []route{
		{"GET /api/me", AllRights, s.showCaller},
		{"GET /api/approvals", MayRead | MaySubmit, s.listRequests},
		{"GET /api/approvals/{id}", MayRead | MaySubmit, s.showRequest},
		{"POST /api/approvals/{id}/approve", MayAnswer, s.answerOne(approve)},
		{"POST /api/approvals/{id}/deny", MayAnswer, s.answerOne(deny)},
		{"POST /api/approvals/{id}/remember", MayAnswer, s.remember},
		{"POST /api/approvals/batch/approve", MayAnswer, s.answerMany(approve)},
		{"POST /api/approvals/batch/deny", MayAnswer, s.answerMany(deny)},
		{"POST /api/approvals/expire-stale", MayAnswer, s.expireStale},
		{"GET /api/memories", MayRead, listMemories(s.Store.Memories)},
		{"GET /api/memories/forgotten", MayRead, listMemories(s.Store.Forgotten)},
		{"DELETE /api/memories/{id}", MayAnswer, s.forget},
		{"POST /api/memories/{id}/restore", MayAnswer, s.restore},
		{"DELETE /api/sessions/{id}/memories", MayAnswer | MaySubmit, s.forgetSession},
		{"GET /api/audit", MayRead, s.searchAudit},
		{"GET /api/audit/deciders", MayRead, s.countDeciders},
		{"GET /api/audit/summary", MayRead, s.summarize},
		{"GET /api/undo/{id}", MayRead, s.showUndoPoint},
		{"GET /api/events", MayRead, s.streamEvents},
		{"POST /api/check", MaySubmit, s.check},
		{"POST /api/results", MaySubmit, s.recordResult},
		{"GET /api/openapi.yaml", AllRights, func(w http.ResponseWriter, _ *http.Request) error { return sendFile(w, "openapi.yaml") }},
	}...)
}

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.serve(s.authorized(r.needs, r.handle)))
	}
	mux.Handle(unrouted, s.serve(s.authorized(AllRights, noRoute(mux))))
	// The page holds no data, so it needs no token: it is what asks for one.
	mux.Handle("/", s.serve(sendPage))
	guarded := s.serve(func(w http.ResponseWriter, r *http.Request) error {
		confine(w.Header())
		if err := s.checkOrigin(r); err != nil {
			return err
		}
		mux.ServeHTTP(w, r)
		return nil
	})
	if s.Team == nil {
		return guarded
	}
	mux.Handle("GET /healthz", s.serve(func(w http.ResponseWriter, _ *http.Request) error { return acknowledge(w, nil) }))
	mux.Handle("GET /readyz", s.serve(s.checkReady))
	return s.Team.Observe(guarded)
}

// unrouted is the pattern of last resort in the API.
const unrouted = "/api/"

// noRoute stands in for the mux's own 404 and 405, which are not JSON.
func noRoute(mux *http.ServeMux) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != unrouted {
				allowed = append(allowed, method)
			}
		}
		if allowed == nil {
			return fail(http.StatusNotFound, "%s is not a route: see /api/openapi.yaml", r.URL.Path)
		}
		return wrongMethod(w, r, allowed...)
	}
}

func wrongMethod(w http.ResponseWriter, r *http.Request, allowed ...string) error {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return fail(http.StatusMethodNotAllowed, "%s takes %s, not %s", r.URL.Path, strings.Join(allowed, " or "), r.Method)
}

func sendPage(w http.ResponseWriter, r *http.Request) error {
	name := "page" + r.URL.Path
	if r.URL.Path == "/" {
		name += "index.html"
	}
	if _, err := fs.Stat(files, name); err != nil {
		return fail(http.StatusNotFound, "there is nothing at %s", r.URL.Path)
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return wrongMethod(w, r, http.MethodGet)
	}
	return sendFile(w, name)
}

// sendFile does not ask the system for the type, which some get wrong for scripts.
func sendFile(w http.ResponseWriter, name string) error {
	content, err := files.ReadFile(name)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", map[string]string{
		".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".yaml": "application/yaml",
	}[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(content) // a caller that has left cannot be told
	return nil
}
