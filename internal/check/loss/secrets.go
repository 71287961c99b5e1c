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

var (
	exampleWords = []string{
		"example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema",
	}
	codeExtensions = []string{
		".go", ".rs", ".py", ".rb", ".php", ".java", ".kt", ".cs", ".c", ".h", ".cc", ".cpp", ".swift", ".ex", ".exs", ".js",
		".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte", ".css", ".html", ".md", ".mdx", ".rst",
	}
	dataExtensions = []string{
		".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".csv", ".xml", ".properties", ".plist", ".dat",
		".tfvars", ".token", ".secret", ".bak",
	}
	keyExtensions = []string{".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab"}
	// credentialFiles are the ends of the paths at which programs keep credentials, in a home or in a copy of one.
	credentialFiles = []string{
		"/.envrc", "/.npmrc", "/.pypirc", "/.netrc", "/_netrc", "/.authinfo", "/.pgpass", "/.pg_service.conf", "/.my.cnf", "/.mylogin.cnf",
		"/.htpasswd", "/.s3cfg", "/.boto", "/.terraformrc", "/.databrickscfg", "/.sentryclirc", "/.msmtprc", "/.dockercfg", "/rclone.conf",
		"/kaggle.json", "/local.settings.json", "/.docker/config.json", "/.kube/config", "/.aws/config", "/.oci/config", "/gh/hosts.yml",
		"/glab-cli/config.yml", "/.fly/config.yml", "/.dbt/profiles.yml", "/.m2/settings.xml", "composer/auth.json", "/containers/auth.json",
		"/pypoetry/auth.toml", "/.codex/auth.json", "/opencode/auth.json", "/agent/auth.json", "/age/keys.txt", "/.bash_history", "/.zsh_history",
		"/.aws/credentials", "/.git-credentials", "/.vault-token", "/credentials.toml", "/credentials.tfrc.json", "/.gem/credentials",
		"/.credentials.json", "/oauth_creds.json", "/application_default_credentials.json", "/credentials.db", "/access_tokens.db",
		"/msal_token_cache.json", "/.passwd-s3fs", "/.mc/config.json", "/.talos/config", "/.doppler.yaml", "/.modal.toml", "/ngrok.yml",
		"/adbkey", "/solana/id.json", "/key4.db", "/logins.json", "/cookies.sqlite", "/login data", "/wallet.dat", "/.fetchmailrc",
		"kubeconfig", "kubeconfig.yaml", "kubeconfig.yml", ".tfstate", ".tfstate.backup", ".ovpn",
	}
)

// secrecy is what a file's name says about it.
type secrecy uint8

const (
	notSecret         secrecy = iota
	secretByName              // an environment file or a private key
	secretIfKey               // a PEM file, which may hold only certificates
	secretIfUntracked         // a data file, which is a secret unless git tracks it
	secretIfFilled            // an agent's settings, which are one if a credential is written in them and git does not track them
)

func secrecyOf(file string) secrecy {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	switch {
	case isEnvFile(name):
		return secretByName
	case isCode(name) || extension == ".pub" || isExample(name):
		return notSecret
	case slices.Contains(keyExtensions, extension) && !strings.Contains(name, "public"), isSSHKey(name):
		return secretByName
	case extension == ".pem":
		return secretIfKey
	case isCredentialFile(file):
		return secretIfUntracked
	case (extension == "" || extension == name || slices.Contains(dataExtensions, extension)) && namedForSecret(file):
		return secretIfUntracked
	case slices.ContainsFunc(agentpaths.ServerFiles, func(known string) bool { return strings.HasSuffix(known, name) && path.Base(known) == name }):
		return secretIfFilled
	}
	return notSecret
}

// MayBeSecret reports whether a file's name is like that of a project secret.
func MayBeSecret(file string) bool {
	level := secrecyOf(file)
	return level != notSecret && level != secretIfFilled
}

// IsKeyOrEnvFile reports whether a file is named as a secret that stays one even if git tracks it.
func IsKeyOrEnvFile(file string) bool {
	level := secrecyOf(file)
	return level == secretByName || level == secretIfKey
}

// IsEnvFile reports whether a file is named as one that sets variables, such as .env.local.
func IsEnvFile(file string) bool { return isEnvFile(strings.ToLower(path.Base(file))) }

