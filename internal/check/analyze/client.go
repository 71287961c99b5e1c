package analyze

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// clientOf returns the command as a client that can be run on a confined call's behalf, or nil. It cannot if it
// is not looked up on PATH, needs a secret variable, starts a command, or obeys text that confined code could swap.
func clientOf(cmd shell.Command, plan *catalog.Plan) *effect.Client {
	starts := func(run catalog.Run) bool {
		idle := len(run.Words) == 1 && slices.Contains([]string{"", "true", ":", "cat", "less"}, run.Words[0].Text)
		return !idle && run.Form != catalog.RunRemote && !plan.Git.Alias
	}
	obeys := func(text catalog.Text) bool {
		return plan.Git.Verb != "apply" && (text.InFile || cmd.Stdin != nil && text.Value == *cmd.Stdin)
	}
	name := cmd.Words[0].Text
	fed := cmd.Stdin != nil && slices.Contains([]string{"psql", "mysql", "redis-cli"}, name)
	if !slices.Contains(effect.ClientPrograms, name) || fed || plan.Unserved || shell.Origins(cmd.Words...)&effect.FromSecret != 0 ||
		slices.ContainsFunc(plan.Runs, starts) || slices.ContainsFunc(plan.Texts, obeys) {
		return nil
	}
	client := &effect.Client{}
	for _, word := range cmd.Words {
		client.Words = append(client.Words, word.Text)
	}
	for _, v := range cmd.Env {
		if v.Exported && v.Value.From&effect.FromSecret != 0 && name != "git" {
			return nil
		}
		client.Env = append(client.Env, v.Name+"="+v.Value.Text)
	}
	return client
}

var (
	// hooksOf names the hooks that a subcommand may run, besides those that any may.
	hooksOf = map[string][]string{
		"commit": commitHooks, "merge": commitHooks, "pull": commitHooks, "rebase": commitHooks, "cherry-pick": commitHooks,
		"revert": commitHooks, "am": commitHooks, "subtree": commitHooks, "push": {"pre-push"}, "gc": {"pre-auto-gc"},
		"maintenance": {"pre-auto-gc"}, "history": commitHooks,
		"checkout": checkoutHooks, "switch": checkoutHooks, "restore": checkoutHooks, "worktree": checkoutHooks, "bisect": checkoutHooks,
	}
	checkoutHooks = []string{"post-checkout"}
	commitHooks   = []string{
		"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit", "post-merge", "pre-rebase",
		"post-rewrite", "post-checkout", "applypatch-msg", "pre-applypatch", "post-applypatch", "pre-auto-gc",
	}
	// blindVerbs start nothing, and historyVerbs do not look into nested repositories.
	blindVerbs   = []string{"config", "rev-parse", "version", "help", "init", "clone", "merge-base", "show-ref", "check-ref-format"}
	historyVerbs = []string{"log", "show", "branch", "tag", "remote", "rev-list", "ls-tree", "cat-file", "for-each-ref", "reflog", "blame", "shortlog"}
)

// checkGitStarts reports the hooks and drivers that a git command may start, which are the project's code.
func (a *analysis) checkGitStarts(cmd shell.Command, use catalog.GitUse) {
	if use.Verb == "" || use.Alias || cmd.Dir == "" || slices.Contains(blindVerbs, use.Verb) {
		return
	}
	dir := a.disk.real(cmd.Dir)
	repo, found := git.Find(dir)
	for at := dir; a.agentWrites(at) && at != repo.Top && at != a.System.Dir(at); at = a.System.Dir(at) {
		if git.IsGitDir(at) { // a bare one, which git finds first
			repo, found = git.Repo{Top: at, Dir: at, Common: at}, true
			break
		}
	}
	if named := a.disk.real(a.System.Abs(dir, use.Dir)); use.Dir != "" {
		repo, found = git.Repo{Top: dir, Dir: named, Common: named}, true
	}
	if found && a.agentWrites(repo.Top) && a.startsCode(repo, use.Verb) {
		e := effect.Of(effect.RunProject, effect.GitStarts)
		e.Path = repo.Top
		a.Report(cmd.Site, e)
	}
	a.staged = a.staged || use.Verb == "add" || use.Verb == "stage"
}

func (a *analysis) agentWrites(p string) bool { return a.inWorkspace(p) || a.System.InTemp(p) }

func (a *analysis) startsCode(repo git.Repo, verb string) bool {
	key := gitQuestion{repo, verb, a.staged}
	starts, asked := a.gitStarts[key]
	if !asked {
		starts = a.hasCode(repo, verb) || !slices.Contains(historyVerbs, verb) && a.nestsCode(repo, verb)
		a.gitStarts[key] = starts
	}
	return starts
}

// gitQuestion is what an answer of startsCode depends on.
type gitQuestion struct {
	repo   git.Repo
	verb   string
	staged bool
}

func (a *analysis) hasCode(repo git.Repo, verb string) bool {
	config, err := repo.Config()
	if err != nil || len(config.Drivers()) > 0 {
		return true
	}
	if _, own := repo.KeptIn(git.Folders(a.Workspace.Roots)); !own && !repo.IsPlain() {
		return true
	}
	events := slices.Concat(hooksOf[verb], git.AnyCommandsHooks)
	return config.Hooks(events...) != nil || slices.ContainsFunc(repo.HookFolders(config), func(folder string) bool {
		if hooksOf[verb] != nil && a.agentWrites(folder) && !strings.HasPrefix(folder, repo.Common+"/") {
			return true // the call itself may put one there
		}
		return slices.ContainsFunc(events, func(name string) bool {
			hook := path.Join(folder, name)
			return a.mayExist(hook) && !repo.IsLFSHook(hook)
		})
	})
}

func (a *analysis) nestsCode(repo git.Repo, verb string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	nested, err := repo.Nested(ctx, a.staged)
	return err != nil || slices.ContainsFunc(nested, func(sub git.Repo) bool { return a.startsCode(sub, verb) })
}
