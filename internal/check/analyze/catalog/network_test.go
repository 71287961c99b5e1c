package catalog

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func TestFetchJudgesTheAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/a?b=c@169.254.169.254": "net.fetch",
		"example.com:8080":                          "net.fetch",
		"http://[::1]:3000/health":                  "net.fetch",
		"http://127.0.0.1/":                         "net.fetch",
		"https://169.254.example.com/":              "net.fetch",
		"https://example.com/page[1-3]":             "net.fetch",
		"gopher://example.com/":                     "net.send",
		"file:///etc/host%73":                       "read:/etc/hosts",
		"http://169.254.169.254/latest":             "secret.print",
		"http://user:pw@169.254.169.254:80":         "secret.print",
		"http://[::ffff:a9fe:a9fe]/":                "secret.print",
		"http://[FD00:0EC2::254]/":                  "secret.print",
		"Metadata.Google.Internal./v1":              "secret.print",
		"http://2852039166/":                        "unknown.client",
		"http://0xa9.0xfe.0xa9.0xfe/":               "unknown.client",
		"http://0251.0376.0251.0376/":               "unknown.client",
		"http://169.{254}.169.254/":                 "unknown.client",
		"{file:,x}///etc/passwd":                    "unknown.client",
	} {
		if got := summary(Fetch(address)); got != want {
			t.Errorf("Fetch(%q) = %s, want %s", address, got, want)
		}
	}
}

func TestAddressWithUnknownPart(t *testing.T) {
	for _, c := range []struct {
		address string
		from    effect.Origin
		want    string
	}{
		{"https://example.com/users/…", effect.FromEnv, "net.fetch"},
		{"localhost:…/health", effect.FromEnv, "net.fetch"},
		{"https://example.com/page/…", effect.FromPlain, "net.fetch"},
		{"https://example.com…", effect.FromEnv, "unknown.client"},
		{"…/health", effect.FromEnv, "unknown.client"},
		{"…://example.com/", effect.FromEnv, "unknown.client"},
		{"https://example.com/…", 0, "unknown.client"},
		{"https://example.com/?key=…", effect.FromSecret, "net.send"},
		{"https://….example.com/", effect.FromOutput, "net.send"},
	} {
		var p Plan
		new(match).useURL(&p, effect.Opaque(c.from).With(strings.ReplaceAll(c.address, "…", effect.Hole)))
		if got := summary(&p); got != c.want {
			t.Errorf("%s from %b = %s, want %s", c.address, c.from, got, c.want)
		}
	}
}

func TestSentTextNamesItsFiles(t *testing.T) {
	for text, want := range map[string]string{
		"@a":                     "net.send read:a",
		"@-":                     "net.send",
		"name@a":                 "net.send read:a",
		"name=<a":                "net.send read:a",
		"=name=@a":               "net.send read:a",
		`name=@"a";type=x,b`:     "net.send read:a read:b",
		"From: dev@example.com":  "",
		"to=dev@example.com":     "",
		`{"to":"a@example.com"}`: "",
	} {
		var p Plan
		useSent(&p, effect.Literal(text))
		if got := summary(&p); got != want {
			t.Errorf("sending %s = %q, want %q", text, got, want)
		}
	}
}
