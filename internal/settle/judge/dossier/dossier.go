// Package dossier gathers what a judge is shown of a call. All that leaves the
// machine passes through here, and has its secrets taken out on the way.
package dossier

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stile/stile/internal/sys/display"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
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
	effect.Evidence
	Text string
	// Own marks the user's guidance, as opposed to a project's.
	Own bool
}

// Of starts the dossier of a decided call, which may be budget bytes long.
func Of(call effect.Call, ws effect.Workspace, decided []effect.Verdict, budget int) Dossier {
	d := Dossier{Tool: secret.Redact(call.Tool), Dir: call.Dir, Workspace: ws.Roots, Findings: findings(decided, call.Redactor(decided))}
	for _, name := range slices.Sorted(maps.Keys(ws.Remotes)) {
		d.Remotes = append(d.Remotes, name+" "+secret.Redact(ws.Remotes[name]))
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
func Code(path, text string) Document { return code(path, text, secret.NewRedactor(text)) }

func code(path, text string, redactor secret.Redactor) Document {
	clean := redactor.Redact(text)
	if punctuation(clean) != punctuation(text) {
		return dropped(path, len(text), HidesCode)
	}
	return shown(path, clean)
}

func input(encoded string) Document {
	whole, redactor := true, secret.NewRedactor(encoded)
	clean := secret.RedactJSON([]byte(encoded), func(text string) string {
		part := code("", text, redactor)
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
	return Document{Evidence: effect.Evidence{Path: path, Bytes: len(text), Hash: hex.EncodeToString(sum[:6])}, Text: text}
}

func dropped(path string, size int, why string) Document {
	return Document{Evidence: effect.Evidence{Path: path, Bytes: size, Dropped: why}}
}

// Describe notes in a judge's entry what the dossier holds, without the texts.
func (d *Dossier) Describe(entry *effect.Judgment) {
	entry.Context, entry.Scripts, entry.Guidance = d.Call.Evidence, evidenceOf(d.Scripts), evidenceOf(d.Guidance)
	entry.Messages.Dropped = d.MessagesDropped
	if len(d.Messages) > 0 {
		entry.Messages = shown("", strings.Join(d.Messages, "\n")).Evidence
	}
}

func evidenceOf(documents []Document) (all []effect.Evidence) {
	for _, document := range documents {
		all = append(all, document.Evidence)
	}
	return all
}

// The caps on each kind of file.
const (
	maxFile  = 16 << 10
	maxFiles = 32 << 10
)

// A fileBudget takes files until one would pass the cap on their total, and then no more.
type fileBudget struct {
	sys  paths.System
	used int
}

func (b *fileBudget) take(path string, text []byte, prepare func(path, text string) Document) Document {
	path = b.sys.Abbreviate(path)
	if len(text) > maxFile {
		return dropped(path, len(text), overFileCap)
	}
	b.used += len(text)
	if b.used > maxFiles {
		return dropped(path, len(text), overTotalCap)
	}
	return prepare(path, strings.ReplaceAll(string(text), "\r\n", "\n"))
}

// The caps on the user's messages, in characters.
const (
	maxMessage  = 4000
	maxMessages = 24000
)

// AddMessages adds all of the user's messages or none, because the one that is cut or
// missing may take back what another asks for.
func (d *Dossier) AddMessages(conversation effect.Conversation) {
	d.Messages, d.MessagesDropped = userMessages(conversation)
}

func userMessages(conversation effect.Conversation) (messages []string, dropped string) {
	if conversation == nil {
		return nil, unknown
	}
	typed, err := conversation.UserMessages()
	if err != nil {
		return nil, unknown
	}
	total := 0
	for _, message := range typed {
		length := utf8.RuneCountInString(message)
		total += length
		if length > maxMessage || total > maxMessages {
			return nil, overTotalCap
		}
		messages = append(messages, secret.Redact(message))
	}
	return messages, ""
}

// Said is a [effect.Conversation] that is already at hand.
type Said []string

// UserMessages implements [effect.Conversation].
func (s Said) UserMessages() ([]string, error) { return s, nil }

const (
	maxFindings = 40
	maxPart     = 200 // bytes of one name or command in a finding
)

// findings describes the effects that matter, those in question first.
func findings(decided []effect.Verdict, redactor secret.Redactor) (lines []string) {
	effects := slices.DeleteFunc(slices.Clone(decided), func(e effect.Verdict) bool {
		return e.Action == effect.Allow && (e.Rule == effect.RunKnown || e.Kind == effect.List || e.Rule == effect.ScriptRead)
	})
	slices.SortStableFunc(effects, func(a, b effect.Verdict) int { return cmp.Compare(a.Action, b.Action) })
	for i := range effects {
		if len(lines) == maxFindings {
			return append(lines, fmt.Sprintf("(%d more are not listed)", len(effects)-i))
		}
		lines = append(lines, finding(effects[i].Redacted(redactor.Redact)))
	}
	return slices.Compact(lines)
}

func finding(e effect.Verdict) string {
	line := "in question: would "
	if e.Action.Runs() {
		line = "cleared: would "
	}
	line += oneLine(cmp.Or(e.Detail, e.Rule.Info().Would, string(e.Kind)))
	for _, fact := range [...]struct{ name, value string }{
		{"command", e.Source}, {"reached through", strings.Join(e.Via, ", ")}, {"path", e.Path}, {"which leads to", e.Real},
		{"target", e.Target}, {"if", e.When}, {"secrets", strings.Join(e.Secrets, ", ")}, {"loses the only copy of", loss(e.Loss)},
	} {
		if fact.value != "" {
			line += "; " + fact.name + ": " + oneLine(fact.value)
		}
	}
	return line
}

// oneLine clips a text and keeps it on one line, so that a name cannot pass for a finding of its own.
func oneLine(text string) string { return display.Line(secret.Clipped(text, maxPart)) }

func loss(l *effect.Loss) string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("%d files, %d stashes, %d commits (%s)", l.Files, l.Stashes, l.Commits, cmp.Or(l.Unsure, strings.Join(l.Names, ", ")))
}
