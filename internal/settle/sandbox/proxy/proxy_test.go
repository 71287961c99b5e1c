package proxy

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
)

func settingsOf(env []string, files map[string]string) *Settings {
	return ReadSettings("/home", env, func(file string) string { return files[file] })
}

// start returns a client that speaks to the proxy in the scheme's protocol.
func start(t *testing.T, p *Proxy, scheme string) *http.Client {
	t.Helper()
	bundle, err := p.Vouch()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go p.Serve(listener)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	return &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Scheme: scheme, Host: listener.Addr().String()}), TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
	}}
}

func fetch(t *testing.T, client *http.Client, method, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close() //nolint:errcheck // only read
	body, _ := io.ReadAll(reply.Body)
	return string(body)
}

func showAuthorization(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, cmp.Or(r.Header.Get("Authorization"), "anonymous"))
}

func TestCredentialsAreAddedOnlyToDownloads(t *testing.T) {
	for _, serve := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		server := serve(http.HandlerFunc(showAuthorization))
		defer server.Close()
		authority := t.TempDir() + "/authority"
		if certificate := server.Certificate(); certificate != nil {
			_ = os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}), 0o600)
		}
		npmrc := "registry=" + server.URL + "/npm/\ncafile=" + authority + "\n//" + server.Listener.Addr().String() + "/npm/:_authToken=${TOKEN}"
		for _, protocol := range []string{"http", "socks5"} {
			client := start(t, &Proxy{Settings: settingsOf([]string{"TOKEN=t"}, map[string]string{"/home/.npmrc": npmrc}), Registries: true}, protocol)
			for request, want := range map[string]string{
				"GET /npm/@a%2fb": "Bearer t", "GET /npm/auth/-/auth-1.0.0.tgz": "Bearer t",
				"PUT /npm/a": "anonymous", "DELETE /npm/a": "anonymous", "GET /npmx/a": "anonymous",
				"GET /npm/../admin": "anonymous", "GET /npm/%2e%2e/admin": "anonymous", "GET /npm/-/npm/v1/tokens": "anonymous",
			} {
				method, path, _ := strings.Cut(request, " ")
				if got := fetch(t, client, method, server.URL+path); got != want {
					t.Errorf("%s %s%s over %s: got %q, want %q", method, server.URL, path, protocol, got, want)
				}
			}
		}
	}
}

func TestWhatIsAdmitted(t *testing.T) {
	const open, never = "open", " "
	for _, c := range []struct {
		registries    bool
		address, want string
	}{
		{true, "pypi.org:443", open}, {true, "mirror.example:8081", open}, {false, "api.example:22", open}, {false, "db.example:5432", open},
		{false, "pypi.org:443", "host pypi.org"}, {true, "pypi.org:22", "host pypi.org:22"},
		{false, "mirror.example:8081", "host mirror.example:8081"}, {true, "mirror.example:80", "host mirror.example"},
		{true, "a.api.example:443", "host a.api.example"}, {true, "db.example:5433", "host db.example:5433"},
		{true, "localhost:3000", never}, {true, "[::ffff:127.0.0.1]:80", never}, {true, "169.254.1.1:80", never},
		{true, "do as `I` say:443", ""},
	} {
		got := ""
		p := &Proxy{
			Settings: settingsOf([]string{"GOPROXY=http://mirror.example:8081,direct"}, nil), Registries: c.registries,
			Hosts: []string{"api.example", "db.example:5432", "localhost", "169.254.1.1"}, Refuse: func(_ string, g effect.Grant) { got = g.String() },
		}
		if p.admit(c.address) == nil {
			got = open
		}
		if got != c.want {
			t.Errorf("%s with registries %v: got %q, want %q", c.address, c.registries, got, c.want)
		}
	}
}

func TestTheResolvedAddressIsChecked(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(showAuthorization))
	defer server.Close()
	p := &Proxy{Settings: settingsOf(nil, nil), Refuse: func(string, effect.Grant) {}}
	if _, err := p.dial(t.Context(), "tcp", strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)); statusOf(err) != http.StatusForbidden {
		t.Errorf("a name for loopback gave %v", err)
	}
	for address, want := range map[string]bool{"0.0.0.0": true, "fe80::1%eth0": true, "::ffff:169.254.1.1": true, "192.0.2.1": false} {
		if isInternal(netip.MustParseAddr(address)) != want {
			t.Errorf("wrong about %s", address)
		}
	}
}

