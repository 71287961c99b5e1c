package loss

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
)

// maxPEM is how much of a PEM file is searched for a private key.
const maxPEM = 1 << 20

// secretsNamed returns the effect's own path, if that or its target is a project secret.
func (a *assessor) secretsNamed(e *effect.Effect) []string {
	if len(a.secretsAmong([]string{e.Location()})) > 0 || e.Real != "" && secrecyOf(e.Path) == secretByName && !isDir(e.Real) ||
		e.Kind == effect.Read && a.mayBecomeSecret(e.Location()) {
		return []string{e.Path}
	}
	return nil
}

// mayBecomeSecret reports whether a credential file is missing, and so may be unpacked or mounted before it is read.
// Agents look for two of them in every project.
func (a *assessor) mayBecomeSecret(file string) bool {
	return secrecyOf(file) == secretIfUntracked && isCredentialFile(file) && !exists(file) && !a.made(file) &&
		!effect.WildcardAny(file, "*/.npmrc", "*/.envrc")
}

func isDir(name string) bool {
	info, err := os.Stat(paths.Native(name))
	return err == nil && info.IsDir()
}

// secretsAmong starts git only for a file whose name calls for it.
func (a *assessor) secretsAmong(files []string) (secrets []string) {
	var unlessTracked []string
	for _, file := range files {
		level := secrecyOf(file)
		if level == notSecret {
			continue
		}
		info, err := os.Stat(paths.Native(file))
		switch regular := err == nil && info.Mode().IsRegular(); {
		case err == nil && info.IsDir():
		case level == secretByName, level == secretIfKey && holdsPrivateKey(file, regular):
			secrets = append(secrets, file)
		case level == secretIfFilled && regular && holdsServerKey(file),
			level == secretIfUntracked && regular && !a.made(file) && !strings.Contains(file, "/node_modules/") && !a.isSystemFile(file):
			unlessTracked = append(unlessTracked, file)
		}
	}
	tracked := a.askGit(unlessTracked, a.trackedAmong)
	return append(secrets, slices.DeleteFunc(unlessTracked, func(file string) bool { return tracked[file] })...)
}

// isSystemFile keeps the likes of /etc/passwd from passing for a project's.
func (a *assessor) isSystemFile(file string) bool {
	return path.Base(file) == "passwd" && !a.inWorkspace(file)
}

func holdsPrivateKey(file string, regular bool) bool {
	if !regular {
		name := strings.ToLower(path.Base(file))
		return (strings.Contains(name, "key") || strings.Contains(name, "priv")) && !strings.Contains(name, "pub")
	}
	text, err := head(file, maxPEM)
	return err != nil || strings.Contains(text, "PRIVATE KEY") || !strings.Contains(text, "-----BEGIN")
}

// holdsServerKey reports whether a file is an agent's settings, with a secret in them. Its name alone is too common to tell.
func holdsServerKey(file string) bool {
	text, _ := head(file, maxPEM) // no tool can print it either
	isAgents := slices.ContainsFunc(agentpaths.ServerFiles, func(known string) bool { return strings.HasSuffix(file, "/"+known) })
	return (isAgents || strings.Contains(text, "mcpServers") || strings.Contains(text, "mcp_servers")) && secret.Within(text)
}

// askGit puts one question to each repository about those of the files that it
// holds. For a file that git cannot answer for, the answer is no.
func (a *assessor) askGit(files []string, ask func(git.Repo, []string) (map[string]bool, error)) map[string]bool {
	held := map[git.Repo][]string{}
	for _, file := range files {
		if repo, ok := git.Find(a.System.Dir(file)); ok {
			held[repo] = append(held[repo], file)
		}
	}
	answers := map[string]bool{}
	for repo, files := range held {
		yes, _ := ask(repo, files)
		for file := range yes {
			answers[file] = true
		}
	}
	return answers
}

func (a *assessor) trackedAmong(repo git.Repo, files []string) (map[string]bool, error) {
	if !repo.MayTrack(files) {
		return map[string]bool{}, nil
	}
	var pathspecs []string
	for _, file := range files {
		pathspecs = append(pathspecs, ":(literal)"+file)
	}
	if len(pathspecs) > maxPathspecs {
		pathspecs = nil
	}
	states, err := repo.Tracked(a.ctx, repo.Top, pathspecs)
	tracked := map[string]bool{}
	for file := range states {
		tracked[file] = true
	}
	return tracked, err
}

