package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// gitCall is a git command and its plan, whose first finding is its own rule.
type gitCall struct {
	*match
	plan *Plan
	// leading are the flags before the subcommand. They are taken out of given.
	leading []argument
	// at is the subcommand's place among the arguments.
	at int
}

// usualCommands are built into every git, which saves most calls the look for an alias.
var usualCommands = []string{"status", "diff", "log", "show", "add", "commit", "branch", "rev-parse", "checkout", "fetch", "push", "stash"}

// planGit says what act a git command is, for the stakes to weigh.
func planGit(m *match, p *Plan) {
	if len(m.subcommands) == 0 {
		return
	}
	g := &gitCall{match: m, plan: p}
	g.splitLeading()
	p.Git = GitUse{Verb: m.subcommands[0], Dir: g.last("GIT_DIR"), Alias: m.operands.at(0, 1) == roleArgument}
	for _, a := range g.leading {
		if a.name == "--git-dir" {
			p.Git.Dir = a.value.Text
		}
	}
	if !p.Git.Alias {
		g.describe()
	}
	if !slices.Contains(usualCommands, p.Git.Verb) {
		g.expandAlias()
	}
	g.checkSettings()
	g.checkVariables()
	g.checkPlace()
	p.Findings[0].GitVerb, p.Findings[0].Summarises = p.Git.Verb, g.summarises()
}

func (g *gitCall) splitLeading() {
	for ; g.at < len(g.Args)-1 && isFlag(g.Args[g.at]); g.at++ {
		if slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree"}, g.Args[g.at].Text) {
			g.at++
		}
	}
	g.leading, g.given = g.given[:g.early], g.given[g.early:]
}

func (g *gitCall) describe() {
	switch name := g.subcommands[0]; name {
	case "checkout", "switch":
		g.checkout()
	case "restore", "checkout-index":
		g.restore()
	case "reset":
		g.reset()
	case "clean":
		g.clean()
	case "rm":
		g.remove()
	case "apply":
		g.applyPatch()
	case "stash":
		g.stash()
	case "rebase":
		g.rebase()
	case "branch":
		g.branch()
	case "tag":
		g.tag()
	case "worktree":
		g.worktree()
	case "push":
		g.push()
	case "fetch", "pull":
		g.fetch()
	case "clone", "ls-remote":
		g.contact()
	case "config":
		g.config()
	case "symbolic-ref":
		g.symbolicRef()
	case "submodule":
		g.submodule()
	case "sparse-checkout":
		g.sparseCheckout()
	case "add", "stage", "mv", "update-index":
		g.stage()
	case "read-tree":
		g.readTree()
	case "commit", "merge", "cherry-pick", "revert", "am":
		g.commit()
	case "bisect":
		g.bisect()
	case "init":
		g.act(effect.Git{Act: effect.GitRework, Detach: true})
	case "subtree", "lfs":
		if slices.Contains([]string{"add", "merge", "pull", "checkout"}, g.verb()) {
			g.act(effect.Git{Act: effect.GitPull, Rewrites: true, NoRecurse: true})
		}
	case "update-ref", "replace", "fast-import", "replay", "history", "filter-repo", "filter-branch":
		g.runsElsewhere()
		g.act(unfollowed())
	case "remote":
		g.remote()
	default:
		g.query(name)
		if name == "reflog" { // the stashes are one
			g.act(effect.Git{Act: effect.GitDropStash, Refs: []string{git.Stash}})
		}
	}
}

func (g *gitCall) rule() effect.Rule { return g.plan.Findings[0].Rule }

func (g *gitCall) settle(rule effect.Rule, detail string) {
	g.plan.Findings[0] = effect.Of(rule, detail)
}

// act describes the command, unless it turned out to be a mere query.
func (g *gitCall) act(act effect.Git) {
	if g.rule() == effect.RunKnown {
		return
	}
	act.NoRecurse = act.NoRecurse || g.has("--no-recurse-submodules")
	act.Recurse = g.has("--recurse-submodules", "--recursive") && g.last("--recurse-submodules") != "no" || slices.ContainsFunc(g.settings(), func(s git.Setting) bool { return s.Key == "submodule.recurse" && !harmlessGitSetting(s) })
	g.plan.Findings[0].Git = &act
}

