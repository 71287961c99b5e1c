package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/secret"
)

// harmlessGitKeys run nothing, and change neither what is lost nor what is pushed.
var harmlessGitKeys = []string{
	"user.name", "user.email", "user.useconfigonly", "author.*", "committer.*", "color.*", "advice.*", "column.*",
	"i18n.*", "log.date", "log.decorate", "log.follow", "log.abbrevcommit", "format.pretty", "pretty.*",
	"status.*", "versionsort.*", "index.threads", "init.defaultbranch", "commit.gpgsign",
	"commit.verbose", "commit.cleanup", "tag.gpgsign", "tag.sort", "branch.sort", "grep.*", "blame.date",
	"core.quotepath", "core.autocrlf", "core.eol", "core.safecrlf", "core.filemode", "core.abbrev",
	"core.whitespace", "core.longpaths", "core.commentchar", "core.compression", "core.preloadindex",
	"core.untrackedcache", "diff.renames", "diff.renamelimit", "diff.algorithm", "diff.context", "diff.noprefix",
	"diff.mnemonicprefix", "diff.colormoved", "merge.conflictstyle", "merge.ff", "merge.renamelimit", "pull.rebase",
	"pull.ff", "rebase.autosquash", "rebase.autostash", "rerere.*", "fetch.parallel", "push.autosetupremote",
	"gc.auto", "maintenance.auto", "pack.threads", "protocol.version", "http.postbuffer", "http.version",
	"http.lowspeedlimit", "http.lowspeedtime", "branch.*.description", "diff.colormovedws", "diff.submodule",
	"diff.indentheuristic", "diff.interhunkcontext", "diff.relative", "diff.*prefix", "diff.stat*width", "diff.wordregex", "log.mailmap",
	"log.showroot", "log.diffmerges", "gpg.format", "format.signoff", "format.subjectprefix", "notes.displayref", "blame.show*",
	"blame.coloring", "merge.stat", "merge.log", "merge.verbosity", "rebase.stat", "fetch.output", "fetch.showforcedupdates",
}

func harmlessGitSetting(s git.Setting) bool {
	switch {
	case strings.Contains(s.Key, effect.Hole):
		return false
	case s.Key == "core.pager" || strings.HasPrefix(s.Key, "pager."):
		return s.Value == "" || slices.Contains([]string{"cat", "less", "false"}, s.Value)
	case s.Key == "core.editor" || s.Key == "sequence.editor":
		return slices.Contains([]string{"true", ":", "cat"}, s.Value)
	case slices.Contains([]string{"submodule.recurse", "log.showsignature", "push.gpgsign", "fetch.prune", "push.followtags", "rebase.updaterefs"}, s.Key):
		return s.Value == "false" || s.Value == "0"
	case s.Key == "core.fsmonitor" || s.Key == "core.usebuiltinfsmonitor" || s.Key == "credential.helper" || s.Key == "diff.external":
		return s.Value == "" || s.Value == "false"
	}
	return effect.WildcardAny(s.Key, harmlessGitKeys...)
}

// settings returns what -c sets.
func (g *gitCall) settings() []git.Setting {
	var settings []git.Setting
	for _, a := range g.leading {
		if a.name == "-c" {
			key, value, _ := strings.Cut(a.value.Text, "=")
			settings = append(settings, git.Setting{Key: strings.ToLower(key), Value: value})
		}
	}
	return settings
}

func (g *gitCall) checkSettings() {
	for _, s := range g.settings() {
		switch {
		case harmlessGitSetting(s):
		case s.Key == "safe.directory" && g.rule() == effect.RunKnown:
		case s.Key == "core.hookspath" && (s.Value == "" || s.Value == "/dev/null"), effect.Wildcard("hook.*.enabled", s.Key),
			effect.Wildcard("hook.*.event", s.Key) && s.Value == "":
			g.skipsHooks()
		case strings.HasPrefix(s.Key, "gc.") && strings.Contains(s.Key, "expire"):
			g.plan.add(effect.GitPrune, "")
		default:
			g.addUnknown("with the setting " + effect.Literal(s.Key).String() + ", which may run other code or change what it does")
		}
	}
}

// checkVariables finds the switches of hook managers, and an editor that would
// write a rebase's list of commands.
func (g *gitCall) checkVariables() {
	for _, a := range g.given {
		switch a.name {
		case "HUSKY", "LEFTHOOK":
			if !slices.Contains([]string{"1", "true"}, a.value.Text) {
				g.skipsHooks()
			}
		case "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "SKIP", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS":
			g.skipsHooks()
		case "GIT_EDITOR", "EDITOR", "VISUAL":
			if g.subcommands[0] == "rebase" && g.has("-i", "--interactive") && !slices.Contains([]string{"true", ":", "cat"}, a.value.Text) {
				g.addUnknown("with an editor that can add commands to the rebase")
			}
		}
	}
}

