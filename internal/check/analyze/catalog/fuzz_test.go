package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// FuzzArguments changes each word of a command, which is only ever explained.
// What is not known must never make its plan more harmless.
func FuzzArguments(f *testing.F) {
	for _, example := range Examples() {
		f.Add(strings.NewReplacer(`"`, "", "'", "").Replace(example.Command))
	}
	c := New(paths.System{Home: "/home/dev", Temp: "/tmp"})
	c.SkipUserFiles()
	f.Fuzz(func(t *testing.T, line string) {
		cmd := commandOf(line)
		plan := c.Explain(cmd)
		for _, finding := range plan.Findings {
			if !finding.Rule.BuiltIn() || strings.Contains(finding.Detail, "entry is faulty (") && !strings.Contains(line, "faulty") {
				t.Fatalf("%q gives %+v", line, finding)
			}
		}
		for at := range len(cmd.Args) + 1 {
			if flagged, ok := c.withUnknownFlag(cmd, at); ok {
				other := c.Explain(flagged)
				if strictest(other) > strictest(plan) || strictest(other).Runs() && len(used(other)) < len(used(plan)) {
					t.Errorf("%q gives %s\nwith an unknown flag at %d: %s", line, summary(plan), at, summary(other))
				}
			}
			// An inherited variable is taken to hold a value, and not the @ or file:// of a file to send.
			if at < len(cmd.Args) && cmd.Args[at].Known() && !effect.WildcardAny(cmd.Args[at].Text, "*@*", "*file://*", "*fileb://*") && !strictest(plan).Runs() {
				hidden := cmd
				hidden.Args = slices.Replace(slices.Clone(cmd.Args), at, at+1, effect.Opaque(effect.FromEnv))
				other := c.Explain(hidden)
				if strictest(other).Runs() && !slices.Contains(used(other), hidden.Args[at]) && !isUnknown(plan) {
					t.Errorf("%q gives %s\nwith an unknown word at %d: %s", line, summary(plan), at, summary(other))
				}
			}
		}
	})
}

func commandOf(line string) (cmd Command) {
	cmd.Dir = "/home/dev/project"
	for _, word := range words(line) {
		switch v, assigns := assignment(word); {
		case cmd.Name != "":
			cmd.Args = append(cmd.Args, word)
		case assigns:
			cmd.Env = append(cmd.Env, v)
		default:
			cmd.Name = word.Text
		}
	}
	return cmd
}

// withUnknownFlag reports false where the flag would be a value or an operand, and so shift the rest.
func (c *Catalog) withUnknownFlag(cmd Command, at int) (Command, bool) {
	flag := effect.Literal("--never-heard-of")
	cmd.Args = slices.Insert(slices.Clone(cmd.Args), at, flag)
	program, ok := c.find(cmd.Name)
	m := &match{Command: cmd, system: c.system}
	return cmd, ok && m.read(program) == nil && slices.Contains(m.undeclaredFlags, flag) && (at > 0 || !m.is(traitDashless))
}

func strictest(p *Plan) effect.Action {
	action := effect.Allow
	for _, finding := range p.Findings {
		action = min(action, finding.Rule.Info().Action)
	}
	return action
}

// isUnknown reports whether a plan is stopped only by what is not understood in it.
func isUnknown(p *Plan) bool {
	return !slices.ContainsFunc(p.Findings, func(e effect.Effect) bool { return e.Rule != p.Unknown() && !e.Rule.Info().Action.Runs() })
}

// used returns the words that a plan leaves for analysis to judge.
func used(p *Plan) []effect.Value {
	values := slices.Clone(p.Dirs)
	for _, f := range p.Files {
		values = append(values, f.Name)
	}
	for _, run := range p.Runs {
		values = append(values, run.Words...)
	}
	for _, text := range p.Texts {
		values = append(values, text.Value)
	}
	if p.Transfer != nil {
		values = append(append(values, p.Transfer.Target), p.Transfer.Sources...)
	}
	if p.Tasks != nil {
		values = slices.Concat(values, p.Tasks.Names, p.Tasks.Args)
	}
	return values
}