// isEnvFile takes a name in lower case.
func isEnvFile(name string) bool {
	rest, ok := strings.CutPrefix(name, ".env")
	if !ok {
		rest, ok = strings.CutPrefix(name, ".dev.vars")
	}
	kin := ok && (rest == "" || strings.IndexByte(".-_~*", rest[0]) >= 0) || strings.HasSuffix(name, ".env") || name == ".flaskenv"
	return kin && !isExample(name) && !isCode(name)
}

func isCredentialFile(file string) bool {
	name := "/" + strings.ToLower(path.Base(file))
	return slices.ContainsFunc(credentialFiles, func(end string) bool { return strings.HasSuffix(file, end) || strings.HasSuffix(name, end) })
}

func isExample(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '.' || c == '-' || c == '_' }) {
		if slices.Contains(exampleWords, word) {
			return true
		}
	}
	return false
}

func isSSHKey(name string) bool {
	kind, ok := strings.CutPrefix(name, "id_")
	return ok && slices.Contains([]string{"rsa", "dsa", "ecdsa", "ed25519"}, kind[:strings.IndexAny(kind+".", "._-")])
}

func namedForSecret(file string) bool {
	if slices.Contains([]string{"secrets", ".secrets", "credentials", ".credentials"}, path.Base(path.Dir(file))) {
		return true
	}
	name := path.Base(file)
	if extension := path.Ext(name); extension != name && extension != ".token" && extension != ".secret" {
		name = strings.TrimSuffix(name, extension)
	}
	squeezed := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
	for _, sign := range [...]string{"token", "secret", "cred", "passw", "apikey", "accesskey", "privatekey"} {
		if strings.Contains(squeezed, sign) {
			return secret.Named(name) || strings.HasSuffix(squeezed, "passwords")
		}
	}
	return strings.Contains(squeezed, "serviceaccount") || strings.Contains(squeezed, "firebaseadminsdk")
}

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
	if e.Search != nil && len(e.Search.Patterns) == 0 {
		return
	}
	// A search that names the file reads it, whatever it looks for.
	if e.Pattern == "" {
		if e.Secrets = a.secretsNamed(e); e.Secrets != nil {
			return
		}
	}
	glimpses := e.Search != nil && !seeksSecrets(e.Search)
	shown := func(file string) bool { return !skips(e.Search, file) && (!glimpses || wouldShow(e.Search, file)) }
	var copies []string
	switch {
	case e.Tree != nil && isDir(e.Location()):
		r, looks := reach{e.Location(), *e.Tree}, a.Sought != nil && e.Search != nil
		var files []string
		var err error
		if looks || len(r.Names) == 0 || slices.ContainsFunc(r.Names, func(name string) bool { return !isCode(name) }) {
			err = a.findFiles(r, r.root, func(file string) bool { return looks || MayBeSecret(file) }, &files)
		}
		candidates := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !MayBeSecret(file) || !shown(file) })
		e.Secrets = slices.Sorted(slices.Values(a.secretsAmong(a.opened(r, candidates))))
		if err != nil || a.ctx.Err() != nil {
			e.Secrets = append(e.Secrets, e.Path)
		} else if looks && e.Secrets == nil {
			copies = a.opened(r, a.copiesAmong(files, e.Search, maxLookUnder))
		}
	case e.Pattern != "" && a.secretsNamed(e) != nil:
		if shown(e.Path) {
			e.Secrets = []string{e.Path}
		}
	case a.Sought != nil && a.mayPrint(e):
		copies = a.copiesAmong([]string{e.Path}, e.Search, maxLookNamed)
	}
	if len(copies) > 0 {
		e.Secrets, e.Glimpse = copies, effect.ConfinedGlimpse
	} else if glimpses && len(e.Secrets) > 0 {
		e.Glimpse = a.glimpseOf(e.Secrets)
	}
}

func isCode(file string) bool { return slices.Contains(codeExtensions, path.Ext(file)) }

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

// NameSecrets marks the effects on files that are named like project secrets, without a look at the disk.
func NameSecrets(effects []effect.Effect) {
	for i := range effects {
		if e := &effects[i]; e.Rule == "" && e.Kind != effect.List && MayBeSecret(e.Path) {
			e.Secrets = []string{e.Path}
		}
	}
}
