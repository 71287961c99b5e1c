package config

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestTheTeamsAndTheProjectsFilesInEveryEncoding(t *testing.T) {
	const plain = "# a comment\n[[rule]]\ncommand = 'brew café *'\naction = 'deny'\nreason = 'Not here.'\n"
	sys := fixture.Empty(t)
	ws := effect.Workspace{Roots: []string{sys.Home + "/project"}}
	for _, file := range []string{TeamPolicyPath(sys), ws.Root() + "/" + projectFile} {
		load := func(text string, as encoding.Encoding) Config {
			encoded, err := as.NewEncoder().Bytes([]byte(text))
			if err == nil {
				err = textfile.Replace(file, encoded)
			}
			if err != nil {
				t.Fatal(err)
			}
			return Load(sys, ws)
		}
		before, want := Load(sys, ws), load(plain, unicode.UTF8)
		if len(want.All().Rules) != len(before.All().Rules)+1 {
			t.Fatalf("%s is not in force: %+v", file, want)
		}
		for _, as := range []encoding.Encoding{
			unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		} {
			if got := load(strings.ReplaceAll(plain, "\n", "\r\n"), as); !reflect.DeepEqual(outcome(got), outcome(want)) || !reflect.DeepEqual(got.Views(), want.Views()) {
				t.Errorf("%s in %s:\n got %+v\nwant %+v", file, as, got, want)
			}
		}
	}
}
