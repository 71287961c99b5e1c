package suggest

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
)

// A candidate allows one of a command, a tool or a path.
type candidate struct {
	command, tool, path string
	// project is the workspace whose file the rule belongs in, or empty for the user's.
	project string
}

// candidates returns the rules that at least so many approvals point to.
func candidates(sys paths.System, calls []*pastCall, least int) []candidate {
	var all []candidate
	supporting := map[candidate][]*pastCall{}
	for _, past := range calls {
		for i := range past.Verdicts {
			for _, c := range past.candidatesFor(sys, &past.Verdicts[i]) {
				if supporting[c] == nil {
					all = append(all, c)
				}
				if !slices.Contains(supporting[c], past) {
					supporting[c] = append(supporting[c], past)
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return approvals(supporting[c]) < least || !c.literal() })
}

// candidatesFor returns the rules that might clear an effect. A hazard has none: what
// it would lose, publish or reveal differs each time, so it stays a question.
func (past *pastCall) candidatesFor(sys paths.System, e *effect.Verdict) []candidate {
	if !e.Action.Asks() || e.Loss != nil {
		return nil
	}
	switch e.Rule {
	case effect.UnknownTool:
		return []candidate{{tool: past.Call.Tool}}
	case effect.OutsideRead, effect.OutsideWrite:
		return past.pathCandidates(sys, e)
	case effect.UnknownCode, effect.UnknownClient, effect.RemoteChange, effect.ServiceChange, effect.NetSend, effect.GitPushOther:
		return past.commandCandidates(e)
	}
	return nil
}

// deepInHome leaves out the dot files, from which other programs take orders.
func deepInHome(sys paths.System, p string) bool {
	rel, _ := sys.Rel(p, sys.Real(sys.Home))
	return strings.Contains(rel, "/") && !strings.Contains("/"+rel, "/.")
}

// pathCandidates opens the path or its folder.
func (past *pastCall) pathCandidates(sys paths.System, e *effect.Verdict) (found []candidate) {
	for _, p := range []string{e.Location(), sys.Dir(e.Location())} {
		if deepInHome(sys, p) && !e.Estimate && !sys.Within(past.Workspace.Root(), p) {
			found = append(found, candidate{path: p})
		}
	}
	return found
}

// commandCandidates names the command in full, or by a subcommand with any arguments.
func (past *pastCall) commandCandidates(e *effect.Verdict) []candidate {
	at := slices.IndexFunc(e.Commands, func(c effect.Command) bool { return !c.Wraps })
	if at < 0 || strings.Contains(e.Commands[at].Text, "*") {
		return nil
	}
	words, project := strings.Fields(e.Commands[at].Text), ""
	// In another project, the same words would run other code.
	if e.Rule == effect.UnknownCode || len(e.Via) > 0 {
		project = past.Workspace.Root()
		if project == "" {
			return nil
		}
	}
	found := []candidate{{command: strings.Join(words, " "), project: project}}
	// One more word can make a push a forced one, and send another file elsewhere.
	if e.Rule != effect.UnknownCode && e.Rule != effect.RemoteChange {
		return found
	}
	for n := 2; n <= len(words) && !strings.HasPrefix(words[n-1], "-"); n++ {
		runsAnything := slices.Contains([]string{"run", "exec", "eval", "shell"}, words[n-1])
		if stem := strings.Join(words[:n], " "); !runsAnything && past.fallsUnder(stem, e.Rule) {
			found = append(found, candidate{command: stem + " *", project: project})
		}
	}
	return found
}

// fallsUnder reports whether the start of a command raises the question by
// itself. If it does not, as in `git push`, it also starts commands of other kinds.
func (past *pastCall) fallsUnder(stem string, rule effect.Rule) bool {
	call := past.Call
	call.Command = stem
	env := past.Env
	env.Disk = check.AnyDisk
	return check.Evaluate(context.Background(), env, call).Finds(rule)
}

// literal reports whether the rule reads as what it matches, with nothing unknown, redacted or unseen.
func (c candidate) literal() bool {
	text := strings.TrimSuffix(c.command, " *") + c.tool + c.path
	return display.Line(text) == text && !strings.ContainsAny(text, "*…") && !strings.Contains(text, secret.Redacted)
}

// narrowness orders candidates that clear the same calls.
func (c candidate) narrowness() int {
	if c.command != "" && !strings.HasSuffix(c.command, " *") {
		return math.MaxInt
	}
	return len(c.command + c.path)
}

func (c candidate) addTo(cfg config.Config) config.Config {
	if c.path != "" {
		return cfg.With(nil, []config.PathRule{{Kind: config.PathAllow, Path: c.path, Own: true}})
	}
	return cfg.With([]config.Rule{{Command: c.command, Tool: c.tool, Action: effect.Allow}}, nil)
}

func (c candidate) file(sys paths.System) string {
	if c.project != "" {
		return c.project + "/.stile.toml"
	}
	return sys.Config + "/config.toml"
}

// toml can quote as Go does, since a literal rule has no character on which the two differ.
func (c candidate) toml(sys paths.System) string {
	if c.path != "" {
		return "[paths]\nallow = [" + strconv.Quote(sys.Abbreviate(c.path)) + "]\n"
	}
	key, pattern := config.Rule{Command: c.command, Tool: c.tool}.Matcher()
	return "[[rule]]\n" + key + " = " + strconv.Quote(pattern) + "\naction = \"allow\"\n"
}
