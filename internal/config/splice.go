package config

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An entry is a table's header or a key with its value, and where it stands in the text.
// Edits splice the text at entries, which keeps the user's comments and layout.
type entry struct {
	path       string // in full, with dots
	written    string // the end of path that is spelled out here
	start, end int
	header     bool
	inline     bool
}

// context is the start of the path that a header or an inline table supplies.
func (e entry) context() string { return strings.TrimSuffix(e.path, e.written) }

// assign returns text with the key at path set to literal, or taken out if that is empty.
func assign(text, path, literal string) string {
	table, name := cutLast(path)
	var neighbour *entry
	for _, e := range entriesOf(text) {
		parent, _ := cutLast(e.path)
		dottedThrough := strings.HasPrefix(e.path, table+".") && len(e.context()) <= len(table)+1
		switch {
		case e.path == path && !e.header && literal == "":
			return remove(text, e)
		case e.path == path && !e.header:
			return text[:e.start] + e.written + " = " + literal + text[e.end:]
		case e.header && e.path == table, !e.header && (parent == table || dottedThrough):
			neighbour = &e
		}
	}
	switch {
	case literal == "":
		return text
	case neighbour == nil:
		return strings.TrimLeft(strings.TrimRight(text, "\n")+"\n\n", "\n") + "[" + table + "]\n" + name + " = " + literal + "\n"
	case !neighbour.header:
		name = path[len(neighbour.context()):]
	}
	if neighbour.inline {
		return text[:neighbour.end] + ", " + name + " = " + literal + text[neighbour.end:]
	}
	comment, rest, _ := strings.Cut(text[neighbour.end:], "\n")
	return text[:neighbour.end] + comment + "\n" + name + " = " + literal + "\n" + rest
}

func remove(text string, e entry) string {
	before, after := text[:e.start], strings.TrimLeft(text[e.end:], " \t")
	switch {
	case e.inline:
		return before + strings.TrimLeft(strings.TrimPrefix(after, ","), " ")
	case strings.HasPrefix(after, "#"):
		return before + after
	}
	return strings.TrimRight(before, " \t") + strings.TrimPrefix(after, "\n")
}

func cutLast(path string) (table, name string) {
	i := strings.LastIndex(path, ".")
	return path[:max(i, 0)], path[i+1:]
}

// entriesOf lists the entries of valid TOML, in order.
func entriesOf(text string) (entries []entry) {
	var add func(table string, n *unstable.Node, inline bool) entry
	add = func(table string, n *unstable.Node, inline bool) entry {
		e := entry{start: int(n.Raw.Offset), end: int(n.Raw.Offset + n.Raw.Length), header: n.Kind != unstable.KeyValue, inline: inline}
		var names []string
		for key := n.Key(); key.Next(); {
			names, e.end = append(names, string(key.Node().Data)), max(e.end, int(key.Node().Raw.Offset))
		}
		e.written = strings.Join(names, ".")
		e.path = strings.TrimPrefix(table+"."+e.written, ".")
		entries = append(entries, e)
		if !e.header && n.Value().Kind == unstable.InlineTable {
			for inner := n.Value().Children(); inner.Next(); {
				add(e.path, inner.Node(), true)
			}
		}
		return e
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for table := ""; parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			add(table, n, false)
		} else {
			table = add("", n, false).path
		}
	}
	return entries
}

// extended returns the texts that add an item to the value of a key, or nil if the
// key is unset. Which of them parses depends on how the list ends.
func extended(text, key, item string) []string {
	for _, e := range entriesOf(text) {
		if e.path != key || e.header {
			continue
		}
		name, value, _ := strings.Cut(text[e.start:e.end], "=")
		before, after := text[:e.start]+name+"=", text[e.end:]
		open, isList := strings.CutSuffix(value, "]")
		switch {
		case !isList:
			return []string{before + " [" + strings.TrimSpace(value) + ", " + item + "]" + after}
		case strings.HasSuffix(open, "\n"):
			return []string{before + open + "  " + item + ",\n]" + after, before + open + "  , " + item + "\n]" + after}
		}
		return []string{before + open + ", " + item + "]" + after, before + open + item + "]" + after}
	}
	return nil
}
