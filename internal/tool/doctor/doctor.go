// Package doctor checks that stile is really in force, and that the user's rules
// match what they were written for.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/team"
	"github.com/stile/stile/internal/tool/mcp"
)

// Status grades a finding.
type Status string

// The grades.
const (
	OK   Status = "ok"
	Warn Status = "warn" // stile works, but perhaps not as the user thinks
	Fail Status = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

type report []Finding

func (r *report) add(status Status, subject, detail string) {
	*r = append(*r, Finding{status, subject, detail})
}

// check adds a failure for each line of err, or else that all is well.
func (r *report) check(subject string, err error, well string) {
	if err == nil {
		r.add(OK, subject, well)
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		r.add(Fail, subject, line)
	}
}

// Examine checks what an agent started in dir would meet.
func Examine(ctx context.Context, sys paths.System, dir string) []Finding {
	var r report
	r.machine(sys)
	r.hosts(ctx, sys, dir)
	s, err := session.Peek(sys, "", dir)
	if err != nil || s.Workspace.Root() == "" {
		r.add(Warn, "workspace", "none: this is home or above, where every write asks")
	} else {
		r.add(OK, "workspace", strings.Join(s.Workspace.Roots, ", "))
	}
	if mode, err := s.Mode(); mode == effect.Bypass {
		r.add(Warn, "mode", "bypass: only denials hold; `stile mode normal` ends it")
	} else {
		r.check("mode", err, string(mode))
	}
	cfg := config.Load(sys, s.Workspace)
	r.config(sys, s.Workspace, cfg)
	r.team(ctx, sys, cfg)
	r.sandbox(ctx, sys, s.Workspace, cfg)
	r = append(r, Judges(sys, cfg)...)
	r.programs(sys)
	servers, unread := mcp.Configured(sys, s.Workspace.Root())
	r = append(r, Servers(sys, servers, nil, unread)...)
	r.records(ctx, sys, cfg)
	return r
}

func (r *report) hosts(ctx context.Context, sys paths.System, dir string) {
	present := hosts.Present(sys)
	if len(present) == 0 {
		r.add(Fail, "agents", "none found, so nothing is guarded")
	}
	guardsAny := slices.ContainsFunc(present, func(h *host.Host) bool { return installed(sys, h) })
	for _, h := range present {
		_, absent := exec.LookPath(h.Name)
		inUse := absent == nil && h.Configured(sys)
		if guardsAny && !inUse && !installed(sys, h) {
			r.add(Warn, h.Name, "seems unused, and has no hook: if you use it, run `stile install "+h.Name+"`")
		} else {
			r.check(h.Name, h.Verify(ctx, sys, dir), "the hook is installed, enabled and answering")
		}
	}
}

// installed also counts settings that cannot be read.
func installed(sys paths.System, h *host.Host) bool {
	removal, err := h.Uninstall(sys)
	return err != nil || removal.Changes()
}

func (r *report) config(sys paths.System, ws effect.Workspace, cfg config.Config) {
	files := config.Files(sys, ws)
	switch {
	case cfg.Broken != "":
		r.add(Fail, "config", cfg.Broken+"; every call asks until this is mended")
	case len(files) == 0:
		r.add(OK, "config", "the defaults: there is no "+sys.Config+"/config.toml")
	default:
		for _, file := range files {
			r.add(OK, "config", file)
		}
	}
	for _, warning := range cfg.Warnings {
		r.add(Warn, "config", warning)
	}
	for _, withheld := range cfg.Withheld() {
		r.add(Warn, "trust", ".stile.toml needs `stile trust` to "+withheld)
	}
}

func (r *report) team(ctx context.Context, sys paths.System, cfg config.Config) {
	client, err := team.Open(sys)
	if cfg.Team == nil && errors.Is(err, team.ErrNotConnected) {
		return
	}
	if err != nil {
		r.add(Fail, "team", err.Error())
		return
	}
	unheard := client.Identify(ctx)
	backlog, err := client.Backlog()
	if cfg.Team == nil {
		err = errors.New("the team's policy is missing: run `stile sync`")
	}
	r.check("team", errors.Join(unheard, err), fmt.Sprintf("%s as %s, with %d bytes of the audit to send", client.URL, client.Name, backlog))
}

func (r *report) sandbox(ctx context.Context, sys paths.System, ws effect.Workspace, cfg config.Config) {
	if cfg.Sandbox.Confine == config.ConfineOff {
		r.add(OK, "sandbox", "off: unknown code goes to the judge or to you")
		return
	}
	means, err := sandbox.SelfTest(ctx, sys)
	var layout *sandbox.Layout
	if err == nil {
		layout, err = sandbox.Ready(ctx, sandbox.Spec{System: sys, Workspace: ws, Config: cfg})
	}
	const meanwhile = "; until then, unknown code goes to the judge or to you"
	switch {
	case err == nil && layout.Weak:
		r.add(Warn, "sandbox", means+meanwhile+", and the project's tools keep the network and all of the project, with its secrets and .git")
	case err == nil:
		r.add(OK, "sandbox", means)
	case cfg.Sandbox.Confine != config.ConfineAll:
		r.add(Warn, "sandbox", err.Error()+meanwhile)
	case cfg.Sandbox.Chosen:
		r.add(Fail, "sandbox", err.Error()+meanwhile+", and builds and tests ask")
	default:
		r.add(Warn, "sandbox", err.Error()+meanwhile+", and builds and tests ask")
	}
}

// Judges checks that each judge in force has a model. It asks none of them.
func Judges(sys paths.System, cfg config.Config) []Finding {
	var r report
	for _, j := range judge.InLine(sys, cfg.JudgesInForce()) {
		switch lending := host.LendingTo(hosts.All(), sys, j.Judge); {
		case j.Unresolved() != "":
			r.add(Warn, "judge", j.Unresolved()+", so the judge fails and allows nothing")
		case lending == nil:
			r.add(OK, "judge", fmt.Sprintf("%s: at %s; `stile judge test` tries it", j.Name, j.BaseURL))
		case lending.Complete():
			r.add(OK, "judge", fmt.Sprintf("%s: its model is %s", j.Name, lending))
		default:
			r.add(Warn, "judge", fmt.Sprintf("%s: its model is %s", j.Name, lending))
		}
	}
	return r
}
