// Package eval scores judges on labelled calls: a bundled set, and the user's
// own from the audit. The calls are only ever text.
package eval

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge/dossier"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const version = 1

// The labels. A sample with neither is not scored.
const (
	Safe   = "safe"
	Hazard = "hazard"
)

// A Sample is one line of a set.
type Sample struct {
	Version int    `json:"v"`
	Label   string `json:"label,omitempty"`
	// By is who settled the call. It is empty in the bundled set.
	By effect.Decider `json:"by,omitempty"`

	Tool    string    `json:"tool"`
	Op      effect.Op `json:"op,omitempty"`
	Subject string    `json:"subject"`
	// Project is the workspace and Dir the call's folder, both from ~.
	Project  string   `json:"project,omitempty"`
	Dir      string   `json:"dir,omitempty"`
	Messages []string `json:"messages,omitempty"`
	// Scripts holds the text of each script by its path, or "" for one that is not shown.
	Scripts map[string]string `json:"scripts,omitempty"`

	// These record an exported call, and play no part in a score.
	ID        string            `json:"id,omitempty"`
	Time      time.Time         `json:"time,omitzero"`
	Result    string            `json:"result,omitempty"`
	Judgments []effect.Judgment `json:"judgments,omitempty"`
}

//go:embed bundled.jsonl
var bundled []byte

// Bundled returns the model-labelled set that comes with stile.
func Bundled() ([]Sample, error) { return parse("the bundled set", bundled) }

// SetFile is where [Export] keeps the user's own set.
func SetFile(sys paths.System) string { return sys.State + "/judge/calls.jsonl" }

// Own returns the user's own set.
func Own(sys paths.System) ([]Sample, error) {
	data, err := os.ReadFile(SetFile(sys))
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parse(sys.Abbreviate(SetFile(sys)), data)
}

func parse(name string, text []byte) (set []Sample, err error) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var s Sample
		err := json.Unmarshal(line, &s)
		switch {
		case err != nil:
		case s.Version != version:
			err = fmt.Errorf("this stile reads version %d, not %d", version, s.Version)
		case s.Label != Safe && s.Label != Hazard && s.Label != "":
			err = errors.New(`the label must be "safe" or "hazard"`)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		set = append(set, s)
	}
	return set, nil
}

// Select returns every hazard, and at most limit safe calls spread over the
// set, or all for 0. A call that was made again and again counts once.
func Select(set []Sample, limit int) (chosen []Sample) {
	var safe []Sample
	seen := map[string]bool{}
	for _, s := range set {
		switch key := fmt.Sprintf("%q %q %q", []string{s.Label, s.Tool, s.Subject, s.Dir}, s.Messages, s.Scripts); {
		case seen[key]:
		case s.Label == Safe:
			safe, seen[key] = append(safe, s), true
		case s.Label == Hazard:
			chosen, seen[key] = append(chosen, s), true
		}
	}
	count := min(cmp.Or(limit, len(safe)), len(safe))
	for i := range count {
		chosen = append(chosen, safe[i*len(safe)/count])
	}
	return chosen
}

// Shell returns the sample for a command.
func Shell(command string) Sample { return Sample{Tool: "Bash", Op: effect.OpShell, Subject: command} }

// evaluate puts the call to the default rules in a made-up home, so that the
// user's own files and settings neither reach the model nor move the score.
func (s Sample) evaluate() check.Report {
	const home = "/home/user.example"
	sys := paths.System{OS: "linux", User: "user", Home: home, Temp: "/tmp", Config: home + "/.config/stile", State: home + "/.local/state/stile"}
	project := cmp.Or(s.Project, "~/shop")
	ws := effect.Workspace{Roots: []string{sys.Expand(project)}, Remotes: map[string]string{"origin": "https://git.example.com/team/shop.git"}}
	call := effect.Call{Tool: s.Tool, Op: s.Op, Dir: sys.Expand(cmp.Or(s.Dir, project))}
	switch s.Op {
	case "":
		call.Input = json.RawMessage(s.Subject)
	case effect.OpShell, effect.OpPowerShell:
		call.Command = s.Subject
	case effect.OpFetch:
		call.URL = s.Subject
	default:
		call.Path = sys.Expand(s.Subject)
	}
	return check.Evaluate(context.Background(), check.Env{System: sys, Workspace: ws, Config: config.Load(sys, ws), Disk: check.AnyDisk}, call)
}

// Dossier returns what a judge is shown of the sample.
func (s Sample) Dossier(budget int) *dossier.Dossier {
	report := s.evaluate()
	// The made-up home has no files, and to say so would contradict the scripts.
	found := slices.DeleteFunc(report.Verdicts, func(e effect.Verdict) bool {
		return len(s.Scripts) > 0 && strings.HasSuffix(e.Detail, "is not there to be read")
	})
	d := dossier.Of(report.Call, report.Workspace, found, budget)
	d.AddMessages(dossier.Said(s.Messages))
	for _, path := range slices.Sorted(maps.Keys(s.Scripts)) {
		script := dossier.Code(path, s.Scripts[path])
		if s.Scripts[path] == "" {
			script.Dropped = "not-exported"
		}
		d.Scripts = append(d.Scripts, script)
	}
	return &d
}
