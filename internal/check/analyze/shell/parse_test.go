package shell

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestCommentsEndAtTheirLine(t *testing.T) {
	table{
		"p a # b \\\nq":       "p a | q",
		"p \\\n  # b \\\n  c": "p | c",
		"p '#' \\\nq":         "p # q",
	}.check(t)
}

func parseError(text string) error {
	_, err := New(nil, linux(), &Budget{}).parse(text, false)
	return err
}

func TestOtherGoroutinesDoNotCountAgainstALongText(t *testing.T) {
	var allocating sync.WaitGroup
	t.Cleanup(allocating.Wait)
	allocating.Go(func() {
		for size := 40 << 20; t.Context().Err() == nil; {
			runtime.KeepAlive(make([]byte, size))
		}
	})
	lines := strings.Repeat("if (a | b) { c($d, 'e'); }\n", 40_000)
	for name, text := range map[string]string{
		"here-document":          "cat <<'E'\n" + lines + "E",
		"expanded here-document": "cat <<E\n" + lines + "E",
		"quoted text":            `echo "` + lines + `"`,
	} {
		for range 3 {
			if err := parseError(text); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
}

func TestADenseTextStopsTheParser(t *testing.T) {
	for _, unit := range []string{
		"a;", "a|", " a", "$a", `""`, "''", "$()", "`a`", " >a", " a=b", " #\na", "a <<E\nE\n",
		"a;a;a;a;a;a;a;a '" + strings.Repeat(";", 32) + "';",
	} {
		if err := parseError("{ a" + strings.Repeat(unit, (MaxText-8)/len(unit))); !errors.Is(err, errTooDense) {
			t.Errorf("%q: got %v", unit, err)
		}
	}
}
