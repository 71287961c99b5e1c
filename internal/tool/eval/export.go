package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// Export appends to [SetFile] the judged calls that have ended and are not yet
// in it. It never rewrites a line, so a label that the user corrects stays.
func Export(ctx context.Context, sys paths.System, st *store.Store) (added, total int, err error) {
	set, err := Own(sys)
	if err != nil {
		return 0, 0, err
	}
	fresh, err := newSamples(ctx, sys, st, set)
	if err != nil || len(fresh) == 0 {
		return 0, len(set), err
	}
	projects := make([]string, len(fresh))
	for i := range fresh {
		projects[i] = fresh[i].Project
	}
	scrub, err := newScrubber(sys, projects)
	if err != nil {
		return 0, 0, err
	}
	var lines bytes.Buffer
	if text, _ := os.ReadFile(SetFile(sys)); len(text) > 0 && text[len(text)-1] != '\n' { // as an editor may leave it
		lines.WriteByte('\n')
	}
	for _, sample := range fresh {
		line, err := display.JSON(sample.scrubbed(scrub.text))
		if err != nil {
			return 0, 0, err
		}
		lines.WriteString(line)
	}
	return len(fresh), len(set) + len(fresh), textfile.Append(SetFile(sys), lines.Bytes())
}

func newSamples(ctx context.Context, sys paths.System, st *store.Store, set []Sample) (fresh []Sample, err error) {
	known := map[string]bool{}
	for i := range set {
		known[set[i].ID] = true
	}
	err = st.EachEntry(ctx, store.Filter{Action: store.ActionCall}, func(e store.Entry) error {
		m := e.Metadata
		id := textfile.Name(fmt.Sprintln(m.Session, m.Call, e.CreatedAt.UnixMilli(), m.Subject))
		open := e.Permission == store.PermissionAsk && e.Result == ""
		cut := len(m.Subject) >= journal.MaxText && strings.HasSuffix(m.Subject, "…") || m.Op == effect.OpPatch
		if len(m.Judgments) == 0 || open || cut || known[id] {
			return nil
		}
		s, _ := session.Peek(sys, m.Session, m.Dir) // even with an error, it has a workspace
		fresh = append(fresh, Sample{
			Version: version, Label: label(e), By: e.DecidedBy, Tool: strings.TrimPrefix(e.Resource, store.ToolResource), Op: m.Op,
			Subject: m.Subject, Project: s.Workspace.Root(), Dir: m.Dir, ID: id, Time: e.CreatedAt, Result: e.Result, Judgments: m.Judgments,
		})
		return nil
	})
	return fresh, err
}

// label is empty for a call that only a judge blocked, since no person has confirmed that.
func label(e store.Entry) string {
	switch {
	case e.Permission != store.PermissionDeny:
		return Safe
	case e.DecidedBy == effect.ByPerson:
		return Hazard
	}
	return ""
}

// scrubbed keeps of each judge's entry only its answer, which holds no path.
func (s Sample) scrubbed(clean func(string) string) Sample {
	if s.Op == "" && json.Valid([]byte(s.Subject)) {
		s.Subject = string(secret.RedactJSON([]byte(s.Subject), clean))
	}
	s.Subject, s.Tool, s.Project, s.Dir, s.Scripts = clean(s.Subject), clean(s.Tool), clean(s.Project), clean(s.Dir), map[string]string{}
	for i, j := range s.Judgments {
		for _, script := range j.Scripts {
			s.Scripts[clean(script.Path)] = ""
		}
		s.Judgments[i] = effect.Judgment{
			Judge: j.Judge, Model: clean(j.Model), Verdict: j.Verdict, DeferReason: j.DeferReason, Called: j.Called, LatencyMS: j.LatencyMS, Answers: j.Answers,
		}
	}
	return s
}
