package lang

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// GraphQL reads a document, and tells its queries from its mutations.
func GraphQL(query string) Reading {
	var r Reading
	ts, ok := lexGraphQL(query)
	var closers []byte
	operation := ""
	for i, t := range ts {
		depth := len(closers)
		if depth == 0 && (i == 0 || ts[i-1].is("}")) {
			operation = t.text
			ok = ok && t.is("{", "query", "mutation", "subscription", "fragment")
		}
		switch {
		case t.is("{", "(", "["):
			closers = append(closers, "})]"[strings.Index("{([", t.text)])
		case t.is("}", ")", "]"):
			var paired bool
			closers, paired = bytes.CutSuffix(closers, []byte(t.text))
			ok = ok && paired
		case operation != "mutation" || t.kind != word:
		case depth == 0:
			r.find(effect.RemoteChange, "send a GraphQL mutation")
		case depth == 1 && !ts[i-1].is("$", ":", "[") || depth == 1 && ts.at(i+1).is("("):
			if slices.ContainsFunc([]string{"delete", "destroy", "purge", "drop"}, prefixOf(strings.ToLower(t.text))) {
				r.find(effect.RemoteDestroy, "send the GraphQL mutation "+shorten(t.text))
			}
		}
	}
	if !ok || len(closers) > 0 || len(ts) == 0 {
		r.find(effect.UnknownClient, "send GraphQL that stile cannot read")
	}
	return r
}

// Mutation is one field of a GraphQL mutation.
type Mutation struct {
	Name string
	// IDs are the values of its arguments that are named as ids: texts, or variables with their "$".
	IDs []string
}

// Mutations returns the fields of a document that is one mutation, or nil if it
// is anything else, or may hide a field or an id.
func Mutations(query string) (mutations []Mutation) {
	ts, ok := lexGraphQL(query)
	start := slices.IndexFunc(ts, func(t token) bool { return t.is("{") })
	if !ok || start < 1 || !ts[0].is("mutation") || slices.ContainsFunc(ts, func(t token) bool { return t.is(".", "=", "@") }) {
		return nil
	}
	depth := 0
	for i := start; i < len(ts); i++ {
		switch t, next := ts[i], ts.at(i+1); {
		case t.is("{", "(", "["):
			depth++
		case t.is("}", ")", "]"):
			depth--
		case depth <= 0, t.is("input") && next.is(":") && !ts.at(i+2).is("{"):
			return nil
		case depth == 1 && t.kind == word && !next.is(":"): // else it is an alias
			mutations = append(mutations, Mutation{Name: t.text})
		case depth > 1 && len(mutations) > 0 && next.is(":") && (t.is("id") || strings.HasSuffix(t.text, "Id")):
			id, last := strings.TrimPrefix(ts.at(i+2).text, `"`), &mutations[len(mutations)-1]
			if id == "$" {
				id += ts.at(i + 3).text
			}
			last.IDs = append(last.IDs, id)
		}
	}
	return mutations
}

// lexGraphQL returns the names and punctuation of a document, and each short string after a quote mark.
func lexGraphQL(query string) (ts tokens, ok bool) {
	ok = !hasHole(query)
	for c := (cursor{text: strings.TrimPrefix(query, byteOrderMark)}); !c.done(); {
		switch {
		case c.skip(" \t\r\n,") != "":
		case c.accept("#"):
			c.until("\r\n")
		case c.accept(`"""`):
			text, closed := c.past(`"""`)
			ok = ok && closed && !strings.HasSuffix(text, `\`)
		case c.accept(`"`):
			text, closed := c.escaped('"')
			ts = append(ts, token{symbol, `"` + text})
			ok = ok && closed
		case isWord(c.peek()):
			ts = append(ts, token{word, c.take(isWord)})
		default:
			ts = append(ts, token{symbol, string(c.next())})
		}
	}
	return ts, ok
}
