package proxy

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/ports"
	"github.com/stile/stile/internal/sys/secret"
)

// Settings are what the user has told their package managers.
type Settings struct {
	// Env holds the settings that confined code could not otherwise read, with no credentials.
	Env map[string]string
	// Files holds, by their paths, the user's files of settings with no credentials.
	Files map[string]string
	// Bare holds the same for files that are not hidden, but have credentials in an address.
	Bare map[string]string

	mirrors []mirror
	// ownProxy is the one that a file names. The environment's comes first.
	ownProxy   *url.URL
	proxyInEnv bool
	// authorities are files of certificates that the user trusts.
	authorities []string
}

// A mirror is a registry that the user has named, with the header for the downloads under it, if they need one.
type mirror struct {
	url           *url.URL
	authorization string
}

// ReadSettings takes them from the agent's environment and the user's files. Read returns nothing for a file that the agent can change.
func ReadSettings(home string, environ []string, read func(file string) string) *Settings {
	s := &Settings{Env: map[string]string{}, Files: map[string]string{}, Bare: map[string]string{}}
	env := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
		tool, _, _ := strings.Cut(strings.ToUpper(name), "_")
		if slices.Contains([]string{"NPM", "PNPM", "YARN", "COREPACK", "BUN", "PIP", "UV", "GOPROXY", "GOSUMDB", "CARGO", "RUSTUP"}, tool) && !strings.HasPrefix(name, "npm_package_") {
			if public := s.add(name, value); public != value {
				s.Env[name] = public
			}
		}
	}
	s.proxyInEnv = cmp.Or(env["HTTPS_PROXY"], env["https_proxy"], env["HTTP_PROXY"], env["http_proxy"]) != ""
	config := cmp.Or(env["XDG_CONFIG_HOME"], home+"/.config")
	cargo := cmp.Or(env["CARGO_HOME"], home+"/.cargo")
	for _, file := range []string{
		"/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", home + "/.yarnrc", home + "/.bunfig.toml", config + "/pnpm/rc",
		"/etc/pip.conf", home + "/.pip/pip.conf", config + "/pip/pip.conf", home + "/Library/Application Support/pip/pip.conf", env["PIP_CONFIG_FILE"],
		"/etc/uv/uv.toml", config + "/uv/uv.toml", cmp.Or(env["GOENV"], config+"/go/env"), home + "/Library/Application Support/go/env",
		cargo + "/config.toml", cargo + "/config", home + "/.gemrc", home + "/.bundle/config", home + "/.condarc",
	} {
		text := read(file)
		if bare := s.readAddresses(text); bare != text {
			s.Bare[file] = bare
		}
	}
	for file, public := range map[string]func(text string, env map[string]string) string{
		cmp.Or(env["NPM_CONFIG_USERCONFIG"], env["npm_config_userconfig"], home+"/.npmrc"): s.readNpmrc,
		home + "/.yarnrc.yml": s.readYarnrc, home + "/.m2/settings.xml": s.readMaven, home + "/.gradle/gradle.properties": readGradle,
	} {
		if text := read(file); text != "" {
			s.Files[file] = public(text, env)
		}
	}
	s.readNetrc(read(cmp.Or(env["NETRC"], home+"/.netrc")))
	s.authorities = append(s.authorities, env["SSL_CERT_FILE"], env["NODE_EXTRA_CA_CERTS"], env["REQUESTS_CA_BUNDLE"])
	return s
}

// cutSetting splits a line of an INI, TOML or YAML file. One that continues a list has no key.
func cutSetting(line string) (key, value string) {
	line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
		return "", ""
	}
	at := strings.IndexAny(line, "= ")
	if at < 0 || strings.Contains(line[:at], "://") {
		return "", line
	}
	return strings.TrimSuffix(line[:at], ":"), strings.Trim(line[at:], `= "'`)
}

