package effect

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// PatchAct is what a patch does to one file.
type PatchAct string

// The acts, as a patch's headers spell them.
const (
	PatchAdd    PatchAct = "Add" // which may overwrite
	PatchUpdate PatchAct = "Update"
	PatchDelete PatchAct = "Delete"
)

// PatchedFile is one file's part of a patch.
type PatchedFile struct {
	Act PatchAct
	// Name and MoveTo are taken literally: neither ~ nor quotes mean anything.
	Name, MoveTo string
	// Lines are those under the header, each with its +, -, space or @@.
	Lines []string
}

// String names the file and what becomes of it.
func (f PatchedFile) String() string {
	if f.MoveTo != "" {
		return "move " + f.Name + " to " + f.MoveTo
	}
	return strings.ToLower(string(f.Act)) + " " + f.Name
}

// Content returns all that an added file will hold.
func (f PatchedFile) Content() string {
	var text strings.Builder
	for _, line := range f.Lines {
		text.WriteString(line[1:] + "\n")
	}
	return text.String()
}

// Label is [Call.Subject] for records and notices, where a patch is only its files' names.
func (c Call) Label() string {
	if c.Op != OpPatch {
		return c.Subject()
	}
	files, _ := ParsePatch(c.Patch) // the decision says what is wrong with it
	labels := make([]string, len(files))
	for i, f := range files {
		labels[i] = f.String()
	}
	return strings.Join(labels, ", ")
}

const (
	patchBegin = "*** Begin Patch"
	patchEnd   = "*** End Patch"
)

// ParsePatch reads OpenAI's apply_patch form, and finds the headers that Codex
// finds. Other agents skip what Codex refuses, so the error comes with each file
// that is named all the same.
func ParsePatch(text string) ([]PatchedFile, error) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if first := strings.TrimSuffix(lines[0], "\r"); len(lines) >= 4 && strings.HasSuffix(lines[len(lines)-1], "EOF") &&
		(first == "<<EOF" || first == "<<'EOF'" || first == `<<"EOF"`) {
		lines = lines[1 : len(lines)-1]
	}
	var p patchParser
	if strings.TrimSpace(lines[0]) != patchBegin || strings.TrimSpace(lines[len(lines)-1]) != patchEnd {
		p.err = errors.New("does not lie between " + patchBegin + " and " + patchEnd)
	} else {
		lines = lines[1 : len(lines)-1]
	}
	for i, line := range lines {
		p.line = i + 2
		p.read(strings.TrimSuffix(line, "\r"))
	}
	return p.files, p.err
}

type patchParser struct {
	files []PatchedFile
	line  int
	ended bool
	err   error
}

func (p *patchParser) fault(what string) {
	if p.err == nil {
		p.err = fmt.Errorf("has %s on line %d", what, p.line)
	}
}

func (p *patchParser) read(line string) {
	file := &PatchedFile{}
	if len(p.files) > 0 {
		file = &p.files[len(p.files)-1]
	}
	// In an update an indented line is context, however much it looks like a header.
	marker := strings.TrimRightFunc(line, unicode.IsSpace)
	if file.Act != PatchUpdate {
		marker = strings.TrimSpace(line)
	}
	if p.ended && marker != "" && marker != patchEnd {
		p.fault("text after its end")
	}
	if p.header(marker) {
		return
	}
	switch target, moves := strings.CutPrefix(marker, "*** Move to:"); {
	case marker == patchEnd:
		p.ended = true
	case file.Act == PatchAdd && strings.HasPrefix(line, "+"):
		file.Lines = append(file.Lines, line)
	case file.Act != PatchUpdate:
		if marker != "" && (p.line > 2 || !strings.HasPrefix(marker, "*** Environment ID:")) {
			p.fault("text that belongs to no file")
		}
	case moves && file.MoveTo == "" && len(file.Lines) == 0:
		file.MoveTo = p.name(target)
	case line == "", strings.ContainsAny(line[:1], "+- "), marker == "@@", strings.HasPrefix(marker, "@@ "):
		file.Lines = append(file.Lines, line)
	case marker != "" && marker != "*** End of File":
		p.fault("a change that starts with neither +, - nor a space")
	}
}

func (p *patchParser) header(marker string) bool {
	for _, act := range [...]PatchAct{PatchAdd, PatchUpdate, PatchDelete} {
		if name, ok := strings.CutPrefix(marker, "*** "+string(act)+" File:"); ok {
			p.files = append(p.files, PatchedFile{Act: act, Name: p.name(name)})
			return true
		}
	}
	return false
}

// name returns a header's file name. Padding or a tab in it is an error, because agents read those
// differently: Codex keeps padding but drops tabs, and opencode does the reverse.
func (p *patchParser) name(written string) string {
	name := strings.TrimFunc(written, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	if name == "" || written != " "+name || strings.ContainsFunc(name, unicode.IsControl) {
		p.fault("a file name that is not plain")
	}
	return strings.NewReplacer("\t", "", "\r", "").Replace(name)
}
