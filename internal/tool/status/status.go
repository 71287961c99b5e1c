// Package status sums up what is enforced in a folder, and what a session has done.
package status

import (
	"cmp"
	"context"
	"slices"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
)

// recentCalls is how far back the latest session of a workspace is looked for.
const recentCalls = 2000

// Report is what holds for an agent's next call.
type Report struct {
	Agents    []Agent     `json:"agents"`
	Workspace []string    `json:"workspace"`
	Mode      effect.Mode `json:"mode"`
	Policy    Policy      `json:"policy"`
	Sandbox   Sandbox     `json:"sandbox"`
	// Judges names the models that are consulted, in order.
	Judges  []string   `json:"judges"`
	AskVia  config.Via `json:"askVia"`
	Waiting int        `json:"waiting"`
	// Team is the address of the server that the machine is connected to.
	Team string `json:"team,omitempty"`
	// RetentionHours is 0 while a mistake in the configuration keeps everything.
	RetentionHours float64  `json:"retentionHours"`
	Session        *Session `json:"session,omitempty"`
}

// Agent is a host that is on this machine.
type Agent struct {
	Name string `json:"name"`
	// Fault says why it is not guarded.
	Fault string `json:"fault,omitempty"`
}

// Policy is how the configuration differs from the defaults.
type Policy struct {
	Files     []string                      `json:"files"`
	Rules     int                           `json:"rules"`
	Paths     int                           `json:"paths"`
	Overrides map[effect.Rule]effect.Action `json:"overrides"`
	Memories  int                           `json:"memories"`
	// Untrusted says that the project's file can only tighten.
	Untrusted bool     `json:"untrusted"`
	Broken    string   `json:"broken,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Sandbox is what runs confined.
type Sandbox struct {
	Confine config.Confine `json:"confine"`
	Network bool           `json:"network"`
	// Weak says that Landlock alone confines, and only the project's tools.
	Weak bool `json:"weak,omitempty"`
	// Fault says why nothing can be confined, though something should be.
	Fault string `json:"fault,omitempty"`
}

// Session is one conversation's settings and counts.
type Session struct {
	ID string `json:"id"`
	// Choices are the settings that hold for it alone.
	Choices config.Choices `json:"choices,omitempty"`
	store.Counts
}

// Of reports on the session with the id or, for no id, on one that would begin in dir.
// It runs the sandbox's self-test if that has not passed yet.
func Of(ctx context.Context, sys paths.System, hosts []*host.Host, st *store.Store, dir, id string) (r Report, err error) {
	s, err := session.Peek(sys, id, dir)
	if err != nil {
		return r, err
	}
	cfg := s.Config()
	r = Report{
		Agents: agents(hosts, sys, dir), Workspace: append([]string{}, s.Workspace.Roots...), Policy: policyOf(sys, s.Workspace, cfg),
		Sandbox: sandboxOf(ctx, sys, s.Workspace, cfg), Judges: []string{}, AskVia: cfg.Ask.Via, RetentionHours: audit.Retention(sys).Hours(),
	}
	for _, j := range cfg.JudgesInForce().InLine() {
		model := judge.ModelLabel(j)
		if lending := host.LendingTo(hosts, sys, j); lending != nil {
			model = cmp.Or(model, "no model named") + ", " + lending.String()
		}
		r.Judges = append(r.Judges, j.Name+" ("+model+")")
	}
	if client, err := team.Open(sys); err == nil {
		r.Team = client.URL
	}
	r.Mode, err = s.Mode()
	if err != nil {
		return r, err
	}
	waiting, err := st.PendingIDs(ctx)
	if err != nil {
		return r, err
	}
	memories, err := st.Memories(ctx)
	if err != nil {
		return r, err
	}
	r.Waiting, r.Policy.Memories = len(waiting), len(memories)
	if id != "" {
		counts, err := st.SessionCounts(ctx, id)
		r.Session = &Session{id, s.Choices(), counts}
		return r, err
	}
	return r, nil
}

// LatestSession returns the id of the session that last made a call in dir's workspace, or "".
func LatestSession(ctx context.Context, sys paths.System, st *store.Store, dir string) (string, error) {
	places := append([]string{sys.Real(dir)}, session.Discover(sys, dir).Roots...)
	calls, _, err := st.Entries(ctx, store.Filter{Action: store.ActionCall, Limit: recentCalls})
	for i := range calls {
		m := &calls[i].Metadata
		if m.Session != "" && slices.ContainsFunc(places, func(place string) bool { return sys.Within(sys.Real(m.Dir), place) }) {
			return m.Session, nil
		}
	}
	return "", err
}

func agents(hosts []*host.Host, sys paths.System, dir string) []Agent {
	found := []Agent{}
	for _, h := range hosts {
		if h.Present(sys) {
			found = append(found, Agent{h.Title, errorText(h.Enabled(sys, dir))})
		}
	}
	return found
}

func policyOf(sys paths.System, ws effect.Workspace, cfg config.Config) Policy {
	all := cfg.All()
	p := Policy{
		Files: append([]string{}, config.Files(sys, ws)...), Rules: len(all.Rules), Paths: len(all.Paths),
		Overrides: map[effect.Rule]effect.Action{}, Untrusted: cfg.Untrusted(), Broken: cfg.Broken, Warnings: slices.Concat(cfg.Warnings, cfg.Ignored),
	}
	for _, rule := range effect.Rules() {
		if action := cfg.InForce(rule.ID); action != rule.Action {
			p.Overrides[rule.ID] = action
		}
	}
	return p
}

func sandboxOf(ctx context.Context, sys paths.System, ws effect.Workspace, cfg config.Config) Sandbox {
	s := Sandbox{Confine: cfg.Sandbox.Confine, Network: cfg.Sandbox.Network}
	if s.Confine != config.ConfineOff {
		layout, err := sandbox.Ready(ctx, sandbox.Spec{System: sys, Workspace: ws, Config: cfg})
		s.Weak, s.Fault = err == nil && layout.Weak, errorText(err)
	}
	return s
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
