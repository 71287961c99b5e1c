package approval

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/secret"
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
	err = json.Unmarshal(secret.RedactJSON(plain, scrub), &r.Question)
	for _, g := range c.Decision.Offer { // which must be kept exactly
		r.Grants = append(r.Grants, store.GrantQuestion{Grant: g, Lets: g.Lets()})
	}
	return r, err
}

func scrub(text string) string { return secret.Clipped(text, maxText) }

func (c *Case) question() store.Question {
	call, d := c.Call, c.Decision
	redact := call.Redactor(d.Verdicts).Redact
	q := store.Question{
		Host: call.Host, Call: call.ID, Mode: c.Mode,
		ToolID: c.Call.ToolID(), ToolName: strings.TrimPrefix(call.Tool, "mcp__"+call.App+"__"), Args: call.Input,
		InProject: c.Workspace.Root() != "", Project: c.Workspace.Root(),
		Preview:   redact(call.Label()),
		Kind:      cmp.Or(string(call.Op), store.KindTool),
		Operation: store.Operation{Dir: call.Dir, Diff: c.diff()},
		Risk:      d.Risk, Rule: d.Rule, Reason: redact(d.Question), Effects: make([]effect.Verdict, len(d.Verdicts)),
		Paths: []store.PathQuestion{},
	}
	if !json.Valid(q.Args) {
		q.Args = json.RawMessage("{}")
	}
	q.Args = secret.RedactJSON(q.Args, redact)
	for i := range d.Verdicts {
		q.Effects[i] = d.Verdicts[i].Redacted(redact)
		if e := &d.Verdicts[i]; !e.Action.Runs() && asksByPath(e) {
			q.Paths = withPath(q.Paths, store.PathQuestion{Path: e.Location(), Rule: e.Rule})
		}
	}
	return q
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
