package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/ports"
)

// registries leaves out hosts on which anyone can receive data, such as GitHub and the clouds' storage.
var registries = []string{
	"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io",
	"pypi.org", "pypi.python.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
	"proxy.golang.org", "sum.golang.org", "vuln.go.dev",
	"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
	"repo.maven.apache.org", "repo1.maven.org", "maven.google.com", "dl.google.com", "repo.clojars.org",
	"plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org", "downloads.gradle.org",
	"rubygems.org", "index.rubygems.org", "api.nuget.org", "packagist.org", "repo.packagist.org",
	"repo.hex.pm", "builds.hex.pm", "pub.dev", "hackage.haskell.org", "cdn.cocoapods.org", "cloud.r-project.org", "www.cpan.org",
}

var errRefused = errors.New("the sandbox does not let this command reach that host")

const dialTimeout = 30 * time.Second

// admit returns an error, and reports it, unless an address is open to the sandbox.
func (p *Proxy) admit(address string) error {
	host, port, _ := net.SplitHostPort(address) // a bad one matches nothing
	web, name := port == "443" || port == "80", strings.TrimSuffix(address, ":"+port)
	ip, _ := netip.ParseAddr(host)
	switch {
	case p.isMirror(address), ports.IsLocal(host) && p.Loopback != nil:
		return nil
	case ports.IsLocal(host), isInternal(ip):
		return p.refuseInternal(address)
	case p.Registries && web && slices.Contains(registries, host), slices.Contains(p.Hosts, name), slices.Contains(p.Hosts, address):
		return nil
	case !web:
		name = address
	}
	// Confined code chose the name, and the agent will read it.
	const longestName = 253
	if grant, err := effect.ParseGrant("host " + name); err == nil && len(host) <= longestName {
		p.Refuse("a connection to "+grant.Value, grant)
	}
	return errRefused
}

func (p *Proxy) isMirror(address string) bool {
	return p.Registries && slices.ContainsFunc(p.mirrors, func(m mirror) bool { return addressOf(m.url) == address })
}

func (p *Proxy) refuseInternal(address string) error {
	if grant, err := effect.ParseGrant("host " + address); err == nil {
		p.Refuse("a connection to "+grant.Value+", which is this machine or its cloud's own service", effect.Grant{})
	}
	return errRefused
}

// isInternal reports whether an address is this machine's, or one at which clouds hand out its credentials.
func isInternal(ip netip.Addr) bool {
	if !ip.IsValid() {
		return false
	}
	ip = ip.Unmap().WithZone("")
	own, _ := net.InterfaceAddrs() // loopback is known without them
	return !ip.IsGlobalUnicast() || slices.Contains([]string{"fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16"}, ip.String()) ||
		slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), ip.String()+"/") })
}

// connect opens a stream to an address, if that is open to the sandbox.
func (p *Proxy) connect(ctx context.Context, address string) (net.Conn, error) {
	if err := p.admit(address); err != nil {
		return nil, err
	}
	upstream, err := p.upstream(&url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case upstream != nil:
		return p.connectThrough(ctx, upstream, address)
	}
	return p.dial(ctx, "tcp", address)
}

// dial checks the very address that it connects to, so a name cannot change its meaning in between.
func (p *Proxy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	switch host, port, _ := net.SplitHostPort(address); {
	case p.isMirror(address):
	case ports.IsLocal(host) && p.Loopback != nil:
		return p.Loopback("localhost:" + port)
	default:
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if at, err := netip.ParseAddrPort(resolved); err != nil || isInternal(at.Addr()) {
				return p.refuseInternal(address)
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// connectThrough asks the user's own proxy for a tunnel.
func (p *Proxy) connectThrough(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", addressOf(upstream))
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname(), RootCAs: p.roots()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if upstream.User != nil {
		request.Header.Set("Proxy-Authorization", basicOf(upstream.User))
	}
	server := buffered{conn, bufio.NewReader(conn)}
	_ = request.Write(conn)                                 // the reply then fails too
	reply, err := http.ReadResponse(server.Reader, request) //nolint:bodyclose // its body is the tunnel
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("your own proxy answered %s", reply.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return server, nil
}

// A transport sends the requests that the proxy reads.
type transport struct {
	once             sync.Once
	proxy            *Proxy
	direct, upstream *http.Transport
}

func (p *Proxy) roundTripper() http.RoundTripper {
	t := &p.transport
	t.once.Do(func() {
		t.proxy = p
		t.direct = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: dialTimeout, TLSClientConfig: &tls.Config{RootCAs: p.roots()}}
		t.upstream = t.direct.Clone()
		t.direct.DialContext = p.dial
		t.upstream.Proxy = func(r *http.Request) (*url.URL, error) { return p.upstream(r.URL) }
	})
	return t
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := t.proxy.admit(addressOf(r.URL)); err != nil {
		return nil, err
	}
	if upstream, _ := t.proxy.upstream(r.URL); upstream != nil {
		return t.upstream.RoundTrip(r)
	}
	return t.direct.RoundTrip(r)
}
