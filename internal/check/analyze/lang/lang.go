// Package lang reads the small languages that programs take as arguments:
// sed, awk, jq, SQL, Redis, MongoDB, GraphQL and diffs.
//
// An empty [Reading] proves that the text only reads its input and prints.
// Whatever is not understood gives a finding. [Code] is the exception: it looks
// for plain signs of harm in general-purpose code and proves nothing.
//
// Text may hold [effect.Hole]. For [Sed], [Awk] and [JQ] the caller must know
// each hole to be a number or a simple name.
package lang

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Reading is what a text does besides reading its input and printing.
type Reading struct {
	// Reads, Writes and Appends are file names as written. Writes truncate.
	Reads, Writes, Appends []string
	// Shell is the shell text that it runs, with input that cannot be known.
	Shell    []string
	Findings []effect.Effect
}

// hole is [effect.Hole] as a byte.
const hole byte = 0

// find adds a finding, once for each rule.
func (r *Reading) find(rule effect.Rule, detail string) {
	if !slices.ContainsFunc(r.Findings, func(e effect.Effect) bool { return e.Rule == rule }) {
		r.Findings = append(r.Findings, effect.Of(rule, detail))
	}
}

// variable notes that the text reads the environment variable with that name.
// An empty name stands for any or all of them.
func (r *Reading) variable(name string) {
	switch {
	case name == "" || hasHole(name):
		r.find(effect.SecretPrint, "print the environment")
	case effect.SecretName(name):
		r.find(effect.SecretPrint, "print $"+shorten(name))
	}
}

// add appends text to one of a reading's lists, unless it is there already.
func add(list *[]string, text string) {
	const searched = 64 // so that a huge script stays linear
	if !slices.Contains((*list)[:min(len(*list), searched)], text) {
		*list = append(*list, text)
	}
}

func hasHole(text string) bool { return strings.Contains(text, effect.Hole) }

// shorten truncates a word from the text for use in a reason.
func shorten(text string) string {
	const limit = 40
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, effect.Hole, "…"), "")
}

const byteOrderMark = "\ufeff"
