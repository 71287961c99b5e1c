package config

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// The documents use so few keys that most define one twice, legally or not.
func TestParseAgreesWithTheLibrarysDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	key := func() string { return pick("", "", "a.", "b.", "a.b.") + pick("a", "b", "c", `"a"`, `"\u0062"`) }
	valid := 0
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			value := pick("1", `"x\ty"`, "'z'", "[]", "[1, 'z']", "{}", "{"+key()+" = 1, "+key()+" = 2}", "[{"+key()+" = 1}]")
			text.WriteString(pick("["+key()+"]", "[["+key()+"]]", key()+" = "+value, key()+" = "+value) + "\n")
		}
		var decoded map[string]any
		want := toml.Unmarshal([]byte(text.String()), &decoded)
		root, err := parse([]byte(text.String()))
		if (err == nil) != (want == nil) {
			t.Fatalf("%sgot %v, want %v", &text, err, want)
		}
		if err == nil {
			valid++
			if outlineOfNode(root) != outlineOf(decoded) {
				t.Fatalf("%sgot %s, want %s", &text, outlineOfNode(root), outlineOf(decoded))
			}
		}
	}
	if valid < 5000 || valid > 15_000 {
		t.Errorf("%d documents are valid, so one side is hardly tried", valid)
	}
}

func outlineOfNode(n *node) string {
	var parts []string
	for _, item := range n.items {
		parts = append(parts, outlineOfNode(item))
		if n.kind == unstable.Table {
			parts[len(parts)-1] = item.key + "=" + parts[len(parts)-1]
		}
	}
	switch n.kind {
	case unstable.Table:
		return "{" + strings.Join(slices.Sorted(slices.Values(parts)), ",") + "}"
	case unstable.Array:
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return n.text
	}
}

func outlineOf(decoded any) string {
	var parts []string
	switch decoded := decoded.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(decoded)) {
			parts = append(parts, key+"="+outlineOf(decoded[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, item := range decoded {
			parts = append(parts, outlineOf(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return fmt.Sprint(decoded)
}
