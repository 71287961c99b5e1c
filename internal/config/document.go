package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a TOML value that remembers its key and line, which decoding into
// structs would lose. However a table is spelled, its kind is Table.
type node struct {
	key    string
	line   int
	kind   unstable.Kind
	origin origin
	text   string
	items  []*node // of a table or an array
}

// A syntaxError is a fault that leaves the whole file unread.
type syntaxError struct {
	line    int
	message string
}

func (e *syntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }

// parse returns the top-level table of a TOML text.
func parse(text []byte) (*node, error) {
	if bytes.Contains(text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	b := builder{source: string(text)}
	b.Reset(text)
	root := &node{kind: unstable.Table}
	table := root
	for b.fault == nil && b.NextExpression() {
		switch expression := b.Expression(); expression.Kind {
		case unstable.Table:
			table = b.descend(root, expression.Key(), byHeader)
		case unstable.ArrayTable:
			array := b.descend(root, expression.Key(), byArrayHeader)
			table = b.add(array, node{key: array.key, kind: unstable.Table})
			array.kind = unstable.Array
		default:
			b.fill(b.descend(table, expression.Key(), byValue), expression.Value())
		}
	}
	if b.Error() != nil {
		b.decode()
	}
	return root, cmp.Or(b.fault, b.Error())
}

// An origin is how a node was first written.
type origin uint8

const (
	byHeader origin = iota
	byArrayHeader
	byValue
	byDots // as a part of a dotted key
)

// A builder allocates little, since every call waits for it.
type builder struct {
	unstable.Parser
	source       string
	offset, line int
	spare        []node

	decoded bool
	fault   error
}

// decode puts the text to the library's decoder, which alone knows when a key may
// come twice. It costs as much as all the rest, so it is only for a text that raises doubt.
func (b *builder) decode() {
	if b.decoded {
		return
	}
	b.decoded, b.fault = true, toml.Unmarshal(b.Data(), &struct{}{})
	if fault, ok := errors.AsType[*toml.DecodeError](b.fault); ok {
		line, _ := fault.Position()
		b.fault = &syntaxError{line, strings.TrimPrefix(fault.Error(), "toml: ")}
	}
}

// add puts a node that starts on the current line into another.
func (b *builder) add(parent *node, n node) *node {
	if len(b.spare) == 0 {
		b.spare = make([]node, 56) // a page's worth
	}
	added := &b.spare[0]
	b.spare, *added = b.spare[1:], n
	added.line = b.line
	if parent.items == nil {
		parent.items = make([]*node, 0, 4)
	}
	parent.items = append(parent.items, added)
	return added
}

// text returns a key or a value, which is a piece of the source unless it has escapes.
func (b *builder) text(n *unstable.Node) string {
	if at := bytes.Index(b.Raw(n.Raw), n.Data); at >= 0 {
		return b.source[int(n.Raw.Offset)+at:][:len(n.Data)]
	}
	return string(n.Data)
}

// advance moves forward to the line on which source begins, if it says.
func (b *builder) advance(source *unstable.Node) {
	offset := max(b.offset, int(source.Raw.Offset))
	b.line = max(b.line, 1) + bytes.Count(b.Data()[b.offset:offset], []byte("\n"))
	b.offset = offset
}

// descend returns the node at a dotted key, making the tables on the way.
func (b *builder) descend(from *node, key unstable.Iterator, end origin) *node {
	for key.Next() {
		if from.origin == byArrayHeader {
			from = from.items[len(from.items)-1]
		}
		b.advance(key.Node())
		name, how := b.text(key.Node()), end
		if !key.IsLast() {
			how = [...]origin{byHeader: byHeader, byArrayHeader: byHeader, byValue: byDots}[end]
		}
		next := from.find(name)
		if next == nil {
			next = b.add(from, node{key: name, kind: unstable.Table, origin: how})
		} else if next.origin != how || key.IsLast() && end != byArrayHeader {
			b.decode()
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
			b.fill(b.descend(n, children.Node().Key(), byValue), children.Node().Value())
		}
	case unstable.Array:
		n.kind = unstable.Array
		for children.Next() {
			b.advance(children.Node())
			b.fill(b.add(n, node{key: n.key, origin: byValue}), children.Node())
		}
	default:
		n.kind, n.text = value.Kind, b.text(value)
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
