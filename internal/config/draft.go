package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A Draft is a configuration file with edits that are not saved yet. It keeps the
// text that was there, and refuses an addition that the reader would skip.
type Draft struct {
	Path   string
	reader reader // has read nothing, and is copied for each text
	onDisk string
	layer  // of the edited text, whose lines end in \n alone
}

// UserDraft starts from the user's file.
func UserDraft(sys paths.System) (Draft, error) { return newDraft(userReader(sys)) }

// ProjectDraft starts from the file of a workspace.
func ProjectDraft(sys paths.System, ws effect.Workspace) (Draft, error) {
	r := projectReader(sys, ws)
	// A project could aim the link at the user's own file.
	if _, isLink := paths.OnDisk(r.path); isLink {
		return Draft{}, fmt.Errorf("%s is a link, and stile does not write through a project's links", r.name)
	}
	return newDraft(r)
}

func newDraft(r reader) (Draft, error) {
	onDisk, err := r.textOnDisk()
	if err != nil {
		return Draft{}, err
	}
	l := r.readText(strings.ReplaceAll(onDisk, "\r\n", "\n"))
	if l.broken != "" {
		return Draft{}, errors.New(l.broken)
	}
	return Draft{Path: r.path, reader: r, onDisk: onDisk, layer: l}, nil
}

func (r *reader) textOnDisk() (string, error) {
	text, err := textfile.Read(r.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: cannot be read: %w", r.name, err)
	}
	return string(text), nil
}

// Blank returns a draft of the same file that starts from no text.
func (d *Draft) Blank() Draft { return Draft{Path: d.Path, reader: d.reader} }

// Text returns the file as it would be.
func (d *Draft) Text() string { return d.text }

// Settings returns what the draft says by itself.
func (d *Draft) Settings() Settings { return fold(d.layer) }

// Over returns what the draft says when it lies, trusted, over the user's.
func (d *Draft) Over(user *Draft) Settings { return fold(user.layer, d.layer) }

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
	written := d.reader.sys.Abbreviate(rule.Path)
	if d.reader.source == fromProject {
		if rel, inside := d.reader.sys.Rel(rule.Path, d.reader.roots[0]); inside {
			written = "./" + rel
		}
	}
	if rule.Kind == PathDeny {
		return d.addTable("paths.deny", rule.Reason, "paths = ["+Quote(written)+"]")
	}
	key := "paths." + [...]string{PathSecret: "secret", PathProtected: "protected", PathAllow: "allow"}[rule.Kind]
	if longer := extended(d.text, key, Quote(written)); longer != nil {
		return d.accept(longer...)
	}
	return d.Set(key, "["+Quote(written)+"]")
}

func (d *Draft) addTable(key, reason string, fields ...string) error {
	if reason != "" {
		fields = append(fields, "reason = "+Quote(reason))
	}
	inline := "{ " + strings.Join(fields, ", ") + " }"
	if longer := extended(d.text, key, inline); longer != nil {
		return d.accept(longer...)
	}
	table := "[[" + key + "]]\n" + strings.Join(fields, "\n") + "\n"
	return d.accept(strings.TrimLeft(strings.TrimRight(d.text, "\n")+"\n\n", "\n")+table, assign(d.text, key, "["+inline+"]"))
}

// accept takes the first of the texts that parses, unless it draws a new warning.
func (d *Draft) accept(texts ...string) error {
	for _, text := range texts {
		edited := d.reader.readText(text)
		if edited.broken != "" {
			continue
		}
		if len(edited.warnings) > len(d.warnings) {
			return errors.New(newWarning(d.warnings, edited.warnings))
		}
		d.layer = edited
		return nil
	}
	return fmt.Errorf("%s is laid out in a way that stile cannot edit: change it by hand", d.reader.name)
}

// newWarning returns the cause of the first warning that was not there before, or "".
// It compares the causes alone, since an edit moves the lines.
func newWarning(before, after []string) (why string) {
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
	now, err := d.reader.textOnDisk()
	if err != nil {
		return err
	}
	if now != d.onDisk {
		return fmt.Errorf("%s has changed in the meantime: try again", d.reader.name)
	}
	path, text := d.Path, d.text
	if strings.Contains(now, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.reader.source == fromUser { // the user's file may be a link, and stays one
		path = d.reader.sys.Real(path)
	}
	return textfile.Replace(path, []byte(text))
}

// Quote spells text in TOML, on one line and with unprintable characters escaped.
func Quote(text string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, unprintable) {
		return "'" + text + "'"
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"', r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case unprintable(r):
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// A JudgeChange gives a key under [judge], such as llm.model, a value as a
// person would type it. An empty value takes the key out.
type JudgeChange struct{ Key, Value string }

// SetJudges makes all the changes in the user's file, or none, and leaves the
// rest of its text as it is. It returns the file's path.
func SetJudges(sys paths.System, changes ...JudgeChange) (string, error) {
	d, err := UserDraft(sys)
	if err != nil {
		return "", err
	}
	if err := d.setJudges(changes); err != nil {
		return "", err
	}
	return d.Path, d.Save()
}

func (d *Draft) setJudges(changes []JudgeChange) error {
	text, setsMode := d.text, false
	for _, change := range changes {
		literal, err := change.literal()
		if err != nil {
			return err
		}
		text, setsMode = assign(text, "judge."+change.Key, literal), setsMode || change.Key == "mode"
	}
	if err := d.accept(text); err != nil {
		return err
	}
	for _, judge := range d.Settings().Judges.InLine() {
		if setsMode && !judge.Reachable() {
			return fmt.Errorf("the %[1]s judge has no server yet: run `stile judge set %[1]s.base_url ADDRESS` or `stile judge set %[1]s.api host` first", judge.Name)
		}
	}
	return nil
}

// Shadows reports whether the workspace's trusted file sets a key under [judge] itself.
func Shadows(sys paths.System, ws effect.Workspace, key string) bool {
	project := readProject(sys, ws)
	return project.states("judge."+key) && (project.mayLoosen || key == "mode" && fold(project).Judges.Mode == JudgeOff)
}

// CheckJudgeKey fails for what is no key under [judge].
func CheckJudgeKey(key string) error {
	_, err := JudgeChange{Key: key}.literal()
	return err
}

// literal spells the value in TOML: the first spelling that the reader takes.
func (c JudgeChange) literal() (string, error) {
	if strings.Trim(c.Key, "abcdefghijklmnopqrstuvwxyz_.") != "" || c.Key == "llm" || c.Key == "quick" {
		return "", fmt.Errorf("%q is not a key: use one such as mode or llm.model", c.Key)
	}
	value := c.Value
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil && strings.HasSuffix(c.Key, ".timeout") {
		value += "s"
		if seconds == 0 {
			value = ""
		}
	}
	quoted := Quote(value)
	warning := judgeWarning(c.Key, quoted)
	switch {
	case value == "" && !strings.HasPrefix(warning, "unknown key"):
		return "", nil
	case warning == "":
		return quoted, nil
	case !strings.ContainsAny(value, "\n#") && judgeWarning(c.Key, value) == "":
		return value, nil
	}
	return "", errors.New(warning)
}

// judgeWarning returns why the reader would skip a key with that literal, or "".
func judgeWarning(key, literal string) string {
	l := reader{}.readText("judge." + key + " = " + literal)
	if l.broken != "" {
		return key + " cannot have that value"
	}
	return newWarning(nil, l.warnings)
}
