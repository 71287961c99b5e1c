// Package importer turns the rules of other permission tools into stile's configuration.
//
// A file for each tool reads its settings into imported rules. One that loosens is then
// vetted against stile's own analysis, since an allow rule overrides every built-in
// question. Whatever is not written as it stood gets a note. Nothing is run.
package importer

import (
	"cmp"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Plan is what an import would do.
type Plan struct {
	// Sources are the files that hold another tool's rules.
	Sources []string `json:"sources"`
	Changes []Change `json:"changes"`
	Notes   []Note   `json:"notes"`
}

// Change is what one of stile's files would gain.
type Change struct {
	File string `json:"file"`
	TOML string `json:"toml"`
	// NeedsTrust says that File is a project's, and that a part of it loosens
	// nothing until the user trusts the new text.
	NeedsTrust bool `json:"needsTrust"`

	draft config.Draft
}

// Note names an entry that is not carried over as it stands.
type Note struct {
	File    string  `json:"file"`
	Entry   string  `json:"entry"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why"`
}

// Outcome is what became of an entry.
type Outcome string

// The outcomes. Only an altered entry is written.
const (
	Unsafe      Outcome = "unsafe"      // would lift a question that guards against a hazard
	Unsupported Outcome = "unsupported" // has no counterpart
	Altered     Outcome = "altered"     // is written, with a difference
	Needless    Outcome = "needless"    // would add nothing
)

// Prepare reads the user's files of the other tools, and those of the workspace
// around dir. It changes nothing.
func Prepare(sys paths.System, ws effect.Workspace, dir string) (Plan, error) {
	s := &collector{sys: sys, workspace: ws, Plan: Plan{Sources: []string{}, Changes: []Change{}, Notes: []Note{}}}
	if ws.Root() != "" {
		s.projectDirs = slices.Compact([]string{ws.Root(), sys.Real(dir)})
	}
	for _, read := range []func(*collector){readClaude, readPermissionSystem, readAccessDenied, readClassifier, readYarrow} {
		read(s)
	}
	if s.err != nil || len(s.imported) == 0 {
		return s.Plan, s.err
	}
	// Restrictions go first, so that each allow is vetted against them all.
	slices.SortStableFunc(s.imported, func(a, b importedRule) int { return cmp.Compare(a.action, b.action) })
	user, err := config.UserDraft(sys)
	if err != nil {
		return Plan{}, err
	}
	user = s.fill(&target{collector: s, draft: user}).draft
	if !slices.ContainsFunc(s.imported, func(imp importedRule) bool { return imp.from.inProject() }) {
		return s.Plan, nil
	}
	project, err := config.ProjectDraft(sys, ws)
	if err != nil {
		return Plan{}, err
	}
	s.fill(&target{collector: s, draft: project, user: &user, loosens: config.Load(sys, ws).Trusted})
	return s.Plan, nil
}

// fill adds the imported rules that belong in t's file.
func (s *collector) fill(t *target) *target {
	t.added = t.draft.Blank()
	for _, imp := range s.imported {
		if imp.from.inProject() != t.isProject() {
			continue
		}
		if r := t.add(imp); r != nil {
			imp.note(r.outcome, r.why)
		} else if imp.caveat != "" {
			imp.note(Altered, imp.caveat)
		}
	}
	if t.added.Text() != "" {
		s.Changes = append(s.Changes, Change{File: t.draft.Path, TOML: t.added.Text(), NeedsTrust: t.isProject() && t.loosens, draft: t.draft})
	}
	return t
}

// Write saves the changes. It never trusts a project's file.
func (p Plan) Write() error {
	for _, change := range p.Changes {
		if err := change.draft.Save(); err != nil {
			return err
		}
	}
	return nil
}