func (g *gitCall) skipsHooks() {
	if slices.Contains([]string{"commit", "merge", "push", "pull", "rebase", "am", "cherry-pick", "revert"}, g.subcommands[0]) {
		g.plan.add(effect.GitSkipHooks, "")
	}
}

// redirected reports whether git is told to use another repository than its directory's.
func (g *gitCall) redirected() bool {
	return g.leads("--git-dir", "--work-tree") || g.has("GIT_DIR", "GIT_WORK_TREE")
}

// checkPlace withdraws the description of an act wherever the stakes would look
// at other files, settings or index than git does.
func (g *gitCall) checkPlace() {
	changes := g.rule() != effect.RunKnown && g.rule() != effect.RemoteRead
	switch {
	case g.redirected() && changes:
		g.plan.add(effect.GitInternals, "change a repository or working tree other than that of its directory")
	case g.leads("--work-tree") || g.has("GIT_WORK_TREE"):
		g.addUnknown("on another working tree")
	case !g.leads("--literal-pathspecs") && !g.has("GIT_INDEX_FILE", "GIT_CEILING_DIRECTORIES", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"):
		return
	}
	g.plan.Saves = false
	for i := range g.plan.Findings {
		if finding := &g.plan.Findings[i]; finding.Git != nil {
			finding.Git = new(unfollowed())
		}
	}
}

// keepsHooks reports whether a setting points the hooks where they already are, as each install does anew.
func (g *gitCall) keepsHooks(s git.Setting) bool {
	if s.Key != "core.hookspath" || s.Value == "" || g.workDir() == "" || g.has("--unset", "--unset-all") || g.word(0) == "unset" {
		return false
	}
	repo, found := git.Find(g.workDir())
	config, _ := repo.Config() // one that cannot be read sets nothing
	return found && slices.Equal(config.All(s.Key), []string{s.Value})
}

// keepsCredential reports whether one of git's settings is a credential, and has a key that matches the pattern.
func (g *gitCall) keepsCredential(pattern string) bool {
	repo, _ := git.Find(g.workDir())
	config, _ := repo.Config() // git cannot print it either
	return slices.ContainsFunc(config, func(s git.Setting) bool {
		if s.Value == "" || !effect.WildcardAny(s.Key, "*.extraheader", "*.smtppass", "*.pass", "*password", "*token", "*secret", "*apikey") {
			return false
		}
		matches, err := regexp.MatchString("(?i)"+pattern, s.Key)
		return matches || err != nil
	})
}

func (g *gitCall) config() {
	words, verb := g.words, ""
	if slices.Contains([]string{"get", "list", "set", "unset", "edit", "rename-section", "remove-section"}, g.word(0)) {
		verb, words = g.word(0), words[1:]
	}
	var s git.Setting
	if len(words) > 0 {
		s.Key = strings.ToLower(words[0].Text)
	}
	if len(words) > 1 {
		s.Value = words[1].Text
	}
	reads := verb == "get" || verb == "list" || g.has("-l", "--list", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool")
	writes := verb != "" || g.has("--unset", "--unset-all", "--remove-section", "--rename-section", "-e", "--edit") ||
		len(words) > 1 || len(words) == 1 && words[0].Splits
	file := File{Kind: effect.Write}
	switch {
	case reads || !writes:
		file.Kind = effect.Read
		lists := verb == "list" || g.has("-l", "--list", "--get-regexp", "--regexp", "--get-urlmatch")
		if secret.Named(s.Key) || strings.Contains(s.Key, "extraheader") || lists && !g.has("--name-only") && g.keepsCredential(s.Key) {
			g.settle(effect.SecretPrint, "print a credential from git's configuration")
		} else if strings.Contains(s.Key[strings.LastIndexByte(s.Key, '.')+1:], effect.Hole) {
			g.addUnknown("for a setting that cannot be worked out")
		}
	case g.has("--global", "--system"):
		g.settle(effect.ProtectedShell, "change git's configuration for every repository")
	case g.has("-f", "--file"):
	case (harmlessGitSetting(s) || g.keepsHooks(s)) && !strings.HasSuffix(verb, "-section") && !g.has("--remove-section", "--rename-section"):
		g.settle(effect.GitLocal, "")
	case s.Key == "core.excludesfile": // which changes what a later clean removes
		g.settle(effect.GitLocal, "")
		g.act(effect.Git{Act: effect.GitRework})
	default:
		g.settle(effect.ProtectedShell, "change a git setting that may run code or steer pushes")
	}
	for _, file.Name = range g.values("-f", "--file") {
		g.plan.Files = append(g.plan.Files, file)
	}
}
