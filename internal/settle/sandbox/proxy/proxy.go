// Package proxy is confined code's way to other machines. One port speaks CONNECT, plain HTTP and SOCKS5.
package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/ports"
)

// Proxy passes on connections to the hosts that are open to one sandbox.
type Proxy struct {
	*Settings
	// Registries opens the public registries and the user's mirrors.
	Registries bool
	// Hosts are the values of the host grants.
	Hosts []string
	// Loopback dials the sandbox's own. It is nil if the sandbox has none.
	Loopback func(address string) (net.Conn, error)
	// Refuse is told what was refused, and the grant that would allow it, if any.
	Refuse func(what string, grant effect.Grant)

	certificate *tls.Certificate // for the mirrors that take credentials
	transport   transport
}

// Serve returns when the listener is closed.
func (p *Proxy) Serve(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func() {
			client := buffered{conn, bufio.NewReader(conn)}
			if first, _ := client.Peek(1); string(first) == socksVersion {
				p.serveSOCKS(client)
			} else {
				serveHTTP(client, p.handle)
			}
		}()
	}
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		p.forward(w, r)
		return
	}
	conn, rest, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	p.tunnel(buffered{conn, rest.Reader}, addressOf(r.URL), func(err error) {
		reply := "200 Connection established\r\n\r\n"
		if err != nil {
			reply = strconv.Itoa(statusOf(err)) + " " + http.StatusText(statusOf(err)) + "\r\nContent-Length: 0\r\n\r\n"
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 "+reply) // the client may be gone
	})
}

// tunnel joins a client to an address, after answering whether it can.
func (p *Proxy) tunnel(client net.Conn, address string, answer func(error)) {
	if origin := p.guardedAt(address); origin != nil {
		answer(nil)
		p.intercept(client, origin)
		return
	}
	server, err := p.connect(context.Background(), address)
	answer(err)
	if err != nil {
		_ = client.Close() // it has its answer
		return
	}
	ports.Splice(client, server, func() {})
}

// ServeLocal takes over a connection to a port of this machine, if one of the user's mirrors is there. Pass sends it on untouched.
func (p *Proxy) ServeLocal(client net.Conn, port uint16, pass func()) bool {
	for _, m := range p.mirrors {
		if p.Registries && ports.IsLocal(m.url.Hostname()) && m.url.Port() == strconv.Itoa(int(port)) {
			if origin := p.guardedAt(addressOf(m.url)); origin != nil {
				p.intercept(client, origin)
			} else {
				pass()
			}
			return true
		}
	}
	return false
}

// intercept reads the requests to a mirror that takes credentials, so that they can be added outside.
// The client uses the mirror's real address, which is then the one in its lockfile.
func (p *Proxy) intercept(client net.Conn, origin *url.URL) {
	if origin.Scheme == "https" {
		client = tls.Server(client, &tls.Config{Certificates: []tls.Certificate{*p.certificate}})
	}
	serveHTTP(client, func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme, r.URL.Host, r.URL.Opaque = origin.Scheme, origin.Host, ""
		p.forward(w, r)
	})
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	authorization := ""
	if p.Registries {
		authorization = p.authorizationFor(r)
	}
	reverse := httputil.ReverseProxy{
		Transport: p.roundTripper(), FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.Host, r.Out.URL.RawQuery = "", r.In.URL.RawQuery
			if authorization != "" {
				r.Out.Header.Set("Authorization", authorization)
				r.Out.Header.Del("X-Http-Method-Override")
			}
		},
		ModifyResponse: func(reply *http.Response) error {
			if authorization != "" {
				reply.Header.Del("Set-Cookie") // which would be as good as the credentials
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "stile's proxy: "+err.Error(), statusOf(err))
		},
	}
	reverse.ServeHTTP(w, r)
}

func statusOf(err error) int {
	if errors.Is(err, errRefused) {
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}

// addressOf returns a URL's host and port in one spelling.
func addressOf(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

const socksVersion = "\x05"

// serveSOCKS serves the CONNECT command of RFC 1928, with no authentication.
func (p *Proxy) serveSOCKS(client buffered) {
	var failure error
	next := func(n byte) []byte {
		field := make([]byte, n)
		if failure == nil {
			_, failure = io.ReadFull(client, field)
		}
		return field
	}
	next(next(2)[1]) // the ways in which the client could authenticate
	_, _ = io.WriteString(client, socksVersion+"\x00")
	const connect, ipv4, name, ipv6 = 1, 1, 3, 4
	head, host := next(4), ""
	switch head[3] {
	case ipv4:
		host = net.IP(next(net.IPv4len)).String()
	case ipv6:
		host = net.IP(next(net.IPv6len)).String()
	case name:
		host = strings.ToLower(string(next(next(1)[0])))
	}
	port := binary.BigEndian.Uint16(next(2))
	if failure != nil || head[1] != connect || host == "" {
		_ = client.Close() // there is nothing to answer
		return
	}
	p.tunnel(client, net.JoinHostPort(host, strconv.Itoa(int(port))), func(err error) {
		status := "\x00"
		if err != nil {
			status = "\x02" // not allowed
		}
		_, _ = io.WriteString(client, socksVersion+status+"\x00\x01\x00\x00\x00\x00\x00\x00") // the client may be gone
	})
}

// buffered is a connection that has been read ahead.
type buffered struct {
	net.Conn
	*bufio.Reader
}

func (b buffered) Read(into []byte) (int, error) { return b.Reader.Read(into) }

func (b buffered) CloseWrite() error {
	if half, ok := b.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// serveHTTP serves one connection, in the background.
func serveHTTP(conn net.Conn, handle http.HandlerFunc) {
	server := http.Server{Handler: handle, ErrorLog: log.New(io.Discard, "", 0)} //nolint:gosec // a slow client holds up only its own run
	_ = server.Serve(&oneConnection{conn, conn.LocalAddr()})                     // it fails at the second Accept
}

type oneConnection struct {
	conn    net.Conn
	address net.Addr
}

func (l *oneConnection) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (l *oneConnection) Addr() net.Addr { return l.address }
func (*oneConnection) Close() error     { return nil }
