package task

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/tailscale/hujson"

	"github.com/stile/stile/internal/effect"
)

// node is a value of JSON, TOML or YAML. Task files allow a string, a list or a
// table in most places, so they are not decoded into structs.
type node struct{ value any }

// decode parses text. A file that does not parse is empty, and makes the body partial.
func (r *reader) decode(text string, unmarshal func([]byte, any) error) node {
	var n node
	if err := unmarshal([]byte(text), &n.value); err != nil {
		r.markPartial()
		return node{}
	}
	return n
}

// maxNesting keeps a file of nothing but brackets from the parsers that recurse on them.
const maxNesting = 200

func checkNesting(text []byte) error {
	depth := 0
	for _, b := range text {
		switch b {
		case '[', '{':
			depth++
			if depth > maxNesting {
				return fmt.Errorf("brackets nest more than %d deep", maxNesting)
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return nil
}

func asJSONWithComments(text []byte, into any) error {
	if err := checkNesting(text); err != nil {
		return err
	}
	text, err := hujson.Standardize(text)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func asYAML(text []byte, into any) error {
	if err := checkNesting(text); err != nil {
		return err
	}
	return yaml.Unmarshal(text, into)
}

func (n node) exists() bool { return n.value != nil }
func (n node) isTrue() bool { return n.value == true }

func (n node) isTable() bool {
	_, ok := n.value.(map[string]any)
	return ok
}

func (n node) get(key string) node {
	table, _ := n.value.(map[string]any)
	return node{table[key]}
}

// entries yields a table's keys, sorted, with their values.
func (n node) entries() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		table, _ := n.value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if !yield(key, node{table[key]}) {
				return
			}
		}
	}
}

// items returns a list's members. Any other value is a list of one.
func (n node) items() []node {
	list, ok := n.value.([]any)
	if !ok && n.exists() {
		return []node{n}
	}
	items := make([]node, len(list))
	for i, value := range list {
		items[i] = node{value}
	}
	return items
}

// text returns a scalar as text, and a hole for a list or a table.
func (n node) text() string {
	switch n.value.(type) {
	case nil:
		return ""
	case []any, map[string]any:
		return effect.Hole
	}
	return fmt.Sprint(n.value)
}

// or returns the value under key if n is a table, and else n: the long and the
// short way to write one thing.
func (n node) or(key string) node {
	if n.isTable() {
		return n.get(key)
	}
	return n
}

// lists reports whether text is the node or one of its items.
func (n node) lists(text string) bool {
	return slices.ContainsFunc(n.items(), func(item node) bool { return item.text() == text })
}
