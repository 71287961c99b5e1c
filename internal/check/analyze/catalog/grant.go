package catalog

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// grantLine is what a block's grant lines say: a family, and the only operations of an API that belong to it.
type grantLine struct {
	family     effect.Family
	operations []string
}

// noGrant is the family by which a block takes a command out of the one that it inherits.
const noGrant effect.Family = "none"

func parseGrant(line section) (grantLine, error) {
	name, operations, _ := strings.Cut(line.args, " ")
	if family := effect.Family(name); family == noGrant || slices.Contains(effect.Families(), family) {
		return grantLine{family, strings.Fields(operations)}, nil
	}
	return grantLine{}, line.errorf("unknown family %q", name)
}

// Scope is the family that a command belongs to, and as much of its place as its words give.
type Scope struct {
	Family effect.Family
	// Place is empty if the command's directory gives it.
	Place string
	// Files are the compose files that the command names.
	Files []string
}

// planGrant says which grant would cover the command. A secret in what it sends rules out any.
func (m *match) planGrant(p *Plan, all []argument) {
	if slices.ContainsFunc(all, func(a argument) bool { return a.value.From&effect.FromSecret != 0 }) {
		return
	}
	if port, ok := onlyLocalPort(all); ok {
		p.markLocal(port)
		return
	}
	for _, line := range m.grants {
		scope, ok := Scope{Family: line.family}, false
		switch line.family {
		case effect.PullRequests, effect.CI:
			scope.Place, ok = m.repository(line.operations, all)
		case effect.ReadOnlyHost:
			scope.Place, ok = m.sshHost()
			ok = ok && len(p.Runs) > 0
		case effect.Containers:
			files := m.values("-f", "--file")
			scope.Files, ok = textsOf(files), effect.Join(files, "").Known()
		default:
		}
		if ok {
			p.Scope = scope
			return
		}
	}
}

// markLocal words the findings of a request to this machine as such.
func (p *Plan) markLocal(port uint16) {
	const dockerAPI, dockerTLS = 2375, 2376 // which are as good as root
	for i := range p.Findings {
		f := &p.Findings[i]
		sends := f.Rule == effect.NetSend || f.Rule == effect.RemoteChange
		if sends {
			f.Detail = "send data to port " + strconv.Itoa(int(port)) + " of this machine"
		}
		// No grant covers a deletion, but the session's own server needs none.
		if (sends || f.Rule == effect.RemoteDestroy) && port != dockerAPI && port != dockerTLS {
			f.Needs = effect.Port(port)
		}
	}
}

// onlyLocalPort returns the port of this machine that every address among the arguments names.
func onlyLocalPort(all []argument) (port uint16, ok bool) {
	for _, a := range all {
		if a.role != roleURL {
			continue
		}
		next, local := LocalPort(a.value)
		if !local || ok && next != port {
			return 0, false
		}
		port, ok = next, true
	}
	return port, ok
}

// LocalPort returns the port of an address, if that is on this machine.
func LocalPort(address effect.Value) (uint16, bool) {
	text := address.Text
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	scheme, rest, _ := strings.Cut(text, "://")
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return 0, false
	}
	ip, isIP := parseIP(u.Hostname())
	port, err := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]), 10, 16)
	return uint16(port), err == nil && (strings.EqualFold(u.Hostname(), "localhost") || isIP && (ip.IsLoopback() || ip.IsUnspecified()))
}

// sshHost spells the destination as [USER@]HOST[:PORT].
func (m *match) sshHost() (string, bool) {
	if len(m.words) == 0 {
		return "", false
	}
	host := m.words[0].Text
	if users := m.values("-l"); len(users) > 0 {
		host = effect.Join(users, ",").Text + "@" + host
	}
	if ports := m.values("-p"); len(ports) > 0 {
		host += ":" + effect.Join(ports, ",").Text
	}
	return host, !strings.Contains(host, effect.Hole)
}
