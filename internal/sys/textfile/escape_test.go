package textfile

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnyNameSurvivesJSON(f *testing.F) {
	for _, name := range []string{"", "plain", "café", "caf\xe9", "\xff\xfe/\x80é", "\ufffd\xef\xbf"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		name = strings.ReplaceAll(name, "\x00", "")
		escaped := Escape(name)
		if !utf8.ValidString(escaped) || Unescape(escaped) != name || utf8.ValidString(name) && escaped != name {
			t.Errorf("%q is stored as %q, and read as %q", name, escaped, Unescape(escaped))
		}
	})
}
