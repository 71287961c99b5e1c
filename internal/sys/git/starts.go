package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// standalone are the values that name no command, or one that needs the user's keys and runs nothing of the project's.
	standalone = matcher(`^(|true|false|[01]|"?(/usr/(local/)?bin/|/opt/homebrew/bin/)?git-(lfs|crypt)"? [-a-z %]+)$`)
	// inertKey matches what git writes in a new repository or clone, and a few settings that are as harmless.
	inertKey = matcher(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout.*)|` +
		`remote\..*\.(url|fetch|tagopt)|branch\..*|user\.(name|email)|submodule\.(.*\.)?(url|active)|extensions\.(objectformat|refstorage|worktreeconfig)|` +
		`commit\.gpgsign|pull\.(rebase|ff)|lfs\.repositoryformatversion)$`)
	lfsHook = matcher(`^#!/bin/sh\n(command -v git-lfs .*\n)?git lfs [-a-z]+ "\$@"\n*$`)
)

// matcher compiles on first use, since most calls never come here.
func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

func driverKey(key string) bool {
	switch section, _, _ := strings.Cut(key, "."); section + path.Ext(key) {
	case "filter.clean", "filter.smudge", "filter.process", "diff.command", "diff.textconv", "diff.external", "merge.driver", "trailer.cmd", "trailer.command", "core.fsmonitor":
		return true
	}
	return false
}

// Drivers returns the settings that name a command which git runs on the working tree's files.
func (c Config) Drivers() (drivers []Setting) {
	for i, s := range c {
		overridden := func(later Setting) bool { return later.Key == s.Key && !standalone(later.Value) }
		if driverKey(s.Key) && !standalone(s.Value) && !slices.ContainsFunc(c[i+1:], overridden) {
			drivers = append(drivers, s)
		}
	}
	return drivers
}

// AnyCommandsHooks are the events that even a query may cause.
var AnyCommandsHooks = []string{"post-index-change", "reference-transaction"}

// Hooks returns the commands of the hooks that the configuration defines for the events, or with none given for any.
func (c Config) Hooks(events ...string) (hooks []Setting) {
	for _, name := range c.subsections("hook") {
		key, wanted := "hook."+name+".command", func(event string) bool { return events == nil || slices.Contains(events, event) }
		if commands := c.All(key); commands != nil && slices.ContainsFunc(c.All("hook."+name+".event"), wanted) {
			hooks = append(hooks, Setting{key, commands[len(commands)-1]})
		}
	}
	return hooks
}

// HookFolders returns each folder in which git may look for hooks, depending on which settings are in force.
func (r Repo) HookFolders(config Config) []string {
	folders := []string{r.Common + "/hooks"}
	for _, value := range config.All("core.hookspath") {
		folders = append(folders, resolve(r.Top, value))
	}
	return folders
}

// HookFolder returns where git looks for hooks if all settings are in force.
func (r Repo) HookFolder(config Config) string {
	for _, value := range slices.Backward(config.All("core.hookspath")) {
		if _, err := os.Stat(resolve(r.Top, value)); err == nil || !strings.HasPrefix(value, optional) {
			return resolve(r.Top, value)
		}
	}
	return r.Common + "/hooks"
}

// resolve returns the path that a setting names, taken from dir.
func resolve(dir, value string) string {
	value = strings.TrimPrefix(value, optional)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(value, "~/") {
		value = home + value[1:]
	}
	return join(dir, value)
}

// IsLFSHook reports whether the file is one of the hooks that Git LFS puts in the git folder.
func (r Repo) IsLFSHook(file string) bool {
	if filepath.ToSlash(filepath.Dir(file)) != r.Common+"/hooks" {
		return false
	}
	info, err := os.Lstat(file)
	text, _ := readFile(file)
	return err == nil && info.Mode().IsRegular() && lfsHook(text)
}

// Folders returns the git folders of the repositories at the roots, with symlinks resolved.
func Folders(roots []string) (folders []string) {
	for _, root := range roots {
		if repo, ok := At(root); ok {
			if common, err := filepath.EvalSymlinks(repo.Common); err == nil {
				folders = append(folders, filepath.ToSlash(common))
			}
		}
	}
	return folders
}

// KeptIn returns the repository with the symlinks to its git folder resolved, and reports whether all of its settings
// lie in the folders. That is so for a repository of [Folders], its worktrees and its submodules, but for no other that is nested in it.
func (r Repo) KeptIn(folders []string) (Repo, bool) {
	dir, err := filepath.EvalSymlinks(r.Dir)
	r.Dir = filepath.ToSlash(dir)
	r.Common = join(r.Dir, firstLine(r.Dir+"/commondir"))
	kept := func(folder string) bool { return strings.HasPrefix(r.Dir+"/", folder+"/") }
	if err != nil || !slices.ContainsFunc(folders, kept) {
		return r, false
	}
	return r, !slices.ContainsFunc(r.ownSettings(), func(s Setting) bool {
		file := resolve(r.Common, s.Value)
		return strings.HasPrefix(s.Key, "include") && strings.HasPrefix(file, r.Top+"/") && !strings.HasPrefix(file, r.Common+"/")
	})
}

// ownSettings has a setting with no key for a file that cannot be read.
func (r Repo) ownSettings() (settings []Setting) {
	for _, file := range [...]string{r.Common + "/config", r.Dir + "/config.worktree"} {
		text, err := readFile(file)
		parsed, syntaxErr := parseConfig(text)
		if settings = append(settings, parsed...); syntaxErr != nil || err != nil && !os.IsNotExist(err) {
			settings = append(settings, Setting{})
		}
	}
	return settings
}

// IsPlain reports whether the repository's own settings are certain to make git start nothing.
func (r Repo) IsPlain() bool {
	return !slices.ContainsFunc(r.ownSettings(), func(s Setting) bool { return !inertKey(s.Key) })
}

// Nested returns the repositories that the index records, in which git starts another git.
// With untracked, it adds those that staging would record.
func (r Repo) Nested(ctx context.Context, untracked bool) (nested []Repo, err error) {
	const submoduleMode = "\x00\x00\xe0\x00"
	options := []string{"ls-files", "-z", "--stage"}
	if untracked {
		options = append(options, "--others", "--exclude-standard")
	} else if !r.indexMayHold(submoduleMode) {
		return nil, nil
	}
	out, err := r.Run(ctx, r.Top, options...)
	for _, record := range records(out) {
		if strings.HasPrefix(record, "160000 ") {
			_, record, _ = strings.Cut(record, "\t")
		} else if !strings.HasSuffix(record, "/") {
			continue
		}
		if sub, ok := r.submoduleAt(join(r.Top, record)); ok {
			nested = append(nested, sub)
		}
	}
	return nested, err
}
