package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

const upstream = "@{upstream}"

func refsUnder(prefix string, names []effect.Value) []string {
	refs := textsOf(names)
	for i, name := range refs {
		refs[i] = prefix + name
	}
	return refs
}

// listsRefs reports whether a branch or tag command only lists.
func (g *gitCall) listsRefs() bool {
	return len(g.words) == 0 || g.has("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
}

func (g *gitCall) branch() {
	force := g.has("-f", "--force", "-D", "-M", "-C")
	refs := refsUnder(git.Heads, g.words)
	switch {
	case g.has("-d", "--delete", "-D"):
		if g.has("-r", "--remotes") {
			refs, force = refsUnder(git.Remotes, g.words), true
		}
		// Unforced, git itself refuses to delete a branch that is not merged.
		if act := (effect.Git{Act: effect.GitDropRefs, Refs: refs}); force {
			g.discard("delete a branch", act)
		} else {
			g.act(act)
		}
	case g.has("-m", "--move", "-M", "-c", "--copy", "-C") && len(refs) > 0:
		act := effect.Git{Act: effect.GitRename, Refs: refs[len(refs)-1:]}
		if len(refs) > 1 {
			act.Revision = refs[0]
		}
		act.Force = force
		if force {
			g.discard("overwrite a branch", act)
		} else {
			g.act(act)
		}
	case g.has("-u", "--set-upstream-to", "--unset-upstream"):
		g.act(effect.Git{Act: effect.GitRewire})
	case g.listsRefs():
		g.settle(effect.RunKnown, "")
		if len(g.given) == 1 && (g.has("--show-current") || g.last("--format") == "%(refname:short)") {
			g.printsBranch()
		}
	case force:
		g.discard("move a branch", effect.Git{Act: effect.GitDropRefs, Refs: refs[:1], Revision: cmp.Or(g.word(1), "HEAD")})
	}
}

func (g *gitCall) tag() {
	refs := refsUnder(git.Tags, g.words)
	switch {
	case g.has("-d", "--delete"):
		g.discard("delete a tag", effect.Git{Act: effect.GitDropRefs, Refs: refs})
	case g.listsRefs() || g.has("-n", "-v", "--verify"):
		g.settle(effect.RunKnown, "")
	case g.has("-f", "--force"):
		g.discard("move a tag", effect.Git{Act: effect.GitDropRefs, Refs: refs[:1], Revision: cmp.Or(g.word(1), "HEAD")})
	default:
		g.act(effect.Git{Act: effect.GitRewire})
	}
}

func (g *gitCall) symbolicRef() {
	if len(g.words) > 1 || g.has("-d", "--delete") {
		g.settle(effect.GitInternals, "")
		return
	}
	g.printsBranch()
}

func (g *gitCall) worktree() {
	switch g.verb() {
	case "add", "move":
		g.act(effect.Git{Act: effect.GitAddWorktree})
		if g.has("-B") {
			g.alsoMoves(cmp.Or(g.word(1), "HEAD"), git.Heads+g.last("-B"))
		}
	case "remove":
		g.discard("remove a worktree", onPaths(effect.GitRemoveWorktree, g.words))
	}
}

func (g *gitCall) remote() {
	switch g.verb() {
	case "add":
		g.checkAddresses(g.words)
		g.act(effect.Git{Act: effect.GitRewire})
	case "show":
		g.checkAddresses(g.words)
	case "prune", "update":
		g.act(effect.Git{Act: effect.GitDropRefs, Refs: []string{git.Remotes + "*"}})
	}
}

func (g *gitCall) push() {
	g.checkAddresses(g.words)
	leased := g.has("--force-with-lease") && !g.has("-f", "--force", "-d", "--delete", "--mirror", "--prune")
	if g.rule() != effect.GitPushOther && (!leased || g.rule() != effect.GitPushForce) {
		return
	}
	var refspecs []string
	if len(g.words) > 0 {
		refspecs = textsOf(g.words[1:])
	}
	switch {
	case slices.ContainsFunc(refspecs, func(r string) bool { return strings.HasPrefix(r, "+") || len(r) > 1 && r[0] == ':' }):
		g.settle(effect.GitPushForce, "")
	case !g.has("--all", "--branches", "--tags", "--follow-tags", "-o", "--push-option", "--recurse-submodules", "--repo"):
		g.act(effect.Git{Act: effect.GitPush, Remote: g.word(0), Refs: refspecs})
	}
	g.plan.Findings[0].Target = effect.Join(g.words, " ").String()
}

func (g *gitCall) fetch() {
	g.checkAddresses(g.words)
	act := effect.Git{Act: effect.GitPull}
	switch {
	case g.has("--set-upstream"):
		act.Act = effect.GitRewire
	case g.has("-p", "--prune"):
		act.Act, act.Refs = effect.GitDropRefs, []string{git.Remotes + "*"}
	}
	if g.subcommands[0] == "pull" {
		act.Rewrites, act.Base = true, upstream // it may be configured to rebase
	}
	if act.Rewrites || act.Act != effect.GitPull {
		g.act(act)
	}
	for _, word := range g.words[min(1, len(g.words)):] {
		refspec, forced := strings.CutPrefix(word.Text, "+")
		_, local, _ := strings.Cut(refspec, ":")
		switch {
		case local == "":
		case strings.HasPrefix(local, git.Remotes):
		case !strings.HasPrefix(local, "refs/"):
			local = git.Heads + strings.TrimPrefix(local, "heads/")
			fallthrough
		default:
			// With a glob, pruning deletes the local refs that the remote lacks.
			if forced || g.has("-f", "--force") || strings.Contains(local, "*") {
				g.alsoMoves("", local)
			}
		}
	}
}

// contact completes clone and ls-remote, whose first operand is a repository.
func (g *gitCall) contact() {
	if len(g.words) == 0 {
		return
	}
	g.checkAddresses(g.words)
	source := g.words[0]
	g.plan.Findings[0].Target = source.String()
	if g.subcommands[0] != "clone" {
		return
	}
	if local, ok := strings.CutPrefix(source.Text, "file://"); source.Known() && (ok || !strings.Contains(local, ":")) {
		g.plan.Files = append(g.plan.Files, File{Name: effect.Literal(local), Kind: effect.Read})
	}
	if len(g.words) == 1 {
		name := strings.TrimSuffix(strings.TrimRight(source.Text, "/"), ".git")
		g.plan.Files = append(g.plan.Files, File{Name: source.With(path.Base(name[strings.LastIndexByte(name, ':')+1:])), Kind: effect.Write})
	}
}

// checkAddresses looks at words that are sent to a remote, or that name one.
func (g *gitCall) checkAddresses(words []effect.Value) {
	for _, word := range words {
		switch helper, _, isHelper := strings.Cut(word.Text, "::"); {
		case isHelper && !strings.Contains(helper, "["): // not an IPv6 address
			g.addUnknown("through a remote helper, which can run other code")
		case !word.OnlyNamesOrNumbers() && carriesData(word):
			g.plan.add(effect.NetSend, "put a file's content, a command's output or a secret in an address")
		}
	}
}
