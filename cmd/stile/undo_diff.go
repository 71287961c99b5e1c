package main

import (
	"context"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/sys/redact"
)

// maxDiffed is the size beyond which a file's lines are not compared.
const maxDiffed = 1 << 20

func diffPoint(ctx context.Context, p pick) error {
	// An agent may run this too, so it shows only what the agent could read.
	readable := func(path string) bool {
		call := effect.Call{Dir: p.point.Roots[0], Tool: "Read", Op: effect.OpRead, Path: path}
		return !loss.MayBeSecret(path) && guard.Guard{System: p.sys}.Check(ctx, call).Action.Runs()
	}
	return p.store.Compare(ctx, p.point, p.only, func(plan undo.Plan) error {
		for _, c := range plan.Changes {
			if err := p.printDiff(c, readable); err != nil {
				return err
			}
		}
		printTable(p.revivalRows(plan), -1)
		return p.conclude(plan)
	})
}

func (p pick) printDiff(c undo.Change, readable func(string) bool) error {
	name := p.name(c.Was.Path)
	switch {
	case c.Was.Kind == undo.Folder:
		say("%s/: a folder", name)
		return nil
	case c.Now.Kind == c.Was.Kind && c.Now.Mode != c.Was.Mode:
		say("%s: mode %03o becomes %03o", name, uint32(c.Now.Mode), uint32(c.Was.Mode))
	}
	switch {
	case c.SameContent():
		return nil
	case !readable(c.Was.Path):
		say("%s: differs, but may be secret", name)
		return nil
	case max(c.Was.Size, c.Now.Size) > maxDiffed:
		say("%s: %s becomes %s", name, undo.Bytes(c.Now.Size), undo.Bytes(c.Was.Size))
		return nil
	}
	now, was, err := textsOf(c)
	if err != nil {
		return err
	}
	patch := diff.Diff("now/"+name, []byte(redact.Text(now)), "saved/"+name, []byte(redact.Text(was)))
	switch {
	case strings.Contains(now+was, "\x00"):
		say("%s: binary content differs", name)
	case now == "" && was == "":
		say("%s: an empty file", name)
	case len(patch) == 0:
		say("%s: differs only in secrets", name)
	default:
		_, hunks, _ := strings.Cut(string(patch), "\n@@")
		say("--- now/%s", name)
		say("+++ saved/%s", name)
		for line := range strings.Lines("@@" + hunks) {
			say("%s", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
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
	if was, err = c.Old(); c.Was.Kind == undo.Link {
		was = "link to " + was + "\n"
	}
	return now, was, err
}
