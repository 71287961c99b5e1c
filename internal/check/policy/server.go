package policy

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// answerRoutes answer requests, and so are closed at any address.
var answerRoutes = []string{"*/api/approvals/*/approve*", "*/api/approvals/*/deny*", "*/api/approvals/*/remember*", "*/api/approvals/expire-stale*"}

func mayConnect(e *effect.Effect) bool {
	return e.Kind == effect.Fetch || e.Kind == effect.Send || e.Kind == effect.Unknown
}

// callsServer reports whether the effect reaches for the page or the API by which a person answers.
func (r *Request) callsServer(e *effect.Effect) bool {
	if !mayConnect(e) {
		return false
	}
	text := strings.ToLower(e.Target)
	if slices.ContainsFunc(answerRoutes, func(glob string) bool { return effect.Wildcard(glob, text) }) {
		return true
	}
	switch {
	case e.Kind == effect.Fetch:
	case r.Call.Op == "": // such as a browser, which may be signed in
		text += "\n" + strings.ToLower(e.Source+"\n"+string(r.Call.Input))
	default: // the address may be any of the words
		text += "\n" + strings.ToLower(e.Source)
	}
	return slices.ContainsFunc(r.Places.servers, func(address string) bool { return mentions(text, address) })
}

// mentions reports whether text holds the address as HOST:PORT, HOST PORT or
// HOST/PORT, under any name for this machine.
func mentions(text, address string) bool {
	colon := strings.LastIndexByte(address, ':')
	if colon < 0 {
		return false
	}
	bound, port := strings.Trim(address[:colon], "[]"), address[colon+1:]
	pieces := strings.Split(text, port)
	for i := 1; i < len(pieces); i++ {
		before, after := strings.TrimRight(pieces[i-1], "0"), pieces[i]
		if before == "" || after != "" && strings.ContainsAny(after[:1], digits) {
			continue
		}
		before, separator := before[:len(before)-1], before[len(before)-1]
		switch host := lastHost(before); {
		case separator == ':' && (host == "" && !strings.HasSuffix(before, `"`) || mayBeServer(host, bound)):
			return true
		case (separator == ' ' || separator == '/') && strings.ContainsAny(host, ".:") && isThisMachine(host, bound), host == "localhost":
			return true
		}
	}
	return false
}

const digits = "0123456789"

// lastHost returns the name or the address with which text ends.
func lastHost(text string) string {
	if inner, ok := strings.CutSuffix(text, "]"); ok {
		return inner[strings.LastIndexByte(inner, '[')+1:]
	}
	host := text[len(strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz.-"+digits)):]
	return strings.TrimSuffix(host, ".")
}

// mayBeServer also counts a number in another notation, such as 127.1, and any
// host at all for a server that listens on every interface.
func mayBeServer(host, bound string) bool {
	_, notIP := netip.ParseAddr(host)
	isNumber := host != "" && strings.Trim(host, "."+digits) == "" || strings.HasPrefix(host, "0x")
	return isThisMachine(host, bound) || notIP != nil && isNumber || host != "" && ipOf(bound).IsUnspecified()
}

func isThisMachine(host, bound string) bool {
	ip := ipOf(host)
	return host == bound || strings.HasSuffix("."+host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// ipOf returns the zero address for a host that is a name.
func ipOf(host string) netip.Addr {
	ip, _ := netip.ParseAddr(host)
	return ip.Unmap()
}
