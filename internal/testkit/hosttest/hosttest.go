// Package hosttest plays events that were captured from real agents to their adapters.
package hosttest

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

// Event returns testdata/NAME.json moved into a scratch home, with changes of the form "path=JSON".
func Event(t *testing.T, sys paths.System, name string, changes ...string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	event := string(data)
	for _, change := range changes {
		path, value, _ := strings.Cut(change, "=")
		event, err = sjson.SetRaw(event, path, value)
		if err != nil {
			t.Fatal(err)
		}
	}
	return strings.ReplaceAll(event, "/home/dev", sys.Home)
}

// Serve returns the reply to an event, which must be one JSON value or nothing.
func Serve(ctx context.Context, t *testing.T, h *host.Host, event io.Reader) gjson.Result {
	t.Helper()
	var out bytes.Buffer
	if err := h.Serve(ctx, backend.Local{}, event, &out); err != nil {
		t.Fatal(err)
	}
	if bytes.HasPrefix(out.Bytes(), []byte(`{"type":"progress"`)) {
		_, _ = out.ReadBytes('\n') // Copilot shows such a line, and reads the rest
	}
	if len(bytes.TrimSpace(out.Bytes())) > 0 && !gjson.Valid(out.String()) {
		t.Fatalf("the reply is not one JSON value: %s", &out)
	}
	return gjson.Parse(out.String())
}

// Apply makes the edits that plan returns.
func Apply(t *testing.T, sys paths.System, plan func(paths.System) (host.Setup, error)) {
	t.Helper()
	setup, err := plan(sys)
	if err == nil {
		err = setup.Apply(sys)
	}
	if err != nil {
		t.Fatal(err)
	}
}
