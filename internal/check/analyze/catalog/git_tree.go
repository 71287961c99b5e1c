package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// onPaths returns an act on the files that the pathspecs match.
func onPaths(act effect.GitAct, pathspecs []effect.Value) effect.Git {
	swept := slices.ContainsFunc(pathspecs, func(v effect.Value) bool { return v.Pattern != "" || !v.Known() })
	return effect.Git{Act: act, Paths: textsOf(pathspecs), Swept: swept}
}

func (g *gitCall) checkout() {
	before, after := g.words, []effect.Value(nil)
	if g.dashes >= 0 {
		before, after = g.words[:g.dashes], g.words[g.dashes:]
	}
	force := g.has("-f", "--force", "--discard-changes", "-m", "--merge", "--conflict")
	patch := g.has("-p", "--patch")
	var act effect.Git
	switch {
	case g.subcommands[0] == "switch" || g.has("-b", "-B", "--orphan", "-t", "--track", "-d", "--detach"):
		g.switchBranch(force)
		return
	case len(after) > 0:
		act = onPaths(effect.GitRestore, after)
		if len(before) > 0 {
			act.Revision = before[0].Text
			g.guardPaths(after)
		}
	case len(before) == 0 && patch:
		act = effect.Git{Act: effect.GitRestore}
	case len(before) == 0 || g.dashes >= 0 || len(before) == 1 && before[0].Text == "-":
		g.switchBranch(force)
		return
	default:
		act = onPaths(effect.GitCheckout, before)
		act.Force = force || patch
	}
	act.Conflicts = g.choosesInConflict()
	g.discard("discard changes", act)
}

func (g *gitCall) choosesInConflict() bool {
	return g.has("--ours", "--theirs", "-2", "-3", "-m", "--merge", "--conflict")
}

func (g *gitCall) switchBranch(force bool) {
	act := effect.Git{Act: effect.GitSwitch, Revision: g.word(0), Force: force, Detach: g.has("-d", "--detach")}
	if act.Revision == "-" {
		act.Revision = "@{-1}"
	}
	if g.has("--orphan") {
		act.Revision = effect.Hole // the new branch holds no commit
	}
	created := g.last("-b", "-B", "-c", "--create", "-C", "--force-create", "--orphan")
	if created == "" && g.has("-t", "--track") {
		_, created, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(act.Revision, "refs/"), "remotes/"), "/")
	}
	if created != "" {
		act.Refs = []string{git.Heads + created}
	}
	g.discard("discard work", act)
	if g.has("-B", "-C", "--force-create") {
		g.alsoMoves(cmp.Or(act.Revision, "HEAD"), act.Refs...)
	}
}

// guardPaths lets the rules for places see the files that get other content.
func (g *gitCall) guardPaths(pathspecs []effect.Value) {
	for _, name := range pathspecs {
		if name.Known() && !isMagic(name.Text) {
			g.plan.Files = append(g.plan.Files, File{Name: name, Kind: effect.Write})
		}
	}
}

// isMagic reports whether a pathspec is more than a path.
func isMagic(pathspec string) bool {
	return strings.HasPrefix(pathspec, ":") || strings.ContainsAny(pathspec, "*?[")
}

func (g *gitCall) restore() {
	if g.rule() == effect.GitLocal {
		g.act(onPaths(effect.GitStage, g.words))
		return
	}
	act := onPaths(effect.GitRestore, g.words)
	act.Conflicts = g.choosesInConflict()
	act.Revision = g.last("-s", "--source")
	if act.Revision != "" {
		g.guardPaths(g.words)
	} else if g.has("-S", "--staged") {
		act.Revision = "HEAD"
	}
	g.discard("discard changes", act)
}

func (g *gitCall) reset() {
	revision := cmp.Or(g.word(0), "HEAD")
	switch {
	case g.rule() == effect.GitDiscard:
		g.discard("discard work", effect.Git{Act: effect.GitReset, Revision: revision, Base: revision, Force: g.has("--hard", "--merge")})
	case revision == "HEAD" || revision == "." || g.dashes == 0:
		g.act(effect.Git{Act: effect.GitStage})
	case len(g.words) > 1:
		g.act(effect.Git{Act: effect.GitRework})
	default:
		// The commits that it leaves behind live on only as changes to files.
		g.act(effect.Git{Act: effect.GitRework, Base: revision})
	}
}

func (g *gitCall) clean() {
	if g.rule() == effect.RunKnown {
		return
	}
	act := onPaths(effect.GitClean, g.words)
	for _, a := range g.given {
		switch a.name {
		case "-d", "-x", "-X", "-f", "--force":
			act.Options = append(act.Options, a.name)
		case "-e", "--exclude":
			act.Options = append(act.Options, "--exclude="+a.value.Text)
		}
	}
	g.discard("delete untracked files", act)
}

