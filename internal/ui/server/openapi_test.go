package server

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

var description = sync.OnceValues(func() (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		return nil, err
	}
	doc.Servers = nil // each test has a port of its own
	return doc, doc.Validate(context.Background())
})

// conforms checks a reply against openapi.yaml, and the request too if the server took it.
func conforms(r *http.Request, got reply) error {
	doc, err := description()
	if err != nil {
		return err
	}
	router, err := legacy.NewRouter(doc)
	if err != nil {
		return err
	}
	taken := got.status < http.StatusBadRequest
	route, parameters, err := router.FindRoute(r)
	if err != nil {
		if taken && strings.HasPrefix(r.URL.Path, "/api/") {
			return fmt.Errorf("the route is not described: %w", err)
		}
		return nil
	}
	options := &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
	}
	asked := &openapi3filter.RequestValidationInput{Request: r, PathParams: parameters, Route: route, Options: options}
	if taken {
		if err := describesRequest(asked); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: asked, Options: options,
		Status: got.status, Header: got.header, Body: io.NopCloser(strings.NewReader(got.body)),
	})
}

func describesRequest(asked *openapi3filter.RequestValidationInput) (err error) {
	for name := range asked.Request.URL.Query() {
		if asked.Route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("the parameter %s is not described", name)
		}
	}
	asked.Request.Body, err = asked.Request.GetBody()
	if err != nil {
		return err
	}
	asked.Options.ExcludeRequestBody = asked.Request.ContentLength == 0 && !needsBody(asked.Route.Operation)
	return openapi3filter.ValidateRequest(asked.Request.Context(), asked)
}

func needsBody(op *openapi3.Operation) bool {
	return op.RequestBody != nil && op.RequestBody.Value.Required
}

func wantSame(t *testing.T, what string, described, served []string) {
	t.Helper()
	slices.Sort(described)
	slices.Sort(served)
	if !slices.Equal(described, served) {
		t.Errorf("%s:\nopenapi.yaml has %q\n  the server has %q", what, described, served)
	}
}

func TestOpenAPIHasTheServersRoutes(t *testing.T) {
	doc, err := description()
	must(t, err)
	var described, served []string
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	for _, r := range (&server{Config: Config{Team: &Team{}}}).routes() {
		served = append(served, r.pattern)
	}
	wantSame(t, "routes", described, served)
	if got := newSite(t).get("/api/openapi.yaml"); !strings.HasPrefix(got.body, "openapi: ") {
		t.Errorf("the description is served as %.40q", got.body)
	}
}

// A field that is usually left out would slip past the check of each exchange.
func TestOpenAPIHasEveryField(t *testing.T) {
	doc, err := description()
	must(t, err)
	for name, kind := range map[string]reflect.Type{
		"Decision": reflect.TypeFor[effect.Decision](), "Request": reflect.TypeFor[store.Request](),
		"Memory": reflect.TypeFor[store.Memory](), "Entry": reflect.TypeFor[store.Entry](), "UndoPoint": reflect.TypeFor[undoPoint](),
	} {
		wantFields(t, name, doc.Components.Schemas[name].Value, kind)
	}
	for path, kind := range map[string]reflect.Type{
		"/api/check": reflect.TypeFor[checkBody](), "/api/approvals/{id}/remember": reflect.TypeFor[rememberBody](),
	} {
		wantFields(t, path, doc.Paths.Find(path).Post.RequestBody.Value.GetMediaType("application/json").Schema.Value, kind)
	}
}

func wantFields(t *testing.T, name string, schema *openapi3.Schema, kind reflect.Type) {
	t.Helper()
	switch {
	case kind.Kind() == reflect.Pointer:
		wantFields(t, name, schema, kind.Elem())
	case kind.Kind() == reflect.Slice && schema.Items != nil:
		wantFields(t, name, schema.Items.Value, kind.Elem())
	case kind.Kind() == reflect.Struct && schema.Format != "date-time":
		var served []string
		for _, field := range reflect.VisibleFields(kind) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "" || key == "-" {
				continue
			}
			served = append(served, key)
			if property := schema.Properties[key]; property != nil {
				wantFields(t, name+"."+key, property.Value, field.Type)
			}
		}
		wantSame(t, name, slices.Collect(maps.Keys(schema.Properties)), served)
	}
}
