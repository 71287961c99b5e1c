package approval

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/redact"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxText is how many bytes a request keeps of any one text.
const maxText = 256 << 10

func (c *Case) request() (store.Request, error) {
	now := time.Now()
	r := store.Request{
		ID: uuid.NewString(), Session: c.Call.Session, Digest: c.Digest,
		CreatedAt: now.UnixMilli(), ExpiresAt: now.Add(c.Expire).UnixMilli(),
	}
	plain, err := json.Marshal(c.question())
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(redact.JSON(plain, scrub), &r.Question)
}

func scrub(text string) string { return redact.Clipped(text, maxText) }

func (c *Case) question() store.Question {
	call, d := c.Call, c.Decision
	q := store.Question{
		Host: call.Host, Call: call.ID, Mode: c.Mode,
		ToolID: c.toolID(), ToolName: strings.TrimPrefix(call.Tool, "mcp__"+call.App+"__"), Args: call.Input,
		InProject: c.Workspace.Root() != "", Project: c.Workspace.Root(),
		Preview:   call.Label(),
		Kind:      cmp.Or(string(call.Op), store.KindTool),
		Operation: store.Operation{Dir: call.Dir, Diff: c.diff()},
		Risk:      d.Risk, Rule: d.Rule, Reason: d.Reason, Effects: d.Verdicts,
		Paths: []store.PathQuestion{},
	}
	if !json.Valid(q.Args) {
		q.Args = json.RawMessage("{}")
	}
	for i := range d.Verdicts {
		if e := &d.Verdicts[i]; !e.Action.Runs() && asksByPath(e) {
			q.Paths = withPath(q.Paths, store.PathQuestion{Path: e.Location(), Rule: e.Rule})
		}
	}
	return q
}

// toolID tells apart the tools of two apps that share a name.
func (c *Case) toolID() string {
	if c.Call.App == "" || strings.HasPrefix(c.Call.Tool, "mcp__"+c.Call.App+"__") {
		return c.Call.Tool
	}
	return c.Call.App + "/" + c.Call.Tool
}

// withPath asks about a path once. Leave to write there is leave to read too.
func withPath(asked []store.PathQuestion, p store.PathQuestion) []store.PathQuestion {
	i := slices.IndexFunc(asked, func(other store.PathQuestion) bool { return other.Path == p.Path })
	if i < 0 {
		return append(asked, p)
	}
	if p.Rule == effect.OutsideWrite {
		asked[i] = p
	}
	return asked
}

// diff shows what a file tool would change.
func (c *Case) diff() string {
	if c.Call.Op == effect.OpPatch {
		return c.patchDiff()
	}
	var text strings.Builder
	for _, change := range c.Call.Changes {
		before := []byte(change.Old)
		if c.Call.Op == effect.OpWrite {
			before = c.content(c.System.Expand(c.Call.Path))
		}
		text.WriteString(hunks(before, change.New))
	}
	return text.String()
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
		} else {
			text.WriteString(hunks(c.content(f.Name), f.Content()))
		}
	}
	return text.String()
}

// content is empty for an absent file. It never opens a secret, nor a link that is only removed.
func (c *Case) content(name string) []byte {
	file := c.System.Abs(c.Call.Dir, name)
	judged := func(e effect.Verdict) bool { return e.Location() == c.System.Real(file) }
	if slices.ContainsFunc(c.Decision.Verdicts, holdsSecret) || c.Call.Op == effect.OpPatch && !slices.ContainsFunc(c.Decision.Verdicts, judged) {
		return nil
	}
	text, _ := textfile.Read(file)
	return text
}

func hunks(before []byte, after string) string {
	text := string(diff.Diff("", before, "", []byte(after)))
	if start := strings.Index(text, "@@"); start >= 0 {
		return strings.ReplaceAll(text[start:], "\\ No newline at end of file\n", "")
	}
	return ""
}

func holdsSecret(e effect.Verdict) bool { return len(e.Secrets) > 0 || e.Rule == effect.SecretProject }