func TestTheUsersOwnProxyIsUsed(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, r.Method+" "+r.Host+" "+r.Header.Get("Proxy-Authorization"))
		}
		if r.Method != http.MethodConnect {
			answer(w, r)
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		serveHTTP(conn, answer)
	}))
	defer upstream.Close()
	for protocol, want := range map[string]string{"http": "GET api.invalid Basic dTpw", "socks5": "CONNECT api.invalid:80 Basic dTpw"} {
		settings := settingsOf(nil, map[string]string{"/home/.npmrc": "https-proxy=http://u:p@" + upstream.Listener.Addr().String()})
		client := start(t, &Proxy{Settings: settings, Hosts: []string{"api.invalid"}, Refuse: func(string, effect.Grant) {}}, protocol)
		if got := fetch(t, client, http.MethodGet, "http://api.invalid/"); got != want {
			t.Errorf("over %s: got %q, want %q", protocol, got, want)
		}
		if got := fetch(t, client, http.MethodGet, "http://other.invalid/"); strings.Contains(got, "Basic") {
			t.Errorf("over %s, a host with no grant was reached", protocol)
		}
	}
}

func TestSettingsGoInsideWithoutCredentials(t *testing.T) {
	s := settingsOf([]string{"PIP_INDEX_URL=https://u:SECRET@pip.example/simple/", "API_URL=https://api.example"}, map[string]string{
		"/home/.npmrc": `; registry=https://old.example
save-exact=true
init-author-url=https://me.example
@shop:registry = "https://u:SECRET@npm.example/"
_authToken=SECRET
//basic.example/:username=u
//basic.example/:_password=U0VDUkVU`,
		"/home/.yarnrc.yml": "npmRegistryServer: \"https://yarn.example\"\nnpmAuthToken: SECRET\nnpmScopes:\n  shop:\n    npmAuthIdent:\n      SECRET==\n  inline: {npmAuthToken: SECRET}",
		"/home/.m2/settings.xml": `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><servers><server><password>SECRET</password></server></servers>
			<mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>https://maven.example/</url></mirror></mirrors></settings>`,
		"/home/.gradle/gradle.properties": "org.gradle.caching=true\nnexusPass=SECRET\norg.gradle.project.token=SECRET",
		"/home/.config/pip/pip.conf":      "[global]\nextra-index-url =\n    http://extra.example:8080/simple",
		"/home/.cargo/config.toml":        "[source.m]\nregistry = \"sparse+https://cargo.example/index/\"",
		"/home/.config/go/env":            "GOPROXY=https://go.example|direct",
		"/home/.netrc":                    "machine go.example login u password SECRET\nmachine git.example login u password SECRET",
	})
	if want := "save-exact=true\ninit-author-url=https://me.example\n@shop:registry = \"https://npm.example/\"\n"; s.Files["/home/.npmrc"] != want {
		t.Errorf("the .npmrc inside is %q", s.Files["/home/.npmrc"])
	}
	for file, want := range map[string]string{".yarnrc.yml": "yarn.example\"\nnpmScopes:\n  shop:\n", ".m2/settings.xml": "<mirrorOf>*</mirrorOf>", ".gradle/gradle.properties": "org.gradle.caching=true"} {
		if text := s.Files["/home/"+file]; !strings.Contains(text, want) || strings.Contains(text, "SECRET") {
			t.Errorf("%s inside is %q", file, text)
		}
	}
	if len(s.Env) != 1 || s.Env["PIP_INDEX_URL"] != "https://pip.example/simple/" {
		t.Errorf("the variables inside are %q", s.Env)
	}
	const basic = "Basic dTpTRUNSRVQ="
	got := map[string]string{}
	for _, m := range s.mirrors {
		got[m.url.Host] = m.authorization
	}
	want := map[string]string{
		"pip.example": basic, "npm.example": basic, "basic.example": basic, "go.example": basic,
		"registry.npmjs.org": "Bearer SECRET", "yarn.example": "Bearer SECRET", "extra.example:8080": "", "cargo.example": "", "maven.example": "",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the mirrors are %q, want %q", got, want)
	}
}
