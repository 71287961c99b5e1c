// Package dossier gathers what a judge is shown of a call. All that leaves the
// machine passes through here, and has its secrets taken out on the way.
package dossier

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/redact"
)

// Why a text is left out. None is ever cut short, since the cut may be what matters.
const (
	OverBudget   = "context-over-budget"
	HidesCode    = "redaction-hides-code"
	overFileCap  = "over-file-cap"
	overTotalCap = "over-total-cap"
	untrusted    = "untrusted"
	notText      = "not-text"
	secretFile   = "secret"
	unknown      = "not-known"
)

// Dossier is what a judge is shown.
type Dossier struct {
	Tool, Dir string
	Workspace []string
	Remotes   []string // each with its name
	Call      Document
	Findings  []string
	Scripts   []Document
	Guidance  []Document
	// Messages are the user's own, oldest first.
	Messages        []string
	MessagesDropped string
}

// A Document is a text for a judge, or the record of one that was left out.
type Document struct {
	effect.Exhibit
	Text string
	// Own marks the user's guidance, as opposed to a project's.
	Own bool
}

// Of starts the dossier of a decided call, which may be budget bytes long.
func Of(call effect.Call, ws effect.Workspace, decided []effect.Verdict, budget int) Dossier {
	d := Dossier{Tool: redact.Text(call.Tool), Dir: call.Dir, Workspace: ws.Roots, Findings: findings(decided)}
	for _, name := range slices.Sorted(maps.Keys(ws.Remotes)) {
		d.Remotes = append(d.Remotes, name+" "+redact.Text(ws.Remotes[name]))
	}
	subject := cmp.Or(call.Subject(), call.Command, call.Path, call.URL)
	switch {
	case len(subject) > budget:
		d.Call = dropped("", len(subject), OverBudget)
	case call.Op == "" && gjson.Valid(subject):
		d.Call = input(subject)
	default:
		d.Call = Code("", subject)
	}
	return d
}

// Code returns the document for a text that will run. If what looks like a secret
// in it could also be code, a judge would pass what it never saw, so it is left out.
func Code(path, text string) Document {
	clean := redact.Text(text)
	if punctuation(clean) != punctuation(text) {
		return dropped(path, len(text), HidesCode)
	}
	return shown(path, clean)
}

func input(encoded string) Document {
	whole := true
	clean := redact.JSON([]byte(encoded), func(text string) string {
		part := Code("", text)
		whole = whole && part.Dropped == ""
		return part.Text
	})
	if !whole {
		return dropped("", len(encoded), HidesCode)
	}
	return shown("", string(clean))
}

// punctuation counts the characters without which a word cannot do anything.
func punctuation(text string) (count int) {
	for _, c := range " \t\n;&|<>()`" {
		count += strings.Count(text, string(c))
	}
	return count
}

func shown(path, text string) Document {
	sum := sha256.Sum256([]byte(text))
	return Document{Exhibit: effect.Exhibit{Path: path, Bytes: len(text), Hash: hex.EncodeToString(sum[:6])}, Text: text}
}

func dropped(path string, size int, why string) Document {
	return Document{Exhibit: effect.Exhibit{Path: path, Bytes: size, Dropped: why}}
}

// Describe notes in a judge's entry what the dossier holds, without the texts.
func (d *Dossier) Describe(entry *effect.Judgment) {
	entry.Context, entry.Scripts, entry.Guidance = d.Call.Exhibit, exhibits(d.Scripts), exhibits(d.Guidance)
	entry.Messages.Dropped = d.MessagesDropped
	if len(d.Messages) > 0 {
		entry.Messages = shown("", strings.Join(d.Messages, "\n")).Exhibit
	}
}

func exhibits(documents []Document) (all []effect.Exhibit) {
	for _, document := range documents {
		all = append(all, document.Exhibit)
	}
	return all
}

// The caps on each kind of file.
const (
	maxFile  = 16 << 10
	maxFiles = 32 << 10
)

// A shelf takes files until one would pass the total, and then no more.
type shelf struct {
	sys  paths.System
	used int
}

func (s *shelf) take(path string, text []byte, prepare func(path, text string) Document) Document {
	path = s.sys.Abbreviate(path)
	if len(text) > maxFile {
		return dropped(path, len(text), overFileCap)
	}
	if s.used += len(text); s.used > maxFiles {
		return dropped(path, len(text), overTotalCap)
	}
	return prepare(path, strings.ReplaceAll(string(text), "\r\n", "\n"))
}
