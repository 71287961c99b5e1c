package actions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/status"
)

// Status words a report.
func Status(sys paths.System, r status.Report) Output {
	var rows [][]string
	add := func(subject string, lines ...string) {
		for _, line := range lines {
			rows, subject = append(rows, []string{subject, line}), ""
		}
	}
	add("agents", describeAgents(r.Agents)...)
	add("workspace", cmp.Or(abbreviated(sys, r.Workspace), "none, so every write asks"))
	add("mode", string(r.Mode)+map[effect.Mode]string{effect.Bypass: ": only denials hold", effect.Voice: ": everything but reads asks"}[r.Mode])
	add("policy", describePolicy(sys, r.Policy)...)
	add("sandbox", describeSandbox(r.Sandbox))
	add("judge", cmp.Or(strings.Join(r.Judges, ", then "), "off"))
	add("questions", describeQuestions(r))
	add("audit", describeRetention(r.RetentionHours))
	add("session", describeSession(r.Session)...)
	return Output{Lines: Table(rows, nil)}
}

func abbreviated(sys paths.System, files []string) string {
	var short []string
	for _, file := range files {
		short = append(short, sys.Abbreviate(file))
	}
	return strings.Join(short, ", ")
}

func describeAgents(agents []status.Agent) (lines []string) {
	for _, agent := range agents {
		if fault, _, _ := strings.Cut(agent.Fault, "\n"); fault != "" {
			lines = append(lines, agent.Name+" is NOT guarded: "+fault)
		} else {
			lines = append(lines, agent.Name+" has the hook enabled")
		}
	}
	if lines == nil {
		return []string{"none found, so nothing is guarded"}
	}
	return lines
}

func describePolicy(sys paths.System, p status.Policy) []string {
	lines := []string{"the built-in rules"}
	if p.Broken != "" {
		lines[0] = "every call asks until this is mended: " + p.Broken
	} else if p.Rules+p.Paths > 0 {
		lines[0] += fmt.Sprintf(", with %s and %s from %s", Counted(p.Rules, "rule"), Counted(p.Paths, "path"), abbreviated(sys, p.Files))
	}
	for _, rule := range slices.Sorted(maps.Keys(p.Overrides)) {
		lines = append(lines, fmt.Sprintf("%s is %s, not %s", rule, p.Overrides[rule], rule.Info().Action))
	}
	if p.Untrusted {
		lines = append(lines, ".stile.toml is not trusted, so it only tightens")
	}
	if p.Memories > 0 {
		lines = append(lines, Counted(p.Memories, "remembered answer"))
	}
	return append(lines, p.Warnings...)
}

func describeQuestions(r status.Report) string {
	switch {
	case r.AskVia == config.ViaDeny:
		return fmt.Sprintf("are refused; %d waiting", r.Waiting)
	case r.Team != "":
		return "go to the team's inbox at " + r.Team
	case r.AskVia == config.ViaQueue:
		return fmt.Sprintf("go to the queue; %d waiting", r.Waiting)
	}
	return fmt.Sprintf("go to the agent's dialog, or else the queue; %d waiting", r.Waiting)
}

func describeSandbox(s status.Sandbox) string {
	switch {
	case s.Confine == config.ConfineOff:
		return "off"
	case s.Fault != "":
		return "does NOT work, so nothing is confined: " + s.Fault
	case s.Weak:
		return "Landlock alone: it holds the project's tools in part, and unknown code goes to the judge or to you"
	}
	confined, network := "unknown code runs", "the network by grant"
	if s.Confine == config.ConfineAll {
		confined = "unknown code and the project's tools run"
	}
	if s.Network {
		network = "the network"
	}
	return "works: " + confined + " confined, with " + network
}

func describeRetention(hours float64) string {
	switch days := int(hours / 24); {
	case hours == 0:
		return "kept whole until the configuration is mended"
	case float64(days*24) == hours:
		return "kept for " + Counted(days, "day")
	}
	return fmt.Sprintf("kept for %gh", hours)
}

func describeSession(s *status.Session) []string {
	if s == nil {
		return []string{"none here lately"}
	}
	lines := []string{s.ID, fmt.Sprintf("%s: %d allowed, %d asked in the agent's dialog, %d denied; %d failed",
		Counted(s.Calls, "call"), s.Allowed, s.Asked, s.Denied, s.Failed)}
	for _, key := range slices.Sorted(maps.Keys(s.Choices)) {
		lines = append(lines, fmt.Sprintf("for this session, %s is %s", key, cmp.Or(s.Choices[key], "the chat model")))
	}
	var deciders []string
	for _, by := range []effect.Decider{effect.ByRule, effect.ByMemory, effect.BySandbox, effect.ByJudge, effect.ByPerson} {
		if s.DecidedBy[by] > 0 {
			deciders = append(deciders, fmt.Sprint(by, " ", s.DecidedBy[by]))
		}
	}
	if deciders != nil {
		lines = append(lines, "decided by "+strings.Join(deciders, ", "))
	}
	return lines
}

// SessionStatus is the [Status] of one session, with what holds for outside paths, the path rules and the answers given for it.
func SessionStatus(ctx context.Context, sys paths.System, hosts []*host.Host, s *session.Session, id, dir string) (Output, error) {
	st, err := sqlite.Open(ctx, sys)
	if err != nil {
		return Output{}, err
	}
	defer st.Close() //nolint:errcheck // the fold has committed, and the rest only reads
	foldErr := audit.Fold(ctx, sys, st)
	report, err := status.Of(ctx, sys, hosts, st, dir, id)
	if err != nil {
		return Output{}, sqlite.Explain(sys, err)
	}
	out, cfg := Status(sys, report), s.Config()
	if foldErr != nil {
		out.warn("the audit is not up to date: " + sqlite.Explain(sys, foldErr).Error())
	}
	out.say("outside    read: %s, write: %s", cfg.InForce(effect.OutsideRead), cfg.InForce(effect.OutsideWrite))
	for _, rule := range cfg.All().Paths {
		kind := [...]string{config.PathDeny: "deny", config.PathSecret: "secret", config.PathProtected: "protected", config.PathAllow: "allow"}[rule.Kind]
		out.say("           %s %s", kind, display.Line(sys.Abbreviate(rule.Path)))
	}
	memories, err := st.Memories(ctx)
	for _, m := range memories {
		if m.Scope == store.InSession && m.Owner == id {
			out.say("           always %s %s", m.Action, display.Line(DescribeMemory(sys, m)))
		}
	}
	return out, err
}

// DescribeMemory says what a remembered answer is about, and its reason.
func DescribeMemory(sys paths.System, m store.Memory) string {
	text := sys.Abbreviate(m.Key)
	switch m.Subject {
	case store.OfCall:
		text = display.Clip(m.Preview, 100)
	case store.OfPath:
		text += "  (" + m.Access() + ")"
	}
	if m.Reason != "" {
		text += "  (" + m.Reason + ")"
	}
	return text
}
