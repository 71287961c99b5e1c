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

// lexGraphQL returns the names and punctuation of a document.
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
			_, closed := c.escaped('"')
			ok = ok && closed
		case isWord(c.peek()):
			ts = append(ts, token{word, c.take(isWord)})
		default:
			ts = append(ts, token{symbol, string(c.next())})
		}
	}
	return ts, ok
}