// assessRead notes the project secrets whose content a read would show.
func (a *assessor) assessRead(e *effect.Effect) {
	if e.Search != nil && e.Search.Names && !showsOnlyNames(e.Location()) {
		e.Search = nil
	}
	if e.Search != nil && len(e.Search.Patterns) == 0 {
		return
	}
	// A search that names the file reads it, whatever it looks for.
	if e.Pattern == "" {
		if e.Secrets = a.secretsNamed(e); e.Secrets != nil {
			return
		}
	}
	var copies []string
	switch {
	case e.Tree != nil && isDir(e.Location()):
		e.Secrets, copies = a.secretsUnder(e)
	case e.Pattern != "" && a.secretsNamed(e) != nil:
		if shows(e.Search, e.Path) {
			e.Secrets = []string{e.Path}
		}
	case a.Sought != nil && a.mayPrint(e):
		copies = a.copiesAmong([]string{e.Path}, e.Search, maxLookNamed)
	}
	if len(copies) > 0 {
		e.Secrets, e.Glimpse = copies, a.glimpseOfCopies()
	} else if len(e.Secrets) > 0 && onlyGlimpses(e.Search) {
		e.Glimpse = a.glimpseOf(e.Secrets)
	}
}

// secretsUnder returns the secret files in a folder that a read would show and, unless what hides those would do, the
// ordinary files of which it would show a secret. A folder that cannot be searched to the end counts as a secret itself.
func (a *assessor) secretsUnder(e *effect.Effect) (secrets, copies []string) {
	r := reach{e.Location(), *e.Tree}
	seeksCopies := a.Sought != nil && e.Search != nil
	onlyCode := len(r.Names) > 0 && !slices.ContainsFunc(r.Names, func(name string) bool { return !isCode(name) })
	var files, candidates []string
	var err error
	if seeksCopies || !onlyCode {
		err = a.findFiles(r, r.root, func(file string) bool { return seeksCopies || secrecyOf(file) != notSecret }, &files)
	}
	for _, file := range files {
		if secrecyOf(file) != notSecret && shows(e.Search, file) {
			candidates = append(candidates, file)
		}
	}
	secrets = slices.Sorted(slices.Values(a.secretsAmong(a.opened(r, candidates))))
	switch {
	case err != nil || a.ctx.Err() != nil:
		return append(secrets, e.Path), nil
	case seeksCopies && (len(secrets) == 0 || a.Garbles && onlyGlimpses(e.Search)):
		files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(secrets, file) })
		return secrets, a.opened(r, a.copiesAmong(files, e.Search, maxLookUnder))
	}
	return secrets, nil
}

// onlyGlimpses reports whether a read is a search for something else than secrets.
func onlyGlimpses(search *effect.Search) bool { return search != nil && !seeksSecrets(search) }

// shows reports whether a read, which may be a search, would show a secret of the file.
func shows(search *effect.Search, file string) bool {
	return !skips(search, file) && (!onlyGlimpses(search) || wouldShow(search, file))
}

// opened leaves out the files that a reach passes over because of what git says of them.
func (a *assessor) opened(r reach, candidates []string) []string {
	if r.SkipsIgnored {
		ignored := a.askGit(candidates, func(repo git.Repo, files []string) (map[string]bool, error) {
			// A search that is started inside an ignored folder does go through it.
			if root, err := repo.Ignored(a.ctx, []string{r.root}); err != nil || len(root) > 0 {
				return nil, err
			}
			return repo.Ignored(a.ctx, files)
		})
		candidates = slices.DeleteFunc(candidates, func(file string) bool { return ignored[file] })
	}
	if r.Tracked {
		tracked := a.askGit(candidates, a.trackedAmong)
		candidates = slices.DeleteFunc(candidates, func(file string) bool { return !tracked[file] })
	}
	return candidates
}

// findFiles adds the wanted files within reach. It stays out of git's and the tools' own folders.
func (a *assessor) findFiles(r reach, dir string, wanted func(file string) bool, files *[]string) error {
	entries, err := a.readDir(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // the command cannot open it either
	}
	for _, entry := range entries {
		switch name := child(dir, entry.Name()); {
		case err != nil:
		case !entry.IsDir():
			if wanted(name) && r.covers(name) {
				*files = append(*files, name)
			}
		case r.enters(entry.Name()) && entry.Name() != ".git" && !HoldsOthersCode(name):
			err = a.findFiles(r, name, wanted, files)
		}
	}
	return err
}
