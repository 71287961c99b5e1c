// Package broker lets a confined call use git and other clients, each with only its own rights.
//
// A stand-in on the sandbox's PATH hands a client's arguments to the broker outside, which judges
// them as a call of their own and runs the client if it may. What the broker does not serve runs
// inside. Whatever the outside git starts from the project goes back in, as a child of the stand-in.
package broker

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
)

// Folder holds the stand-ins. The sandbox must be able to read it, and not to change it.
func Folder(sys paths.System) string { return sys.Real(sys.State) + "/sandbox/stand-ins" }

// servedRules leave out deploys, migrations and the like, which run unconfined after their question.
var servedRules = []effect.Rule{
	effect.RunKnown, effect.ScriptRead, effect.GitLocal, effect.GitDiscard, effect.GitSkipHooks, effect.GitInternals, effect.GitPrune,
	effect.GitPushBranch, effect.GitPushOther, effect.GitPushForce, effect.LossFiles, effect.LossBulk, effect.ProtectedShell,
	effect.NetFetch, effect.NetSend, effect.RemoteRead, effect.RemoteChange, effect.ServiceChange, effect.UnknownClient,
}

// BisectRun starts the one git command that runs a command and still works in the sandbox.
const BisectRun = "git bisect run "

// remoteVerbs are git's subcommands that may reach a remote.
var remoteVerbs = []string{"fetch", "pull", "push", "ls-remote", "remote", "submodule", "subtree", "lfs"}

// Fit adds the clients among a call's verdicts to those that are served. It returns the verdicts
// that are left for the sandbox to fit, and false if a client could work neither inside nor outside.
func Fit(sys paths.System, workspace effect.Workspace, verdicts []effect.Verdict) (clients []effect.Client, rest []effect.Verdict, ok bool) {
	var founded string // the folder in which the call first of all makes a repository
	first := slices.IndexFunc(verdicts, func(v effect.Verdict) bool { return !sys.IsStream(v.Path) })
	if _, exists := git.Find(workspace.Root()); !exists && first >= 0 && IsPlainInit(verdicts[first].Client) && verdicts[first].Path == workspace.Root() {
		founded = workspace.Root()
	}
	for i := range verdicts {
		v := &verdicts[i]
		if v.Client == nil || !needsOutside(sys, workspace, verdicts, v.Client, founded) {
			if v.Client == nil || v.Effect.Rule != effect.GitLocal && v.Git == nil || !worksInside(sys, workspace, v) {
				rest = append(rest, *v)
			}
			continue
		}
		// Git's words that are not yet known are judged when they are.
		unread := v.Effect.Rule == effect.UnknownCode && v.Client.Words[0] == "git" && strings.Contains(strings.Join(v.Client.Words, ""), effect.Hole)
		if !servable(sys, v) && !unread {
			return nil, nil, false
		}
		at := slices.IndexFunc(clients, func(c effect.Client) bool {
			return slices.Equal(c.Words, v.Client.Words) && slices.Equal(c.Env, v.Client.Env)
		})
		if at < 0 {
			at, clients = len(clients), append(clients, *v.Client)
		}
		if approved := &clients[at].Approved; !v.Action.Runs() && v.Settlers&effect.Sandbox == 0 && !slices.Contains(*approved, v.Rule) {
			*approved = append(*approved, v.Rule)
		}
		if v.IsFileEffect() && v.Effect.Rule == "" || v.RunsProjectCode() || v.Settlers&effect.Sandbox != 0 {
			rest = append(rest, *v)
		}
	}
	return clients, rest, true
}

// needsOutside is false for a git command that only reads, or is not about one of the workspace's own repositories.
func needsOutside(sys paths.System, workspace effect.Workspace, verdicts []effect.Verdict, client *effect.Client, founded string) bool {
	if client.Words[0] != "git" {
		return true
	}
	verb := parseGit("/", client.Words).verb
	return (verb != "init" || founded != "" && IsPlainInit(client)) && verb != "clone" && slices.ContainsFunc(verdicts, func(v effect.Verdict) bool {
		if v.Client != client || !changesOrReaches(&v) {
			return false
		}
		repo, _ := git.Find(sys.Real(v.Path))
		_, own := repo.KeptIn(git.Folders(workspace.Roots))
		return v.Path == "" || v.Path == founded || own || isOrdinary(repo) && workspace.Contains(sys, repo.Top)
	})
}

