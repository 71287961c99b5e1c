package effect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Grant is one capability in one place. The zero value is none.
type Grant struct {
	Kind GrantKind
	// Value is a folder, a port, a tool's name, or for [RemoteGrant] a family and its place.
	Value string
}

// GrantKind says what sort of capability a [Grant] is.
type GrantKind string

// The kinds of grant.
const (
	PathGrant   GrantKind = "path"
	RemoteGrant GrantKind = "remote"
	ToolGrant   GrantKind = "tool"
	PortGrant   GrantKind = "port"

	HostGrant   GrantKind = "host"   // NAME or NAME:PORT
	SecretGrant GrantKind = "secret" // a file of the project's, or a variable
	SocketGrant GrantKind = "socket"
	DeviceGrant GrantKind = "device"
	HooksGrant  GrantKind = "hooks" // a folder of the workspace, for core.hooksPath

	// UnconfinedGrant has one value, [UnconfinedTools].
	UnconfinedGrant GrantKind = "unconfined"
)

// GrantKinds returns every kind.
func GrantKinds() []GrantKind {
	return []GrantKind{PathGrant, RemoteGrant, ToolGrant, PortGrant, HostGrant, SecretGrant, SocketGrant, DeviceGrant, HooksGrant, UnconfinedGrant}
}

// UnconfinedTools lets a project's tools run on a machine that has no sandbox.
var UnconfinedTools = Grant{UnconfinedGrant, "tools"}

// A Family is a set of reversible acts that one [RemoteGrant] covers. The catalog says which commands belong to it.
type Family string

// The families. The place of the first two is a repository, as OWNER/NAME or #ID.
const (
	PullRequests Family = "pull-requests"
	CI           Family = "ci"
	Rewrite      Family = "rewrite"    // of a branch, as REPOSITORY:BRANCH
	ReadOnlyHost Family = "read-only"  // on an ssh host
	Containers   Family = "containers" // of compose files, as FILE,FILE@HASH
	Site         Family = "site"       // in a browser, as HOST or HOST:PORT
)

// Families returns every family.
func Families() []Family { return []Family{PullRequests, CI, Rewrite, ReadOnlyHost, Containers, Site} }

// In returns the grant for the family in a place, or none if that is not known.
func (f Family) In(place string) Grant {
	if place == "" {
		return Grant{}
	}
	return Grant{RemoteGrant, string(f) + " " + place}
}

// Port returns the grant for a port of this machine.
func Port(port uint16) Grant { return Grant{PortGrant, strconv.Itoa(int(port))} }

// ParseGrant reads what [Grant.String] writes.
func ParseGrant(text string) (Grant, error) {
	kind, value, _ := strings.Cut(strings.TrimSpace(text), " ")
	g := Grant{GrantKind(kind), strings.TrimSpace(value)}
	family, place, _ := strings.Cut(g.Value, " ")
	switch g.Kind {
	case PathGrant, ToolGrant, SecretGrant, SocketGrant, HooksGrant:
		if g.Value == "" {
			return Grant{}, fmt.Errorf("%q needs a value", kind)
		}
	case HostGrant:
		g.Value = strings.ToLower(g.Value)
		if g.Value == "" || strings.Trim(g.Value, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "" {
			return Grant{}, fmt.Errorf("%q is not a host's name", g.Value)
		}
	case DeviceGrant, UnconfinedGrant:
		if g != (Grant{DeviceGrant, "gpu"}) && g != UnconfinedTools {
			return Grant{}, fmt.Errorf("%q is not known: use `device gpu` or `%s`", g, UnconfinedTools)
		}
	case RemoteGrant:
		if !slices.Contains(Families(), Family(family)) || place == "" {
			return Grant{}, fmt.Errorf("%q is not a family and its place: the families are %s", g.Value, Families())
		}
	case PortGrant:
		port, err := strconv.ParseUint(g.Value, 10, 16)
		if err != nil || port == 0 {
			return Grant{}, fmt.Errorf("%q is not a port", g.Value)
		}
		g = Port(uint16(port))
	default:
		return Grant{}, fmt.Errorf("%q is not a kind of grant: use path, remote, tool, port, host, secret, socket, device or hooks", kind)
	}
	return g, nil
}

// String spells the grant as `stile allow` takes it.
func (g Grant) String() string { return string(g.Kind) + " " + g.Value }

// IsZero reports whether g is no grant.
func (g Grant) IsZero() bool { return g == Grant{} }

// MarshalText implements [encoding.TextMarshaler].
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. It keeps a kind that it does not know, which covers nothing.
func (g *Grant) UnmarshalText(text []byte) error {
	kind, value, _ := strings.Cut(string(text), " ")
	*g = Grant{GrantKind(kind), value}
	return nil
}

// ControlsContainers reports whether g is for the socket of a container engine.
func (g Grant) ControlsContainers() bool {
	return g.Kind == SocketGrant && (strings.Contains(g.Value, "docker") || strings.Contains(g.Value, "podman") || strings.Contains(g.Value, "containerd"))
}

// Lets completes "the agent may …".
func (g Grant) Lets() string {
	switch g.Kind {
	case PathGrant:
		return "make and change files in " + g.Value + ", with the same checks and undo as in the workspace"
	case ToolGrant:
		return "call the tool " + g.Value
	case PortGrant:
		return "use the service on port " + g.Value + " of this machine, where changes cannot be undone"
	case HostGrant:
		return "reach " + g.Value + " from its code, and send there whatever that code can read"
	case SecretGrant:
		return "give its code the real value of " + g.Value + ", which is masked in output but which that code could still reveal"
	case SocketGrant:
		if g.ControlsContainers() {
			return "control containers from its code through " + g.Value + " and reach their ports, which is as good as root on this machine"
		}
		return "use the socket " + g.Value + " from its code, with all that the service behind it can do"
	case HooksGrant:
		return "have git run the hooks in " + g.Value + ", which are confined when it commits, but not when you do"
	case DeviceGrant:
		return "use the GPU from its code"
	case UnconfinedGrant:
		return "run this project's builds, tests and hooks with no sandbox, so with the network, your secrets and your home folder"
	default:
		return familyLets(g.Value)
	}
}

func familyLets(value string) string {
	family, place, _ := strings.Cut(value, " ")
	if id, ok := strings.CutPrefix(place, "#"); ok {
		place = "the repository with the id " + id
	}
	switch Family(family) {
	case PullRequests:
		return "open, edit and comment on pull requests and issues in " + place
	case CI:
		return "re-run the CI of " + place
	case Rewrite:
		at := strings.LastIndexByte(place, ':')
		return "force-push, with a lease, the branch " + place[at+1:] + " of " + place[:max(at, 0)]
	case ReadOnlyHost:
		return "run read-only commands on " + place + " over ssh"
	case Site:
		return "click and type on " + place + " in its browser, as whoever is signed in there"
	case Containers:
		return "start and stop the containers of " + place[:max(strings.LastIndexByte(place, '@'), 0)] + ", for as long as that is unchanged"
	}
	return "use " + value
}
