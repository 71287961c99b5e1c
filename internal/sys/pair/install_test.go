package pair

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/sys/paths"
)

func TestLastingBinary(t *testing.T) {
	const copied = "/home/me/.local/bin/stile"
	for binary, want := range map[string]string{
		"/usr/local/bin/stile":            "/usr/local/bin/stile",
		"/home/me/go/bin/stile":           "/home/me/go/bin/stile",
		"/tmp/download/stile":             copied,
		"/tmp/go-build123/b001/exe/stile": copied,
		"/home/me/.cache/go-build/ab/" + strings.Repeat("a", 64) + "-d/stile": copied,
		"/srv/cache/ab/" + strings.Repeat("a", 64) + "-d/stile":               copied,
	} {
		if got, err := Permanent(paths.System{Home: "/home/me", Temp: "/tmp", Binary: binary}); got.Binary != want || err != nil {
			t.Errorf("%s: got %s, %v", binary, got.Binary, err)
		}
	}
}
