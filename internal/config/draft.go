package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A Draft is a configuration file with additions that are not saved yet. It keeps
// the text that was there, and refuses an addition that the reader would skip.
type Draft struct {
	Path   string
	onDisk string
	text   string
	read   reader // what text says
}

// UserDraft starts from the user's file.
func UserDraft(sys paths.System) (Draft, error) {
	return draftOf(readUser(sys), sys.Config+"/config.toml", sys, nil)
}

// ProjectDraft starts from the file of a workspace.
func ProjectDraft(sys paths.System, ws effect.Workspace) (Draft, error) {
	path := sys.Abs(ws.Root(), projectFile)
	// A project could aim the link at the user's own file.
	if _, isLink := paths.OnDisk(path); isLink {
		return Draft{}, fmt.Errorf("%s is a link, and stile does not write through a project's links", sys.Abbreviate(path))
	}
	return draftOf(readProject(sys, ws), path, sys, ws.Roots)
}

func draftOf(f file, path string, sys paths.System, roots []string) (Draft, error) {
	if f.broken != "" {
		return Draft{}, errors.New(f.broken)
	}
	d := Draft{Path: path, read: f.reader}
	d.read.sys, d.read.name, d.read.roots = sys, sys.Abbreviate(path), roots
	var err error
	d.onDisk, err = d.current()
	d.text = strings.ReplaceAll(d.onDisk, "\r\n", "\n")
	return d, err
}

func (d *Draft) current() (string, error) {
	text, err := textfile.Read(d.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s cannot be read: %w", d.read.name, err)
	}
	return string(text), nil
}

// Blank returns a draft of the same file that starts from no text.
func (d *Draft) Blank() Draft {
	return Draft{Path: d.Path, read: reader{sys: d.read.sys, name: d.read.name, roots: d.read.roots}}
}

// Text returns the file as it would be.
func (d *Draft) Text() string { return d.text }

// Settings returns what the draft says by itself.
func (d *Draft) Settings() Settings { return d.read.settings() }

// Over returns what the draft says when it lies, trusted, over the user's.
func (d *Draft) Over(user *Draft) Settings { return user.read.under(d.read.layer).settings() }

// Sets reports whether the text gives a value to the key, or to one under it.
func (d *Draft) Sets(key string) bool {
	return slices.ContainsFunc(entriesOf(d.text), func(e entry) bool { return !e.header && strings.HasPrefix(e.path+".", key+".") })
}

// Set gives a key a value, which is spelled in TOML.
func (d *Draft) Set(key, literal string) error { return d.accept(assign(d.text, key, literal)) }

// AddRule adds a rule, without its examples.
func (d *Draft) AddRule(rule Rule) error {
	key, pattern := rule.Matcher()
	return d.addTable("rule", rule.Reason, key+" = "+Quote(pattern), "action = "+Quote(rule.Action.String()))
}

// AddPath adds a path rule. In a project's file, a path in the project is relative.
func (d *Draft) AddPath(rule PathRule) error {
	written := d.read.sys.Abbreviate(rule.Path)
	if d.read.roots != nil {
		if rel, inside := d.read.sys.Rel(rule.Path, d.read.roots[0]); inside {
			written = "./" + rel
		}
	}
	if rule.Kind == PathDeny {
		return d.addTable("paths.deny", rule.Reason, "paths = ["+Quote(written)+"]")
	}
	key := "paths." + [...]string{PathSecret: "secret", PathProtected: "protected", PathAllow: "allow"}[rule.Kind]
	if longer := d.extended(key, Quote(written)); longer != nil {
		return d.accept(longer...)
	}
	return d.Set(key, "["+Quote(written)+"]")
}

func (d *Draft) addTable(key, reason string, fields ...string) error {
	if reason != "" {
		fields = append(fields, "reason = "+Quote(reason))
	}
	inline := "{ " + strings.Join(fields, ", ") + " }"
	if longer := d.extended(key, inline); longer != nil {
		return d.accept(longer...)
	}
	table := "[[" + key + "]]\n" + strings.Join(fields, "\n") + "\n"
	return d.accept(strings.TrimLeft(strings.TrimRight(d.text, "\n")+"\n\n", "\n")+table, assign(d.text, key, "["+inline+"]"))
}

// extended returns the ways to add an item to the value of a key, or nil if it
// has none. Which of them parses depends on how the list ends.
func (d *Draft) extended(key, item string) []string {
	for _, e := range entriesOf(d.text) {
		if e.path != key || e.header {
			continue
		}
		name, value, _ := strings.Cut(d.text[e.start:e.end], "=")
		before, after := d.text[:e.start]+name+"=", d.text[e.end:]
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

// accept takes the first of the texts that parses, unless it draws a new warning.
func (d *Draft) accept(texts ...string) error {
	for _, text := range texts {
		root, err := parse([]byte(text))
		if err != nil {
			continue
		}
		read := d.Blank().read
		read.readFile(root)
		if len(read.warnings) > len(d.read.warnings) {
			return errors.New(newComplaint(d.read.warnings, read.warnings))
		}
		d.text, d.read = text, read
		return nil
	}
	return fmt.Errorf("%s is laid out in a way that stile cannot edit: add this by hand", d.read.name)
}

// newComplaint goes by the words of the warnings, since an addition moves their lines.
func newComplaint(before, after []string) (why string) {
	for _, warning := range after {
		_, why, _ = strings.Cut(warning, "skipped: ")
		if !slices.ContainsFunc(before, func(old string) bool { return strings.HasSuffix(old, why) }) {
			break
		}
	}
	return why
}

// Save writes the file, unless somebody has changed it since it was read.
func (d *Draft) Save() error {
	now, err := d.current()
	if err != nil {
		return err
	}
	if now != d.onDisk {
		return fmt.Errorf("%s has changed in the meantime: try again", d.read.name)
	}
	path, text := d.Path, d.text
	if strings.Contains(now, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.read.roots == nil { // the user's file may be a link, and stays one
		path = d.read.sys.Real(path)
	}
	return textfile.Replace(path, []byte(text))
}

// Quote spells text in TOML, on one line and with nothing unseen.
func Quote(text string) string {
	unseen := func(r rune) bool { return !unicode.IsPrint(r) }
	if strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, unseen) {
		return "'" + text + "'"
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case unseen(r):
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