// IsPlainInit reports whether a client only makes a repository where it stands. The sandbox makes that
// before it starts, since it could not guard a .git that came later.
func IsPlainInit(client *effect.Client) bool {
	return client != nil && len(client.Env) == 0 &&
		regexp.MustCompile(`^git init( -q| --quiet| \.| (-b |--initial-branch[ =])[\w/]+)*$`).MatchString(strings.Join(client.Words, " "))
}

// isOrdinary reports whether a nested repository keeps its settings to itself, and they make git start nothing.
func isOrdinary(repo git.Repo) bool {
	return repo.Dir == repo.Top+"/.git" && repo.Common == repo.Dir && repo.IsPlain()
}

// changesOrReaches reports whether a git command's verdict is on more than git can do inside.
func changesOrReaches(v *effect.Verdict) bool {
	rule := v.Effect.Rule
	return v.Git != nil || rule != "" && rule != effect.RunKnown && slices.Contains(servedRules, rule) && rule != effect.ScriptRead
}

// worksInside reports whether a change is to a repository that the sandbox leaves writable: one in temp, or one that the call makes.
func worksInside(sys paths.System, workspace effect.Workspace, v *effect.Verdict) bool {
	_, exists := git.Find(sys.Real(v.Path))
	isNested := workspace.Contains(sys, v.Location()) && !slices.Contains(workspace.Roots, v.Location())
	verb := parseGit("/", v.Client.Words).verb
	return !slices.Contains(remoteVerbs, verb) && (sys.InTemp(v.Path) && !workspace.Contains(sys, v.Location()) || exists && verb == "init" || !exists && isNested)
}

// servable reports whether a client may have the effect when it is run outside.
func servable(sys paths.System, v *effect.Verdict) bool {
	switch {
	case v.Client == nil:
		return false
	case v.SendsSignal(): // see [Broker.HoldSignals]
		return true
	case v.RunsProjectCode():
		return v.Detail == effect.GitStarts
	case v.Effect.Rule != "":
		return slices.Contains(servedRules, v.Effect.Rule) || v.Needs.Kind == effect.PortGrant
	case !v.Action.Runs() && v.Loss == nil && v.Rule != effect.GitInternals:
		return false
	case v.Client.Words[0] == "git", v.Client.Words[0] == "jj", v.Kind == effect.List, sys.IsStream(v.Path):
		return true
	}
	// A file can be pinned only where an argument names it.
	return v.Tree == nil && v.Kind != effect.Delete && slices.ContainsFunc(v.Client.Words, func(word string) bool {
		return strings.HasSuffix(word, path.Base(v.Path)) && !strings.Contains(word, "://")
	})
}

// gitCommand is a git command line.
type gitCommand struct {
	dir  string   // where -C leads
	args []string // without -C
	verb string
	rest []string // what follows the verb
}

func parseGit(dir string, args []string) gitCommand {
	g := gitCommand{dir: dir, args: []string{"git"}}
	for i := 1; i < len(args); i++ {
		switch arg, last := args[i], i == len(args)-1; {
		case arg == "-C" && !last:
			i++
			if path.IsAbs(args[i]) {
				g.dir = ""
			}
			g.dir += "/" + args[i] // not cleaned, since ".." may follow a link
		case (arg == "-c" || arg == "--git-dir" || arg == "--work-tree") && !last:
			g.args = append(g.args, arg, args[i+1])
			i++
		case strings.HasPrefix(arg, "-"):
			g.args = append(g.args, arg)
		default:
			g.args, g.verb, g.rest = append(g.args, args[i:]...), arg, args[i+1:]
			return g
		}
	}
	return g
}

// A Judge evaluates a command as a call of its own. If accept takes the verdicts, it
// saves what the command could destroy and records it. An error means that it must not run.
type Judge func(ctx context.Context, dir, command string, accept func([]effect.Verdict) bool) (accepted bool, err error)
