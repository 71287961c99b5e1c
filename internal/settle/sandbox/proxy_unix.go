//go:build linux || darwin

package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"path"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/proxy"
	"github.com/stile/stile/internal/sys/textfile"
)

// proxyAddress is the same at each run where it can be, since build caches and daemons go by the environment.
const proxyAddress = "127.0.0.1:61080"

// offerProxy gives the program the user's package settings and, unless it has the machine's network, the proxy.
func offerProxy(_ context.Context, box *Box) (stop func(), err error) {
	if box.Hold == policy.HoldJail {
		return nil, nil
	}
	p := &proxy.Proxy{
		Settings:   box.packageSettings(),
		Registries: box.Registries && !box.Network, Hosts: box.Granted(effect.HostGrant),
		Refuse: func(what string, grant effect.Grant) { box.Refuse(Refusal{what, grant}) },
	}
	box.proxy = p
	for name, value := range p.Env {
		box.Setenv(name, value)
	}
	bundle, err := p.Vouch()
	if err != nil {
		return nil, fmt.Errorf("the proxy has no certificate: %w", err)
	}
	// Where no mount has taken care of it, npm can be pointed at a copy.
	forgetNpmrc := box.handOver([]byte(p.Files[box.System.Home+"/.npmrc"]), "NPM_CONFIG_USERCONFIG", "npm_config_userconfig")
	forgetBundle := box.handOver(bundle, "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "npm_config_cafile", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO")
	forget := func() { forgetNpmrc(); forgetBundle() }
	if box.Network {
		return forget, nil
	}
	if box.Isolated {
		p.Loopback = box.Dial
	}
	listener, err := box.listenForProxy()
	if err != nil {
		forget()
		return nil, fmt.Errorf("the proxy cannot listen: %w", err)
	}
	go p.Serve(listener)
	box.useProxy(listener.Addr().String())
	return func() { _ = listener.Close(); forget() }, nil
}

// listenForProxy returns the same listener each time. Without a network of its own, the sandbox need not be up yet.
func (b *Box) listenForProxy() (_ net.Listener, err error) {
	switch {
	case b.proxyListener != nil:
	case b.Isolated:
		b.proxyListener, err = b.Listen(proxyAddress)
	default:
		b.proxyListener, err = net.Listen("tcp", "127.0.0.1:0") //nolint:noctx // it does not wait
	}
	return b.proxyListener, err
}

func (b *Box) packageSettings() *proxy.Settings {
	if b.settings == nil {
		b.settings = proxy.ReadSettings(b.System.Home, os.Environ(), b.readUsersFile)
		b.settings.ForgetLocal(b.reserves)
	}
	return b.settings
}

// readUsersFile returns nothing for a file that the agent can change.
func (b *Box) readUsersFile(file string) string {
	sys := b.System
	text, err := textfile.ReadRegular(file)
	if err != nil || !sys.IsAbs(file) {
		return ""
	}
	file = sys.Real(file)
	if b.Workspace.Contains(sys, file) || sys.InSharedTemp(file) {
		return ""
	}
	return string(text)
}

// handOver puts text, if there is any, in a file that the variables name. Without it, the program fails by itself.
func (b *Box) handOver(text []byte, variables ...string) (forget func()) {
	if len(text) == 0 {
		return func() {}
	}
	file, err := os.CreateTemp(b.System.Temp, "stile-")
	if err != nil {
		return func() {}
	}
	_, _ = file.Write(text)
	_ = file.Close()
	for _, name := range variables {
		b.Setenv(name, file.Name())
	}
	return func() { _ = os.Remove(file.Name()) }
}

func (b *Box) useProxy(address string) {
	for _, name := range [...]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"} {
		b.Setenv(name, "http://"+address)
	}
	// These take the place of a proxy that a file names.
	for _, name := range [...]string{"npm_config_proxy", "npm_config_https_proxy", "PIP_PROXY", "CARGO_HTTP_PROXY"} {
		if b.proxy.HasUpstream() {
			b.Setenv(name, "http://"+address)
		}
	}
	for _, name := range [...]string{"NO_PROXY", "no_proxy"} {
		b.Setenv(name, "localhost,127.0.0.1,::1,0.0.0.0,.localhost")
	}
	// JAVA_TOOL_OPTIONS would reach every JVM, but each would print it.
	host, port, _ := net.SplitHostPort(address)
	jvm := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s", host, port)
	for _, name := range [...]string{"MAVEN_OPTS", "GRADLE_OPTS", "JAVA_OPTS"} {
		b.addOption(name, jvm)
	}
	b.addOption("MAVEN_OPTS", "-Daether.connector.http.useSystemProperties=true")
	// Node 22 warns at each start that it heeds the variables, and Node 18 refuses the flag that silences it.
	switch major := nodeMajor(b.Getenv("PATH")); {
	case major == "22":
		b.addOption("NODE_OPTIONS", "--disable-warning=UNDICI-EHPA")
		fallthrough
	case major != "", b.proxy.Hosts != nil:
		b.Setenv("NODE_USE_ENV_PROXY", "1")
	}
}

func (b *Box) addOption(name, option string) {
	b.Setenv(name, strings.TrimSpace(b.Getenv(name)+" "+option))
}

// nodeMajor reads the version of the first node on a PATH from its headers. A version manager's shim has none.
func nodeMajor(dirs string) string {
	for dir := range strings.SplitSeq(dirs, ":") {
		if _, err := os.Stat(dir + "/node"); err == nil {
			header, _ := textfile.ReadRegular(path.Join(dir, "../include/node/node_version.h"))
			_, rest, _ := strings.Cut(string(header), "#define NODE_MAJOR_VERSION ")
			major, _, _ := strings.Cut(rest, "\n")
			return major
		}
	}
	return ""
}