func (g *gitCall) remove() {
	act := onPaths(effect.GitStage, g.words)
	if g.rule() == effect.RunKnown || g.has("--cached") {
		g.act(act)
		return
	}
	act.Removes, act.Rewrites = true, true
	if g.rule() == effect.GitDiscard {
		act.Act, act.Revision = effect.GitRestore, "HEAD"
		g.discard("delete changed files", act)
	} else {
		g.act(act)
	}
	g.guardPaths(g.words)
}

func (g *gitCall) applyPatch() {
	piped := len(g.words) == 0 || slices.ContainsFunc(g.words, func(v effect.Value) bool {
		return v.Text == "-" || !v.Known() || strings.HasPrefix(v.Text, "/dev/")
	})
	if g.rule() == effect.GitLocal && g.has("-R", "--reverse") && piped && !g.has("--cached") {
		// No file keeps the changes that it takes back.
		g.discard("take back changes", effect.Git{Act: effect.GitRestore, Revision: "HEAD", Paths: []string{":/"}, NoRecurse: true})
		return
	}
	g.act(effect.Git{Act: effect.GitRework, Rewrites: !g.has("--cached")})
}

func (g *gitCall) stage() {
	if g.has("-f", "--force") || g.subcommands[0] == "update-index" {
		g.act(effect.Git{Act: effect.GitRework})
		return
	}
	g.act(onPaths(effect.GitStage, g.words))
}

func (g *gitCall) readTree() {
	if g.rule() != effect.GitDiscard {
		g.act(effect.Git{Act: effect.GitRework, Rewrites: g.has("-u")})
		return
	}
	act := effect.Git{Act: effect.GitRestore, Revision: effect.Hole}
	if len(g.words) == 1 {
		act.Revision = g.word(0)
	}
	g.act(act)
}

func (g *gitCall) sparseCheckout() {
	act := onPaths(effect.GitSparsify, g.words)
	act.Force, act.Rewrites = g.verb() == "set", true
	g.act(act)
}

func (g *gitCall) bisect() {
	g.act(effect.Git{Act: effect.GitSwitch, Revision: effect.Hole, Rewrites: true, Detach: g.verb() != "reset"})
}

func (g *gitCall) commit() {
	switch {
	case g.subcommands[0] == "commit":
		act := effect.Git{Act: effect.GitCommit, Paths: textsOf(g.words), Saves: g.plan.Saves}
		if g.has("--amend") {
			act.Base = "HEAD~"
		}
		g.act(act)
	case g.has("--abort", "--skip"):
		g.abort()
	case g.has("-n", "--no-commit", "--squash"):
		g.act(effect.Git{Act: effect.GitRework, Rewrites: true, Base: "HEAD"})
	case g.subcommands[0] == "am": // its operands are files
		g.act(effect.Git{Act: effect.GitCommit, Rewrites: true, Base: "HEAD"})
	default:
		g.act(effect.Git{Act: effect.GitCommit, Refs: textsOf(g.words), Rewrites: true, Base: "HEAD"})
	}
}

func (g *gitCall) abort() {
	name := g.subcommands[0]
	act := effect.Git{Act: effect.GitAbort, Base: "HEAD", Force: name == "rebase", Detach: name == "rebase"}
	if g.has("--skip") {
		act.Revision = "HEAD"
	}
	g.discard("discard the work done during the "+name, act)
}

func (g *gitCall) rebase() {
	if _, atTop := git.At(g.workDir()); !atTop {
		g.runsElsewhere()
	}
	base, branch := cmp.Or(g.word(0), upstream), g.word(1)
	if g.has("--root") {
		base, branch = effect.Hole, g.word(0)
	}
	switch {
	case g.rule() == effect.GitDiscard:
		g.abort()
	case g.has("--continue"):
		g.act(effect.Git{Act: effect.GitCommit, Revision: effect.Hole, Rewrites: true, Base: "HEAD"})
	default:
		refs := textsOf(append(g.values("--onto"), g.words...))
		g.act(effect.Git{Act: effect.GitCommit, Revision: branch, Refs: refs, Rewrites: true, Base: cmp.Or(g.last("--onto"), base)})
	}
}

func (g *gitCall) stash() {
	switch verb := g.verb(); verb {
	case "drop":
		g.discard("drop a stash", effect.Git{Act: effect.GitDropStash, Refs: []string{cmp.Or(g.word(0), "0")}})
	case "clear":
		g.discard("drop every stash", effect.Git{Act: effect.GitDropStash})
	case "pop", "apply", "branch":
		g.act(effect.Git{Act: effect.GitRework, Rewrites: true, Refs: []string{git.Stash}, Detach: verb == "branch"})
	default:
		act := effect.Git{Act: effect.GitStash}
		if verb == "" || verb == "push" { // the operands of save are its message
			act = onPaths(effect.GitStash, g.words)
		}
		g.plan.Saves = g.plan.Saves && g.dashes < 0 && len(act.Paths) == 0
		act.Saves, act.Rewrites, act.NoRecurse = g.plan.Saves, true, true
		g.act(act)
	}
}
