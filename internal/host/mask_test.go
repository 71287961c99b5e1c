package host

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/testkit/fixture"
)

// BenchmarkMasking100KB measures all that masking adds to the event after a call, in a project with 30 secrets.
func BenchmarkMasking100KB(b *testing.B) {
	sys := fixture.Home(b)
	project := sys.Home + "/project"
	var settings strings.Builder
	for i := range 30 {
		fmt.Fprintf(&settings, "PORT_%d=3000\nKEY_%d_TOKEN=%cq7x0Zq7x0Zq7x0Zq7x%d\n", i, i, 'a'+i%26, i)
	}
	fixture.At(b, project).Put(settings.String(), ".env")
	if _, err := session.Open(sys, "a", project); err != nil {
		b.Fatal(err)
	}
	const line = "src/store/query.go:12:\tif err := db.Open(ctx, \"https://example.com/some_long/path\"); err != nil {\n"
	h := &Host{Fields: Fields{Session: "id"}, Masking: Masking{Output: "output"}}
	e := h.Read(fmt.Appendf(nil, `{"id":"a","output":{"stdout":%q}}`, strings.Repeat(line, 100_000/len(line))+"aq7x0Zq7x0Zq7x0Zq7x0"))
	e.System = sys
	for b.Loop() {
		var r Reply
		if e.mask(b.Context(), &r); r.Output == nil {
			b.Fatal("nothing was masked")
		}
	}
}