// unfollowed is the act of a command that may change anything in the repository.
func unfollowed() effect.Git {
	return effect.Git{Act: effect.GitRework, Detach: true, Rewrites: true, Base: effect.Hole, Refs: []string{git.Stash}}
}

// discard describes the command as one that may lose work.
func (g *gitCall) discard(detail string, act effect.Git) {
	g.settle(effect.GitDiscard, detail)
	g.act(act)
}

// alsoMoves adds that the command first puts existing refs somewhere else.
func (g *gitCall) alsoMoves(revision string, refs ...string) {
	finding := effect.Of(effect.GitDiscard, "overwrite a branch")
	finding.Git = &effect.Git{Act: effect.GitDropRefs, Refs: refs, Revision: revision}
	g.plan.Findings = append(g.plan.Findings, finding)
}

// verb returns the subcommand of the subcommand, if any.
func (g *gitCall) verb() string {
	if len(g.subcommands) < 2 {
		return ""
	}
	return g.subcommands[1]
}

// word returns the operand at i, or "".
func (g *gitCall) word(i int) string {
	if i >= len(g.words) {
		return ""
	}
	return g.words[i].Text
}

// last returns the value that the last of the flags was given, or "".
func (g *gitCall) last(flags ...string) string {
	values := g.values(flags...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Text
}

func (g *gitCall) leads(flags ...string) bool {
	return slices.ContainsFunc(g.leading, func(a argument) bool { return slices.Contains(flags, a.name) })
}

func textsOf(values []effect.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.Text
	}
	return texts
}

func (g *gitCall) runsElsewhere() {
	for i := range g.plan.Runs {
		g.plan.Runs[i].Elsewhere = true
	}
}

// workDir returns the directory that git starts in, or "" if it is not known.
func (g *gitCall) workDir() string {
	dir := g.Dir
	for _, next := range g.plan.Dirs {
		if !next.Known() || dir == "" {
			return ""
		}
		dir = g.system.Join(dir, next.Text)
	}
	if dir == "" {
		return ""
	}
	return g.system.Real(dir)
}

// expandAlias runs every definition that the subcommand may have. Whether git takes it for an alias depends on
// git's version and on what is installed, and not on whether the catalog describes it.
func (g *gitCall) expandAlias() {
	name := g.subcommands[0]
	var repo git.Repo
	var config git.Config
	if dir := g.workDir(); dir != "" && !g.redirected() {
		var found bool
		if repo, found = git.Find(dir); found {
			config, _ = repo.Config() // one that cannot be read defines nothing
		}
	}
	definitions := append(config, g.settings()...).Aliases(name)
	var isCommand bool
	var err error
	if definitions != nil && repo.Top != "" {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		isCommand, err = repo.HasCommand(ctx, name)
	}
	if g.plan.Git.Alias && (definitions == nil || isCommand) || err != nil {
		g.addUnknown("which is neither a subcommand that stile knows nor an alias")
	}
	if isCommand {
		return
	}
	for _, definition := range definitions {
		g.runAlias(definition, repo.Top)
	}
}

func (g *gitCall) runAlias(definition, top string) {
	text, isShell := strings.CutPrefix(definition, "!")
	// A shell alias starts at the top level, and any other where git did.
	run := Run{Form: RunShell, Elsewhere: isShell && top != g.workDir()}
	words := g.Args[g.at+1:]
	if !isShell {
		if strings.ContainsAny(unquotedPart(text), "$`;&|<>(){}*?[#\\\n") {
			g.addUnknown("as an alias that cannot be followed")
			return
		}
		text = "git " + text
	}
	if len(words) > 0 {
		text += ` "$@"`
	}
	run.Words = append([]effect.Value{effect.Opaque(effect.FromOutput).With(text), effect.Literal("git")}, words...)
	g.plan.Runs = append(g.plan.Runs, run)
}

// unquotedPart returns what a shell would expand in text, where git expands nothing.
func unquotedPart(text string) string {
	var exposed strings.Builder
	var quote rune
	for _, c := range text {
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c != '~', c == '\\', quote == '"' && (c == '$' || c == '`'):
			exposed.WriteRune(c)
		}
	}
	return exposed.String()
}
