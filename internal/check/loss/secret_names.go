package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/secret"
)

var (
	exampleWords = []string{"example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist", "schema"}
	// defaultWords make an example of a file of settings, but a default key or account is a real one.
	defaultWords   = []string{"default", "defaults"}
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
		"/credentials.json", "/service-account.json", "/service_account.json", "/client_secret.json", "/.kamal/secrets",
		"_accesskeys.csv", "/rootkey.csv", "kubeconfig", "kubeconfig.yaml", "kubeconfig.yml", ".tfstate", ".tfstate.backup", ".ovpn",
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
	case isCode(name):
		return notSecret
	case isCredentialFile(file):
		return secretIfUntracked
	case extension == ".pub" || hasWord(name, exampleWords):
		return notSecret
	case slices.Contains(keyExtensions, extension) && !strings.Contains(name, "public"), isSSHKey(name):
		return secretByName
	case extension == ".pem":
		return secretIfKey
	case hasWord(name, defaultWords):
		return notSecret
	case (extension == "" || extension == name || slices.Contains(dataExtensions, extension)) && namedForSecret(file):
		return secretIfUntracked
	case slices.ContainsFunc(agentpaths.ServerFiles, func(known string) bool { return path.Base(known) == name }):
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
	return kin && !hasWord(name, exampleWords) && !hasWord(name, defaultWords) && !isCode(name)
}

func isCredentialFile(file string) bool {
	name := "/" + strings.ToLower(path.Base(file))
	return slices.ContainsFunc(credentialFiles, func(end string) bool { return strings.HasSuffix(file, end) || strings.HasSuffix(name, end) })
}

func hasWord(name string, words []string) bool {
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '.' || c == '-' || c == '_' }) {
		if slices.Contains(words, word) {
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

func isCode(file string) bool { return slices.Contains(codeExtensions, path.Ext(file)) }

// NameSecrets marks the effects on files that are named like project secrets, without a look at the disk.
func NameSecrets(effects []effect.Effect) {
	for i := range effects {
		if e := &effects[i]; e.Rule == "" && e.Kind != effect.List && MayBeSecret(e.Path) {
			e.Secrets = []string{e.Path}
		}
	}
}
