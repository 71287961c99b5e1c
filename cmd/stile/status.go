package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/status"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is enforced here, and a session's counts",
		Long: `Shows what holds for an agent in this folder: whether it is guarded, the mode, your
rules, the sandbox and the judge. It also counts the calls of the latest session here.`,
		Example: "  stile status\n  stile status --session 5f1c9a3e-0d7b-4c55-9d2e-7a1b8c6e4f20 --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	id := cmd.Flags().String("session", "", "the session with this `ID`, as \"stile log --json\" shows it")
	return inPlace(cmd, func(p place, _ []string) error {
		return openRecords(cmd.Context(), p.sys, func(ctx context.Context, r records) (err error) {
			if cmd.Flags().Changed("session") {
				_, err = session.Find(p.sys, *id)
			} else {
				*id, err = status.LatestSession(ctx, p.sys, r.Store, p.dir)
			}
			if err != nil {
				return err
			}
			report, err := status.Of(ctx, p.sys, r.Store, p.dir, *id)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(report)
			}
			printStatus(p.sys, report)
			return nil
		})
	})
}

func printStatus(sys paths.System, r status.Report) {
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
	printTable(rows, -1)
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
		lines[0] += fmt.Sprintf(", with %s and %s from %s", counted(p.Rules, "rule"), counted(p.Paths, "path"), abbreviated(sys, p.Files))
	}
	for _, rule := range slices.Sorted(maps.Keys(p.Overrides)) {
		lines = append(lines, fmt.Sprintf("%s is %s, not %s", rule, p.Overrides[rule], rule.Info().Action))
	}
	if p.Untrusted {
		lines = append(lines, ".stile.toml is not trusted, so it only tightens")
	}
	if p.Memories > 0 {
		lines = append(lines, counted(p.Memories, "remembered answer"))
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
	}
	confined, network := "unknown code runs", "no network"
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
		return "kept for " + counted(days, "day")
	}
	return fmt.Sprintf("kept for %gh", hours)
}

func describeSession(s *status.Session) []string {
	if s == nil {
		return []string{"none here lately"}
	}
	lines := []string{s.ID, fmt.Sprintf("%s: %d allowed, %d asked in the agent's dialog, %d denied; %d failed",
		counted(s.Calls, "call"), s.Allowed, s.Asked, s.Denied, s.Failed)}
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
