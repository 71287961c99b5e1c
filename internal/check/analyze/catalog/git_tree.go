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
	act.Conflicts = g.has("--ours", "--theirs", "-2", "-3")
	g.discard("discard changes", act)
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
		g.act(effect.Git{Act: effect.GitStage})
		return
	}
	act := onPaths(effect.GitRestore, g.words)
	act.Conflicts = g.has("--ours", "--theirs")
	if act.Revision = g.last("-s", "--source"); act.Revision != "" {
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
		g.discard("discard work", effect.Git{Act: effect.GitReset, Revision: revision, Force: g.has("--hard", "--merge")})
	case revision == "HEAD" || revision == "." || g.dashes == 0:
		g.act(effect.Git{Act: effect.GitStage})
	default:
		// The commits that it leaves behind live on only as changes to files.
		g.act(effect.Git{Act: effect.GitRework})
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
	switch {
	case g.rule() == effect.RunKnown || g.has("--cached"):
		g.act(effect.Git{Act: effect.GitStage})
		return
	case g.rule() == effect.GitDiscard:
		act := onPaths(effect.GitRestore, g.words)
		act.Revision = "HEAD"
		g.discard("delete changed files", act)
	default:
		g.act(onPaths(effect.GitStage, g.words))
	}
	g.guardPaths(g.words)
}

func (g *gitCall) applyPatch() {
	piped := len(g.words) == 0 || slices.ContainsFunc(g.words, func(v effect.Value) bool {
		return v.Text == "-" || !v.Known() || strings.HasPrefix(v.Text, "/dev/")
	})
	if g.rule() == effect.GitLocal && g.has("-R", "--reverse") && piped && !g.has("--cached") {
		// No file keeps the changes that it takes back.
		g.discard("take back changes", effect.Git{Act: effect.GitRestore, Revision: "HEAD", Paths: []string{":/"}})
		return
	}
	g.act(effect.Git{Act: effect.GitRework})
}

func (g *gitCall) stage() {
	if g.has("-f", "--force") || g.subcommands[0] == "read-tree" || g.subcommands[0] == "update-index" {
		g.act(effect.Git{Act: effect.GitRework})
		return
	}
	g.act(effect.Git{Act: effect.GitStage})
}

func (g *gitCall) commit() {
	switch name := g.subcommands[0]; {
	case name == "commit" || name == "am":
		g.act(effect.Git{Act: effect.GitCommit, Saves: g.plan.Saves})
	case g.has("--abort", "--skip"):
		g.discard("discard the changes staged during the "+name, effect.Git{Act: effect.GitAbort})
	case g.has("-n", "--no-commit", "--squash"):
		g.act(effect.Git{Act: effect.GitRework})
	default:
		g.act(effect.Git{Act: effect.GitCommit, Refs: textsOf(g.words)})
	}
}

func (g *gitCall) rebase() {
	if _, atTop := git.At(g.workDir()); !atTop {
		g.runsElsewhere()
	}
	branch := g.word(1)
	if g.has("--root") {
		branch = g.word(0)
	}
	switch {
	case g.rule() == effect.GitDiscard:
		g.discard("discard the changes made during the rebase", effect.Git{Act: effect.GitAbort, Force: true, Detach: true})
	case g.has("--continue"):
		g.act(effect.Git{Act: effect.GitCommit, Revision: effect.Hole})
	default:
		g.act(effect.Git{Act: effect.GitCommit, Revision: branch, Refs: textsOf(append(g.values("--onto"), g.words...))})
	}
}

func (g *gitCall) stash() {
	switch verb := g.verb(); verb {
	case "drop":
		g.discard("drop a stash", effect.Git{Act: effect.GitDropStash, Refs: []string{cmp.Or(g.word(0), "0")}})
	case "clear":
		g.discard("drop every stash", effect.Git{Act: effect.GitDropStash})
	case "pop", "apply", "branch":
		g.act(effect.Git{Act: effect.GitRework, Detach: verb == "branch"})
	default:
		act := effect.Git{Act: effect.GitStash}
		if verb == "" || verb == "push" { // the operands of save are its message
			act = onPaths(effect.GitStash, g.words)
		}
		g.plan.Saves = g.plan.Saves && g.dashes < 0 && len(act.Paths) == 0
		act.Saves = g.plan.Saves
		g.act(act)
	}
}