// add notes the addresses in a setting, and returns its value without their credentials.
func (s *Settings) add(key, value string) (public string) {
	key, public = strings.ToLower(key), value
	if strings.HasSuffix(key, "cafile") || key == "cert" || key == "pip_cert" {
		s.authorities = append(s.authorities, value)
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t\n,|\"'", r) }) {
		word = word[max(strings.Index(word, "https://"), strings.Index(word, "http://"), 0):]
		u, err := url.Parse(word)
		if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			continue
		}
		m := mirror{url: u}
		if u.User != nil {
			bare := *u
			bare.User, m.authorization = nil, basicOf(u.User)
			public = strings.Replace(public, word, bare.String(), 1)
		}
		switch {
		case strings.HasSuffix(key, "proxy") && key != "goproxy":
			s.ownProxy = u
		case !strings.Contains(key, "init"): // such as the author's home page
			s.mirrors = append(s.mirrors, m)
		}
	}
	return public
}

// readAddresses notes the addresses in a file, and returns it without their credentials, and without the comments that have any.
func (s *Settings) readAddresses(text string) (public string) {
	for line := range strings.Lines(text) {
		if key, value := cutSetting(line); value != "" || !secret.Within(line) {
			public += strings.Replace(line, value, s.add(key, value), 1)
		}
	}
	return public
}

// withoutSecrets notes the addresses in a line, and returns what confined code may see of it.
func (s *Settings) withoutSecrets(line string) string {
	key, value := cutSetting(line)
	line = strings.Replace(strings.TrimRight(line, "\r\n"), value, s.add(key, value), 1)
	setting := key != "" && value != "" || strings.HasSuffix(line, ":")
	named := effect.WildcardAny(strings.ToLower(line), "*token*", "*password*", "*secret*", "*_auth*", "*authident*", "key*", "*api*key*=*", "otp*")
	if !setting || named || secret.Within(line) {
		return ""
	}
	return line + "\n"
}

func (s *Settings) readNpmrc(text string, env map[string]string) (public string) {
	logins := map[string]map[string]string{} // by the registry's address, which lacks its scheme
	for line := range strings.Lines(text) {
		key, value := cutSetting(line)
		place, field := "//registry.npmjs.org/", key
		if at := strings.LastIndexByte(key, ':'); at > 0 && strings.HasPrefix(key, "//") {
			place, field = key[:at], key[at+1:]
		}
		if field != key || strings.HasPrefix(key, "_") {
			if logins[place] == nil {
				logins[place] = map[string]string{}
			}
			logins[place][field] = expand(value, env)
			continue
		}
		public += s.withoutSecrets(line)
	}
	for place, login := range logins {
		u, err := url.Parse("https:" + place)
		if err != nil {
			continue
		}
		if slices.ContainsFunc(s.mirrors, func(m mirror) bool { return m.url.Scheme == "http" && m.url.Host == u.Host }) {
			u.Scheme = "http"
		}
		password, _ := base64.StdEncoding.DecodeString(login["_password"]) // the registry will refuse a bad one
		switch {
		case login["_authToken"] != "":
			s.mirrors = append(s.mirrors, mirror{u, "Bearer " + login["_authToken"]})
		case login["_auth"] != "":
			s.mirrors = append(s.mirrors, mirror{u, "Basic " + login["_auth"]})
		case len(password) > 0:
			s.mirrors = append(s.mirrors, mirror{u, basicOf(url.UserPassword(login["username"], string(password)))})
		}
	}
	return public
}

// readYarnrc takes the token of the default registry only.
func (s *Settings) readYarnrc(text string, env map[string]string) (public string) {
	top := map[string]string{}
	for line := range strings.Lines(text) {
		if key, value := cutSetting(line); !strings.HasPrefix(line, " ") {
			top[key] = value
		}
		public += s.withoutSecrets(line)
	}
	if u, err := url.Parse(cmp.Or(top["npmRegistryServer"], "https://registry.yarnpkg.com")); err == nil && top["npmAuthToken"] != "" {
		s.mirrors = append(s.mirrors, mirror{u, "Bearer " + expand(top["npmAuthToken"], env)})
	}
	return public
}

