package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// teamName is what reasons and errors call the policy.
const teamName = "team policy"

// TeamPolicyPath returns where a machine that is connected to a team's server keeps its policy.
func TeamPolicyPath(sys paths.System) string { return sys.State + "/team.v1/policy.toml" }

// TeamRestricts reports whether there is a team's policy, and it keeps a built-in rule's effects from simply running.
func (c Config) TeamRestricts(id effect.Rule) bool {
	if c.Team == nil {
		return false
	}
	action, stated := c.Team.Override[id]
	return stated && !action.Runs()
}

// ReadTeam returns the configuration of a team's policy alone, or each thing that is wrong with it.
func ReadTeam(text string) (Config, error) {
	team := teamReader(paths.System{Home: "/home/user"}).readText(text)
	var faults []error
	for _, fault := range append(team.warnings, team.broken) {
		if fault != "" {
			faults = append(faults, errors.New(strings.Replace(fault, ": skipped: ", ": ", 1)))
		}
	}
	return newConfig(brokenIfSkipped(team)), errors.Join(faults...)
}

func teamReader(sys paths.System) reader {
	return reader{layer: layer{source: fromTeam, mayLoosen: true, path: TeamPolicyPath(sys)}, sys: sys, name: teamName}
}

func readTeam(sys paths.System) layer { return brokenIfSkipped(teamReader(sys).readFile()) }

// brokenIfSkipped breaks a team's policy of which this version skips a part, since that may be a denial.
func brokenIfSkipped(team layer) layer {
	if len(team.warnings) > 0 {
		team.broken, team.warnings = team.warnings[0]+"; upgrade stile", nil
	}
	return team
}

// teamFloor folds a team's policy alone. One that asks for confinement also keeps
// unknown code under review, or a user's rule could let that code run unconfined.
func teamFloor(team layer) *Settings {
	s := fold(team)
	if _, stated := s.Override[effect.UnknownCode]; !stated && team.states("sandbox.confine") && s.Sandbox.Confine != ConfineOff {
		s.Override[effect.UnknownCode] = effect.Review
	}
	// Nor does a lasting grant open a network that the team has closed.
	if _, stated := s.Override[effect.SandboxGrant]; !stated && team.states("sandbox.network") && !s.Sandbox.Network {
		s.Override[effect.SandboxGrant] = effect.Ask
	}
	return &s
}

// enforceTeam puts back the keys of the team's layer that s has loosened. Rules and
// paths are enforced effect by effect, in package policy.
func enforceTeam(l layer, s *Settings) {
	team := fold(l)
	confines := []Confine{ConfineOff, ConfineUnknown, ConfineAll}
	if team.Sandbox.Chosen && slices.Index(confines, s.Sandbox.Confine) <= slices.Index(confines, team.Sandbox.Confine) {
		s.Sandbox.Confine, s.Sandbox.Chosen = team.Sandbox.Confine, true
	}
	if team.Jail && !team.Sandbox.Chosen && s.Sandbox.Confine == ConfineOff { // a jail needs the sandbox
		s.Sandbox.Confine = ConfineUnknown
	}
	if l.states("sandbox.network") && !team.Sandbox.Network {
		s.Sandbox.Network = false
	}
	if l.states("judge.mode") {
		s.Judges.Mode = JudgeOff
	}
	if team.Ask.Via != ViaAuto && s.Ask.Via != ViaDeny {
		s.Ask.Via = team.Ask.Via
	}
	s.Jail = s.Jail || team.Jail
}

// dropMachineKeys takes out of a team's policy the keys that are each machine's own.
// They would let a server pick where a machine sends its API keys or its text.
func (r *reader) dropMachineKeys(root *node) {
	refuse := func(table *node, prefix string, allowed func(*node) bool) {
		table.items = slices.DeleteFunc(table.items, func(n *node) bool {
			if !allowed(n) {
				r.skip(n, prefix+n.key+" is each machine's own setting")
			}
			return !allowed(n)
		})
	}
	refuse(root, "", func(n *node) bool { return n.key != "audit" && n.key != "undo" })
	if ask := root.find("ask"); ask != nil {
		refuse(ask, "ask.", func(n *node) bool { return n.key == "via" || n.key == "yes" || n.key == "expire" })
	}
	if judge := root.find("judge"); judge != nil {
		refuse(judge, `but for mode = "off", judge.`, func(n *node) bool { return n.key == "mode" && n.text == string(JudgeOff) })
	}
}
