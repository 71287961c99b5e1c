// Package secret is the one definition of what a secret is, and has the ways to hide one.
//
// A secret is known by its name ([Named], [InSettings], [InEnvironment]), by its shape, or by
// where it stands in a text. Three readers get three treatments:
//
//   - Confined code gets a stand-in of the same form: [Rewrite].
//   - An agent gets output through a [Masker], which does not guess where source code may pass.
//   - Records and judges get text through [Redact], which does guess.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Masked stands where a [Masker] found a secret. It is spelled in two parts so that this file does not carry it.
const Masked = "[masked-by" + "-stile]"

// minMasked keeps a short value from blotting out ordinary words and numbers.
const minMasked = 6

// pieceSize is how much of a key nothing else would have.
const pieceSize = 12

// A Masker hides known values, and tokens of well-known shapes.
type Masker struct {
	// Guesses has it also hide what stands beside the name of a secret, as [Redact] does. That would spoil source code.
	Guesses bool

	known  []string // the longest first
	starts *pairs
	// pieces are the stretches of the keys among those, by which one is known that has been cut.
	pieces map[string]bool
}

// pairs is a set of two-byte starts, by which one pass over a text skips nearly every place.
type pairs [256][256 / 8]uint8

func (p *pairs) add(text string) { p[text[0]][text[1]/8] |= 1 << (text[1] % 8) }

func (p *pairs) has(first, second byte) bool { return p[first][second/8]&(1<<(second%8)) != 0 }

// NewMasker returns a masker of the given values, and of the passwords in those that are URLs.
func NewMasker(known []string) *Masker {
	var values []string
	for _, value := range known {
		values = append(values, value, strings.ReplaceAll(value, `\n`, "\n"))
		for _, password := range findURLPasswords(nil, value, isExample) {
			values = append(values, value[password.start:password.end])
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minMasked })
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	m := &Masker{known: slices.Compact(values), starts: new(pairs), pieces: map[string]bool{}}
	for _, value := range m.known {
		m.starts.add(value)
		for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return c > '~' || !isAlphanumeric(byte(c)) }) {
			if !looksRandom(word) {
				continue
			}
			for at := range len(word) - pieceSize + 1 {
				if piece := word[at : at+pieceSize]; strings.ContainsAny(piece, "0123456789") { // unlike the words in a passphrase
					m.pieces[piece] = true
				}
			}
		}
	}
	return m
}

// Mask returns text with [Masked] in place of each secret.
func (m *Masker) Mask(text string) string { return cover(text, m.find(text), Masked) }

func (m *Masker) find(text string) []span {
	tokens := slices.DeleteFunc(findShapes(nil, text), func(s span) bool { return isBlank(text[s.start:s.end]) })
	if m.Guesses {
		tooPlain := func(s span) bool { return s.end-s.start < minMasked || text[s.start] == '<' } // which says where the value is
		tokens = append(tokens, slices.DeleteFunc(find(text), tooPlain)...)
	}
	return slices.Concat(m.findKnown(text), m.findPieces(text), tokens, realURLPasswords(text))
}

// isBlank reports whether a token only shows where one goes, as in a manual or an example file.
func isBlank(token string) bool {
	rest := strings.ToLower(token[strings.IndexAny(token, "_-")+1:])
	return strings.HasSuffix(rest, "xxxxxxxxxxxxxxxx") && !holdsKey(strings.TrimRight(rest, "x")) ||
		strings.Contains(rest, "your") && strings.HasSuffix(rest, "here") && !strings.ContainsAny(rest, "456789")
}

// realURLPasswords leaves out examples, and the plain words that a project's sources state for this machine or a container.
func realURLPasswords(text string) []span {
	return slices.DeleteFunc(findURLPasswords(nil, text, isExample), func(s span) bool {
		password, host := text[s.start:s.end], text[s.end+1:runEnd(text, s.end+1, "._-")]
		local := host == "127.0.0.1" || host != "" && !strings.Contains(host, ".")
		return local && password == strings.ToLower(password) && !holdsKey(password)
	})
}

// HasToken reports whether text has a secret that its shape alone gives away.
func HasToken(text string) bool { return len(NewMasker(nil).find(text)) > 0 }

// HasMask reports whether text carries the mark that a [Masker] writes.
func HasMask(text string) bool { return strings.Contains(text, strings.Trim(Masked, "[]")) }

func (m *Masker) findKnown(text string) (found []span) {
	for at := range len(text) - 1 {
		if !m.starts.has(text[at], text[at+1]) {
			continue
		}
		for _, value := range m.known {
			if value[0] == text[at] && strings.HasPrefix(text[at:], value) {
				found = append(found, span{at, at + len(value)})
				break
			}
		}
	}
	return found
}

func (m *Masker) findPieces(text string) (found []span) {
	for at, run := 0, 0; at < len(text) && len(m.pieces) > 0; at++ {
		if run++; !isAlphanumeric(text[at]) {
			run = 0
		} else if run >= pieceSize && m.pieces[text[at+1-pieceSize:at+1]] {
			found = append(found, span{at + 1 - pieceSize, at + 1})
		}
	}
	return found
}

// A span is the bytes of a text that a secret takes up.
type span struct{ start, end int }

// cover puts one mark in place of each group of spans that overlap.
func cover(text string, spans []span, mark string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(mark)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

// indexFrom returns where part first stands in text at or after from, or -1.
func indexFrom(text string, from int, part string) int {
	if at := strings.Index(text[from:], part); at >= 0 {
		return from + at
	}
	return -1
}
