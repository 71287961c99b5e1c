package catalog

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// Fetch is the plan for fetching an address, for a tool that does nothing else.
func Fetch(address string) *Plan {
	p := &Plan{Client: true}
	new(match).useURL(p, effect.Literal(address))
	return p
}

func (m *match) useURL(p *Plan, address effect.Value) {
	scheme, rest, ok := strings.Cut(address.Text, ":/")
	if !ok || strings.ContainsAny(scheme, "/?#") {
		scheme, rest = "http", address.Text
	}
	host := hostOf(rest)
	finding := effect.Of(effect.NetFetch, "")
	scheme = strings.ToLower(scheme)
	switch {
	case scheme == "file":
		useFileURL(p, address.With(rest))
		return
	case carriesData(address):
		finding = effect.Of(effect.NetSend, "put a file's content, a command's output or a secret in an address")
	case !address.OnlyNamesOrNumbers() && (address.From == 0 || strings.Contains(scheme+host, effect.Hole)), isDisguised(host):
		finding = effect.Of(effect.UnknownClient, "fetch an address that cannot be worked out")
	case scheme != "http" && scheme != "https" && scheme != "ftp" && scheme != "ftps":
		finding = effect.Of(effect.NetSend, "talk "+scheme+" to a server")
	case servesCredentials(host):
		finding = effect.Of(effect.SecretPrint, "query the cloud's metadata service, which hands out credentials")
	}
	finding.Target = address.String()
	p.Findings = append(p.Findings, finding)
	if m.is(traitKeepsName) {
		p.Files = append(p.Files, File{Name: address.With(savedName(rest)), Kind: effect.Write, Replaces: !m.is(traitNoClobber)})
	}
}

// carriesData reports whether a value holds something from this machine.
func carriesData(v effect.Value) bool {
	return !v.Known() && v.From&^(effect.FromPlain|effect.FromJob|effect.FromEnv) != 0
}

// namesHost reports whether a client's argument begins as an address does.
func namesHost(v effect.Value) bool {
	first, _, hasPath := strings.Cut(v.Text, "/")
	return hasPath && (strings.HasSuffix(first, ":") || strings.Contains(strings.Trim(first, "."), "."))
}

func useFileURL(p *Plan, rest effect.Value) {
	name, _, _ := strings.Cut(rest.Text, "?")
	name, _, _ = strings.Cut(name, "#")
	if host, ok := strings.CutPrefix(name, "/"); ok {
		_, name, _ = strings.Cut(host, "/")
	}
	name, err := url.PathUnescape(name)
	file := rest.With("/" + name)
	if err != nil || strings.ContainsAny(name, "{[") { // curl expands these itself
		file = effect.Opaque(effect.FromOutput)
	}
	p.Files = append(p.Files, File{Name: file, Kind: effect.Read})
}

// hostOf returns the host of an address that has no scheme, in lower case. An
// IPv6 address keeps its brackets.
func hostOf(address string) string {
	host := strings.ToLower(strings.TrimLeft(address, "/"))
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if port := strings.LastIndexByte(host, ':'); port > strings.LastIndexByte(host, ']') && !strings.Contains(host, "{") {
		host = host[:port]
	}
	return strings.TrimSuffix(host, ".")
}

func parseIP(host string) (netip.Addr, bool) {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return ip.Unmap(), err == nil
}

// isDisguised reports whether a host is spelled in a way that only its client
// can work out: with a glob or an escape, or as a number in another notation.
func isDisguised(host string) bool {
	if _, ok := parseIP(host); ok || host == "" {
		return false
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	return strings.ContainsAny(host, `{[%\`) || strings.HasPrefix(last, "0x") || strings.Trim(last, "0123456789") == ""
}

// servesCredentials reports whether host is a cloud's metadata service.
func servesCredentials(host string) bool {
	if ip, ok := parseIP(host); ok {
		return ip.Is4() && ip.IsLinkLocalUnicast() || ip.String() == "100.100.100.200" || strings.HasPrefix(ip.String(), "fd00:ec2:")
	}
	return slices.Contains([]string{"metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal"}, host)
}

// savedName returns the name under which a download of host/path is kept.
func savedName(address string) string {
	address, _, _ = strings.Cut(strings.TrimLeft(address, "/"), "#")
	address, _, _ = strings.Cut(address, "?")
	if _, name, _ := strings.Cut(address, "/"); name != "" && !strings.HasSuffix(name, "/") {
		return path.Base(name)
	}
	return "index.html"
}

// SendsData is the detail of the finding for a body that the command does not spell out.
const SendsData = "send a file's content, a command's output or a secret off this machine"

func useSent(p *Plan, text effect.Value) {
	files := attachedFiles(text)
	for _, name := range files {
		if name.Text != "-" {
			p.Files = append(p.Files, File{Name: name, Kind: effect.Read})
		}
	}
	if len(files) > 0 || carriesData(text) {
		p.add(effect.NetSend, SendsData)
	}
}

// attachedFiles finds the files in @file, name@file, name==@file, name=@file,file and name=<file.
func attachedFiles(text effect.Value) []effect.Value {
	text = text.With(strings.TrimPrefix(text.Text, "=")) // some clients read -F=name=@file
	i := strings.IndexAny(text.Text, "@<")
	if i < 0 || strings.ContainsAny(strings.TrimRight(text.Text[:i], "=:"), "=:/ {\"") || text.Text[i] == '<' && !strings.HasSuffix(text.Text[:i], "=") {
		return nil
	}
	var files []effect.Value
	for name := range strings.SplitSeq(text.Text[i+1:], ",") {
		name, _, _ = strings.Cut(name, ";")
		files = append(files, text.With(strings.Trim(name, `"`)))
	}
	return files
}

func (m *match) usePackage(p *Plan, spec effect.Value) {
	name := spec.Text
	finding := effect.Of(effect.PackageAdd, "add "+spec.String())
	switch {
	case !spec.Known():
		m.addUnknown("with a package that cannot be worked out")
		return
	case isLocalPackage(name):
		finding = effect.Of(effect.RunProject, "")
		finding.Path, _, _ = strings.Cut(strings.TrimPrefix(name, "file:"), "[")
	case strings.ContainsAny(strings.Replace(name, "npm:", "", 1), `:\`) && !m.is(traitSlashedNames), strings.Contains(name, "://"),
		strings.Contains(unscoped(name), "/") && !m.is(traitSlashedNames):
		finding = effect.Of(effect.RunFetched, "install "+name+", which is not from the registry")
	}
	finding.Target = name
	p.Findings = append(p.Findings, finding)
}

// unscoped drops the @scope/ from a package's name.
func unscoped(spec string) string {
	if scope, name, ok := strings.Cut(spec, "/"); ok && strings.HasPrefix(scope, "@") {
		return name
	}
	return spec
}

func isLocalPackage(spec string) bool {
	if strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || strings.HasPrefix(spec, "file:") {
		return true
	}
	return !strings.Contains(spec, ":") && slices.Contains([]string{".whl", ".tgz", ".gz", ".zip", ".gem"}, path.Ext(spec))
}
