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
	path  string // the keys from the top, joined by dots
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
	// The decoder validates, since the parser alone accepts a key that is defined twice.
	if err := toml.Unmarshal(text, &struct{}{}); err != nil {
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := fault.Position()
			return nil, &syntaxError{line, strings.TrimPrefix(fault.Error(), "toml: ")}
		}
		return nil, err
	}
	b := builder{line: 1}
	b.Reset(text)
	root := &node{kind: unstable.Table}
	for table := root; b.NextExpression(); {
		switch expression := b.Expression(); expression.Kind {
		case unstable.Table:
			table = b.descend(root, expression.Key())
		case unstable.ArrayTable:
			array := b.descend(root, expression.Key())
			array.kind = unstable.Array
			table = b.add(array, array.key)
		default:
			b.fill(b.descend(table, expression.Key()), expression.Value())
		}
	}
	return root, b.Error()
}

// A builder makes the nodes of a valid text, and counts its lines as it goes.
type builder struct {
	unstable.Parser
	offset, line int
}

// add gives parent a new item that starts on the current line: a table, until it is filled.
func (b *builder) add(parent *node, key string) *node {
	n := &node{key: key, path: strings.TrimPrefix(parent.path+"."+key, "."), line: b.line, kind: unstable.Table}
	parent.items = append(parent.items, n)
	return n
}

// advance moves forward to the line on which n begins, if the parser recorded its place.
func (b *builder) advance(n *unstable.Node) {
	offset := max(b.offset, int(n.Raw.Offset))
	b.line += bytes.Count(b.Data()[b.offset:offset], []byte("\n"))
	b.offset = offset
}

// descend returns the node at a dotted key, making the tables on the way.
func (b *builder) descend(from *node, key unstable.Iterator) *node {
	for key.Next() {
		if from.kind == unstable.Array { // a header goes on from the last table of an array
			from = from.items[len(from.items)-1]
		}
		b.advance(key.Node())
		name := string(key.Node().Data)
		next := from.find(name)
		if next == nil {
			next = b.add(from, name)
		}
		from = next
	}
	return from
}

func (b *builder) fill(n *node, value *unstable.Node) {
	children := value.Children()
	switch value.Kind {
	case unstable.InlineTable:
		for children.Next() {
			b.fill(b.descend(n, children.Node().Key()), children.Node().Value())
		}
	case unstable.Array:
		n.kind = unstable.Array
		for children.Next() {
			b.advance(children.Node())
			b.fill(b.add(n, n.key), children.Node())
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