// readMaven keeps the repositories. It takes no credentials, since a JVM would not trust the proxy with them.
func (s *Settings) readMaven(text string, _ map[string]string) string {
	type repository struct {
		ID       string `xml:"id"`
		MirrorOf string `xml:"mirrorOf,omitempty"`
		URL      string `xml:"url"`
	}
	var settings struct {
		XMLName  xml.Name     `xml:"settings"`
		Local    string       `xml:"localRepository,omitempty"`
		Mirrors  []repository `xml:"mirrors>mirror"`
		Profiles []struct {
			ID           string       `xml:"id"`
			Active       bool         `xml:"activation>activeByDefault"`
			Repositories []repository `xml:"repositories>repository"`
			Plugins      []repository `xml:"pluginRepositories>pluginRepository"`
		} `xml:"profiles>profile"`
		Active []string `xml:"activeProfiles>activeProfile"`
	}
	_ = xml.Unmarshal([]byte(text), &settings) // what does not parse is left out
	lists := [][]repository{settings.Mirrors}
	for _, profile := range settings.Profiles {
		lists = append(lists, profile.Repositories, profile.Plugins)
	}
	for _, list := range lists {
		for i := range list {
			list[i].URL = s.add("url", list[i].URL)
		}
	}
	public, _ := xml.Marshal(settings) // text always can be
	return string(public)
}

// readGradle keeps Gradle's own settings. Any other property may be a credential.
func readGradle(text string, _ map[string]string) (public string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "org.gradle.") {
			public += new(Settings).withoutSecrets(line)
		}
	}
	return public
}

// readNetrc gives the mirrors their logins. It opens no host.
func (s *Settings) readNetrc(text string) {
	words, entry := strings.Fields(text), map[string]string{}
	for i := 0; i+1 < len(words); i += 2 {
		if words[i] == "machine" || words[i] == "default" {
			clear(entry)
		}
		entry[words[i]] = words[i+1]
		for j, m := range s.mirrors {
			if m.authorization == "" && m.url.Hostname() == entry["machine"] && entry["login"] != "" && entry["password"] != "" {
				s.mirrors[j].authorization = basicOf(url.UserPassword(entry["login"], entry["password"]))
			}
		}
	}
}

// expand replaces a value that is written as ${NAME}.
func expand(value string, env map[string]string) string {
	if name, ok := strings.CutPrefix(value, "${"); ok {
		return env[strings.TrimRight(name, "?}")]
	}
	return value
}

func basicOf(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// upstream returns the user's own proxy for a URL, or nil.
func (s *Settings) upstream(u *url.URL) (*url.URL, error) {
	if ports.IsLocal(u.Hostname()) {
		return nil, nil
	}
	if s.proxyInEnv {
		return http.ProxyFromEnvironment(&http.Request{URL: u})
	}
	return s.ownProxy, nil
}

// guardedAt returns the mirror at an address, if it takes credentials.
func (p *Proxy) guardedAt(address string) *url.URL {
	for _, m := range p.mirrors {
		if p.Registries && m.authorization != "" && addressOf(m.url) == address && (m.url.Scheme == "http" || p.certificate != nil) {
			return m.url
		}
	}
	return nil
}

// authorizationFor returns the credentials of the innermost mirror that a request downloads from.
func (s *Settings) authorizationFor(r *http.Request) (authorization string) {
	file, longest := r.URL.Path, -1
	for _, m := range s.mirrors {
		// A Python index keeps its files beside its list.
		under := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(m.url.Path, "/"), "/simple"), "/+simple") + "/"
		if m.authorization != "" && m.url.Scheme == r.URL.Scheme && addressOf(m.url) == addressOf(r.URL) && strings.HasPrefix(file, under) && len(under) > longest {
			authorization, longest = m.authorization, len(under)
		}
	}
	plain := path.Clean(file) == strings.TrimSuffix(file, "/") && !strings.ContainsAny(file, `\;%`)
	if r.Method != http.MethodGet && r.Method != http.MethodHead || r.ContentLength != 0 || !plain || accountPages().MatchString(file) {
		return ""
	}
	return authorization
}

// accountPages are those at which registries show or make tokens.
var accountPages = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)/-/(npm|user|org|v1)/|/api/(security/|npm/auth/?$|npm/[^/]+/auth/[^-])|/access/api/`)
})

// HasUpstream reports whether a package manager's own settings name a proxy.
func (s *Settings) HasUpstream() bool { return s.ownProxy != nil }

// ForgetLocal drops the mirrors on this machine whose ports are reserved.
func (s *Settings) ForgetLocal(reserved func(port uint16) bool) {
	s.mirrors = slices.DeleteFunc(s.mirrors, func(m mirror) bool {
		port, _ := strconv.ParseUint(m.url.Port(), 10, 16) // none that is reserved goes without saying
		return ports.IsLocal(m.url.Hostname()) && reserved(uint16(port))
	})
}
