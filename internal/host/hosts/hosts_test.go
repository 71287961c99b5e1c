package hosts

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func TestEveryHostRefusesAnEventPastALimit(t *testing.T) {
	dir := fixture.Empty(t).Home
	for cause, padding := range map[string]string{
		"limit of 32 MB":    `"` + strings.Repeat("a", host.MaxEvent) + `"`,
		"nested too deeply": strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000),
	} {
		for _, h := range All() {
			p := protocols[h.Name()]
			event := `{"cwd":"` + dir + `",` + p.call + `{"command":"ls"},"padding":` + padding + "}"
			reply := hosttest.Serve(t.Context(), t, h, strings.NewReader(event))
			if reply.Get(p.verdict).Str != "deny" || !strings.Contains(reply.Raw, cause) {
				t.Errorf("%s should refuse with %q: %.300s", h.Name(), cause, reply.Raw)
			}
		}
	}
}
