package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A JudgeChange gives a key under [judge], such as llm.model, a value as a
// person would type it. An empty value takes the key out.
type JudgeChange struct{ Key, Value string }

// SetJudges makes all the changes in the user's file, or none, and leaves the
// rest of its text as it is. It returns the file's path.
func SetJudges(sys paths.System, changes ...JudgeChange) (string, error) {
	user := readUser(sys)
	if user.broken != "" {
		return "", errors.New(user.broken)
	}
	read, err := textfile.Read(user.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	text := strings.ReplaceAll(string(read), "\r\n", "\n")
	for _, change := range changes {
		literal, err := change.literal()
		if err != nil {
			return "", err
		}
		text = assign(text, "judge."+change.Key, literal)
	}
	root, err := parse([]byte(text))
	if err != nil {
		return "", fmt.Errorf("%s is laid out in a way that stile cannot edit: change it by hand", user.name)
	}
	if slices.ContainsFunc(changes, func(c JudgeChange) bool { return c.Key == "mode" }) {
		var edited reader
		edited.readFile(root)
		for _, judge := range edited.settings().Judges.InLine() {
			if !judge.Reachable() {
				return "", fmt.Errorf("the %[1]s judge has no server yet: run `stile judge set %[1]s.base_url ADDRESS` or `stile judge set %[1]s.api host` first", judge.Name)
			}
		}
	}
	if strings.Contains(string(read), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return user.path, textfile.Replace(sys.Real(user.path), []byte(text))
}

// Shadows reports whether the workspace's trusted file sets a key under [judge] itself.
func Shadows(sys paths.System, ws effect.Workspace, key string) bool {
	project := readProject(sys, ws)
	return project.sets("judge."+key) && (project.trusted(sys) || key == "mode" && project.settings().Judges.Mode == JudgeOff)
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
		if value += "s"; seconds == 0 {
			value = ""
		}
	}
	quoted := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\\`, `\\`).Replace(string(gjson.AppendJSONString(nil, value)))
	complaint := complaintAbout(c.Key, quoted)
	switch {
	case value == "" && !strings.HasPrefix(complaint, "unknown key"):
		return "", nil
	case complaint == "":
		return quoted, nil
	case !strings.ContainsAny(value, "\n#") && complaintAbout(c.Key, value) == "":
		return value, nil
	}
	return "", errors.New(complaint)
}

// complaintAbout returns why the reader would skip a key with that literal, or "".
func complaintAbout(key, literal string) string {
	root, err := parse([]byte("judge." + key + " = " + literal))
	if err != nil {
		return fmt.Sprintf("%s cannot have that value", key)
	}
	var r reader
	if r.readFile(root); len(r.warnings) == 0 {
		return ""
	}
	_, why, _ := strings.Cut(r.warnings[0], "skipped: ")
	return why
}

// An entry is a table's header or a key with its value, and where it stands.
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
