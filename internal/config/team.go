package config

import (
	"cmp"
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

// Team is the part of a configuration that a connected machine has.
type Team struct {
	// Policy is the team's settings alone. Own are the user's, without and with the
	// project's. Neither side can loosen what the other states.
	Policy Settings
	Own    [2]Settings
}

// Holds returns the action that the team sets for a built-in rule, if there is a team and it sets one.
func (t *Team) Holds(id effect.Rule) (action effect.Action, ok bool) {
	if t != nil {
		action, ok = t.Policy.Override[id]
	}
	return action, ok
}

// ReadTeam returns the configuration of a team's policy alone, or each thing that is wrong with it.
func ReadTeam(text string) (Config, error) {
	team := file{reader: reader{sys: paths.System{Home: "/home/user"}, name: teamName, team: true}, found: true}
	team.take([]byte(text))
	var faults []error
	for _, fault := range append(team.warnings, team.broken) {
		if fault != "" {
			faults = append(faults, errors.New(strings.Replace(fault, ": skipped: ", ": ", 1)))
		}
	}
	return withTeam(team, file{}, file{}, false), errors.Join(faults...)
}

func readTeam(sys paths.System) file {
	return file{reader: reader{sys: sys, name: teamName, team: true}, path: TeamPolicyPath(sys)}.read()
}

// withTeam lays the user's and the project's files over the team's, if there is one.
func withTeam(team, user, project file, trusted bool) Config {
	own := combine(user, project, trusted)
	if !team.found {
		return own
	}
	user.layer = team.under(user.layer)
	c := combine(user, project, trusted)
	c.Team = &Team{Policy: team.floor(), Own: [...]Settings{own.Settings, own.All()}}
	// What this version would skip may be a denial.
	if c.Broken = cmp.Or(team.broken, c.Broken); len(team.warnings) > 0 {
		c.Broken = team.warnings[0] + "; upgrade stile"
	}
	team.holdUp(&c.Settings)
	if c.Floor != nil {
		team.holdUp(c.Floor)
	}
	return c
}

// floor returns a team's settings. To want code confined is to want a say in unknown code.
func (l layer) floor() Settings {
	s := l.settings()
	if _, set := s.Override[effect.UnknownCode]; !set && l.sets("sandbox.confine") && s.Sandbox.Confine != ConfineOff {
		s.Override[effect.UnknownCode] = effect.Review
	}
	return s
}

// holdUp puts back the keys of the team that s has loosened. Rules and paths
// are held effect by effect, in the policy.
func (l layer) holdUp(s *Settings) {
	team := l.settings()
	confines := []Confine{ConfineOff, ConfineUnknown, ConfineAll}
	// A jail holds code by the sandbox.
	if (team.Jail || l.sets("sandbox.confine")) && slices.Index(confines, s.Sandbox.Confine) < slices.Index(confines, team.Sandbox.Confine) {
		s.Sandbox.Confine = team.Sandbox.Confine
	}
	if l.sets("sandbox.network") && !team.Sandbox.Network {
		s.Sandbox.Network = false
	}
	if l.sets("judge.mode") {
		s.Judges.Mode = JudgeOff
	}
	if team.Ask.Via != ViaAuto && s.Ask.Via != ViaDeny {
		s.Ask.Via = team.Ask.Via
	}
	s.Jail = s.Jail || team.Jail
}

// keepToTeamKeys takes out what would let a server pick where a machine sends its keys or its text.
func (r *reader) keepToTeamKeys(root *node) {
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
		refuse(ask, "ask.", func(n *node) bool { return n.key == "via" || n.key == "expire" })
	}
	if judge := root.find("judge"); judge != nil {
		refuse(judge, `but for mode = "off", judge.`, func(n *node) bool { return n.key == "mode" && n.text == string(JudgeOff) })
	}
}
