package actions

import (
	"context"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/secret"
)

// maxDiffed is the size beyond which a file's lines are not compared.
const maxDiffed = 1 << 20

// Diff shows how restoring would change each file. An agent may ask for it too, so it shows only what the agent could read.
func (s Selection) Diff(ctx context.Context) (out Output, err error) {
	readable := func(path string) bool {
		call := effect.Call{Dir: s.point.Roots[0], Tool: "Read", Op: effect.OpRead, Path: path}
		return !loss.MayBeSecret(path) && guard.Guard{System: s.sys}.Check(ctx, call).Action.Runs()
	}
	err = s.store.Compare(ctx, s.point, s.only, func(plan undo.Plan) error {
		for _, c := range plan.Changes {
			if err := s.diffFile(&out, c, readable); err != nil {
				return err
			}
		}
		out.table(s.revivalRows(plan))
		s.conclude(&out, plan)
		return nil
	})
	return out, err
}

func (s Selection) diffFile(out *Output, c undo.Change, readable func(string) bool) error {
	name := s.name(c.Was.Path)
	switch {
	case c.Was.Kind == undo.Folder:
		out.say("%s/: a folder", name)
		return nil
	case c.Now.Kind == c.Was.Kind && c.Now.Mode != c.Was.Mode:
		out.say("%s: mode %03o becomes %03o", name, uint32(c.Now.Mode), uint32(c.Was.Mode))
	}
	switch {
	case c.SameContent():
		return nil
	case !readable(c.Was.Path):
		out.say("%s: differs, but may be secret", name)
		return nil
	case max(c.Was.Size, c.Now.Size) > maxDiffed:
		out.say("%s: %s becomes %s", name, undo.Bytes(c.Now.Size), undo.Bytes(c.Was.Size))
		return nil
	}
	now, was, err := textsOf(c)
	if err != nil {
		return err
	}
	patch := diff.Diff("now/"+name, []byte(secret.Redact(now)), "saved/"+name, []byte(secret.Redact(was)))
	switch {
	case strings.Contains(now+was, "\x00"):
		out.say("%s: binary content differs", name)
	case now == "" && was == "":
		out.say("%s: an empty file", name)
	case len(patch) == 0:
		out.say("%s: differs only in secrets", name)
	default:
		_, hunks, _ := strings.Cut(string(patch), "\n@@")
		out.say("--- now/%s", name)
		out.say("+++ saved/%s", name)
		for line := range strings.Lines("@@" + hunks) {
			out.say("%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		}
	}
	return nil
}

func textsOf(c undo.Change) (now, was string, err error) {
	switch c.Now.Kind {
	case undo.Regular:
		var content []byte
		content, err = os.ReadFile(c.Now.Path)
		now = string(content)
	case undo.Link:
		now, err = os.Readlink(c.Now.Path)
		now = "link to " + now + "\n"
	}
	if err != nil || c.Was.Kind == undo.Absent {
		return now, "", err
	}
	was, err = c.Old()
	if c.Was.Kind == undo.Link {
		was = "link to " + was + "\n"
	}
	return now, was, err
}
