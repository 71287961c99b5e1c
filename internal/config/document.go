package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a TOML value that remembers its key and line, which decoding into
// structs would lose. However a table is spelled, its kind is Table.
type node struct {
	key   string
	line  int
	kind  unstable.Kind
	text  string
	items []*node // of a table or an array
}

// A syntaxError is a fault that leaves the whole file unread.
type syntaxError struct {
	line    int
	message string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// parse returns the top-level table of a TOML text.
func parse(text []byte) (*node, error) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	// The bare parser checks syntax only. The decoder finds keys set twice too.
	if err := toml.Unmarshal(text, &struct{}{}); err != nil {
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := fault.Position()
			return nil, &syntaxError{line, strings.TrimPrefix(fault.Error(), "toml: ")}
		}
		return nil, err
	}
	var b builder
	b.Reset(text)
	root := &node{kind: unstable.Table}
	table := root
	for b.NextExpression() {
		switch expression := b.Expression(); expression.Kind {
		case unstable.Table:
			table = b.descend(root, expression.Key())
		case unstable.ArrayTable:
			array := b.descend(root, expression.Key())
			table = &node{key: array.key, line: b.line, kind: unstable.Table}
			array.kind, array.items = unstable.Array, append(array.items, table)
		default:
			b.fill(b.descend(table, expression.Key()), expression.Value())
		}
	}
	return root, b.Error()
}

type builder struct {
	unstable.Parser
	offset, line int
}

// advance moves forward to the line on which source begins, if it says.
func (b *builder) advance(source *unstable.Node) {
	offset := max(b.offset, int(source.Raw.Offset))
	b.line = max(b.line, 1) + bytes.Count(b.Data()[b.offset:offset], []byte("\n"))
	b.offset = offset
}

// descend returns the node at a dotted key, making the tables on the way.
func (b *builder) descend(from *node, key unstable.Iterator) *node {
	for key.Next() {
		if from.kind == unstable.Array {
			from = from.items[len(from.items)-1]
		}
		b.advance(key.Node())
		name := string(key.Node().Data)
		next := from.find(name)
		if next == nil {
			next = &node{key: name, line: b.line, kind: unstable.Table}
			from.items = append(from.items, next)
		}
		from = next
	}
	return from
}

func (b *builder) fill(n *node, value *unstable.Node) {
	children := value.Children()
	switch value.Kind {
	case unstable.InlineTable:
		n.kind = unstable.Table
		for children.Next() {
			b.fill(b.descend(n, children.Node().Key()), children.Node().Value())
		}
	case unstable.Array:
		n.kind = unstable.Array
		for children.Next() {
			b.advance(children.Node())
			item := &node{key: n.key, line: b.line}
			b.fill(item, children.Node())
			n.items = append(n.items, item)
		}
	default:
		n.kind, n.text = value.Kind, string(value.Data)
	}
}

func (n *node) find(key string) *node {
	for _, item := range n.items {
		if item.key == key {
			return item
		}
	}
	return nil
}

// list returns an array's items. A lone value reads as a list of one.
func (n *node) list() []*node {
	if n.kind == unstable.Array {
		return n.items
	}
	return []*node{n}
}
