package approval

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/textfile"
)

var errUnread = errors.New("the file is not read")

// diff shows what a file tool would change. A line that starts with @@ and
// gives no line numbers says in words what the lines cannot.
func (c *Case) diff() string {
	changes := c.Call.Changes
	if c.Call.Op == effect.OpPatch {
		return c.patchDiff()
	}
	if len(changes) == 0 {
		return ""
	}
	before, err := c.content(c.System.Expand(c.Call.Path))
	absent := errors.Is(err, fs.ErrNotExist)
	switch first := changes[0]; {
	case first.Cell != "":
		return cellDiff(before, first)
	case absent && len(changes) == 1 && first.Old == "":
		return "@@ a new file\n" + hunks("", first.New)
	case c.Call.Op == effect.OpWrite && err != nil:
		return "@@ overwrites all that the file holds, which is not shown\n" + hunks("", first.New)
	case c.Call.Op == effect.OpWrite:
		return "@@ overwrites the file\n" + hunks(before, first.New)
	}
	if after, ok := edited(before, changes); ok {
		return hunks(before, after)
	}
	var text strings.Builder
	for _, change := range changes {
		where := "in one place"
		if change.All {
			where = "in every place"
		}
		text.WriteString("@@ " + where + ", not shown in the file\n" + marked("-", change.Old) + marked("+", change.New))
	}
	return text.String()
}

// edited applies changes to a text. It reports false if one has no sure place there.
func edited(text string, changes []effect.Change) (string, bool) {
	for _, change := range changes {
		places := strings.Count(text, change.Old)
		if change.Old == "" || places == 0 || places > 1 && !change.All || places*len(change.New) > maxText {
			return "", false
		}
		text = strings.ReplaceAll(text, change.Old, change.New)
	}
	return text, true
}

// cellDiff finds a notebook's cell by its id, or as cell-N by its place.
func cellDiff(notebook string, change effect.Change) string {
	cells := gjson.Get(notebook, "cells").Array()
	at := slices.IndexFunc(cells, func(cell gjson.Result) bool { return cell.Get("id").Str == change.Cell })
	if at < 0 {
		if place, err := strconv.Atoi(strings.TrimPrefix(change.Cell, "cell-")); err == nil {
			at = place
		}
	}
	heading := "@@ replaces the cell "
	if change.New == "" {
		heading = "@@ deletes all of the cell "
	}
	heading += strconv.Quote(change.Cell)
	if at < 0 || at >= len(cells) {
		return heading + ", which is not shown\n" + marked("+", change.New)
	}
	var source strings.Builder
	for _, line := range cells[at].Get("source").Array() { // a list of lines, or one text
		source.WriteString(line.Str)
	}
	return heading + "\n" + hunks(source.String(), change.New)
}

// patchDiff adds what a patch leaves unsaid: the content that it overwrites or deletes.
func (c *Case) patchDiff() string {
	files, err := effect.ParsePatch(c.Call.Patch)
	if err != nil {
		return c.Call.Patch
	}
	var text strings.Builder
	for _, f := range files {
		text.WriteString("@@ " + f.String() + "\n")
		if f.Act == effect.PatchUpdate {
			text.WriteString(strings.Join(f.Lines, "\n") + "\n")
			continue
		}
		before, err := c.content(f.Name)
		if f.Act == effect.PatchAdd && !errors.Is(err, fs.ErrNotExist) {
			text.WriteString("@@ overwrites the file\n")
		}
		text.WriteString(hunks(before, f.Content()))
	}
	return text.String()
}

// content never opens a secret, a link that is only removed, or a file in place of another machine's.
func (c *Case) content(name string) (string, error) {
	if c.Remote {
		return "", errUnread
	}
	file := c.System.Abs(c.Call.Dir, name)
	if _, err := os.Lstat(file); err != nil {
		return "", err
	}
	judged := func(e effect.Verdict) bool { return e.Location() == c.System.Real(file) }
	if slices.ContainsFunc(c.Decision.Verdicts, holdsSecret) || c.Call.Op == effect.OpPatch && !slices.ContainsFunc(c.Decision.Verdicts, judged) {
		return "", errUnread
	}
	text, err := textfile.Read(file)
	return string(text), err
}

func holdsSecret(e effect.Verdict) bool {
	return len(e.Secrets) > 0 || e.Rule == effect.SecretProject || e.Rule == effect.SecretPath
}

func hunks(before, after string) string {
	text := string(diff.Diff("", []byte(before), "", []byte(after)))
	if start := strings.Index(text, "@@"); start >= 0 {
		return strings.ReplaceAll(text[start:], "\\ No newline at end of file\n", "")
	}
	return ""
}

// marked puts a sign before each line.
func marked(sign, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}
