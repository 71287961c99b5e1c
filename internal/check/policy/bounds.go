package policy

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
)

// Access is what confined code may do with a path. A smaller access is a stricter one.
type Access uint8

// The kinds of access.
const (
	Hidden Access = iota
	ReadOnly
	Writable
)

// Hold is how tightly confined code is held.
type Hold uint8

// The holds.
const (
	HoldUnknown  Hold = iota // no secrets, and writes only where a call may make them
	HoldReadOnly             // the same, but writes only in temp
	HoldJail                 // for trusted code: its writes are held, and it may read secrets
)

// Bounds say where confined code may go, by the rules that decide calls.
type Bounds struct {
	req  Request
	hold Hold
	// private are the files that calls may read, but that hold too much for confined code.
	private []string
}

// Bound looks at the disk.
func Bound(sys paths.System, workspace effect.Workspace, cfg config.Config, hold Hold) *Bounds {
	places := Locate(sys, workspace, cfg, []effect.Effect{{Kind: effect.Write}})
	private := places.underHome(privateFiles)
	for _, agent := range agentpaths.Known {
		private = append(private, places.foundUnderHome(agent.Transcripts)...)
	}
	for i, p := range private {
		private[i] = sys.Real(p)
	}
	return &Bounds{Request{Places: places, Config: cfg}, hold, private}
}

// foundUnderHome returns the paths that match the globs.
func (pl *Places) foundUnderHome(globs []string) (found []string) {
	for _, glob := range pl.underHome(globs) {
		plain, _, _ := strings.Cut(glob, "*")
		dir, _ := path.Split(plain) // whose name is no pattern
		matches, _ := fs.Glob(os.DirFS(dir), glob[len(dir):])
		found = append(found, under(dir, matches)...)
	}
	return found
}

// Uses reports whether an agent has a folder in this home.
func (b *Bounds) Uses(agent *agentpaths.Paths) bool {
	return b.req.Places.foundUnderHome([]string{agent.Folder}) != nil
}

// Borders returns the paths, as written, at which a session's access may differ from the
// folder above. To these the caller adds the project's secrets and each [IsLandmark].
func (b *Bounds) Borders(session string) []string {
	pl := &b.req.Places
	borders := slices.Concat([]string{"/tmp", pl.sys.Temp, pl.sys.Home}, pl.workspace.Roots, pl.workspace.Fences, b.private)
	for _, root := range append([]string{pl.sys.Home}, pl.workspace.Roots...) {
		borders = slices.Concat(borders, under(root+"/", settingsNames), []string{root + "/.git"})
	}
	for _, rule := range slices.Concat(pl.builtIn, b.req.Config.All().Paths) {
		borders = append(borders, rule.Path)
	}
	for _, agent := range agentpaths.Known {
		for _, glob := range agent.Needed {
			borders = append(borders, pl.foundUnderHome([]string{strings.Replace(glob, "SESSION", session, 1)})...)
		}
	}
	slices.Sort(borders)
	return slices.Compact(borders)
}

// IsLandmark reports whether a file or folder is guarded by its name, wherever in a workspace it is.
func IsLandmark(name string) bool {
	return name == ".git" || name == jjFolder || name[0] != '.' && strings.HasSuffix(name, ".git") ||
		slices.Contains(settingsNames, name) || IsSecretName(name)
}

// IsSecretName reports whether a file or folder holds credentials, in whichever folder it is.
func IsSecretName(name string) bool { return slices.Contains(secretNames, name) && name != ".config" }

// privateFiles, under home, may hold the keys of MCP servers, or variables that are set at login.
var privateFiles = append([]string{".env"}, agentpaths.ServerFiles...)

// ServesAgent reports whether a socket may be stile's or an agent's, through which code could approve its own calls.
func (b *Bounds) ServesAgent(socket string) bool {
	named := func(name string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune("/.-_", c) }), func(word string) bool {
			return slices.Contains([]string{"stile", "claude", "codex", "gemini", "opencode"}, word)
		})
	}
	rel, _ := b.req.Places.sys.Rel(socket, b.req.Places.sys.Innermost(socket, append([]string{"/", b.req.Places.home}, b.req.Places.workspace.Roots...)))
	return b.At(socket) == Hidden || b.inSettingsFolder(socket) || named(rel)
}

var settingsNames, secretNames = firstComponents(hostSettings), firstComponents(anyonesSecrets)

func firstComponents(list []string) []string {
	names := make([]string, len(list))
	for i, entry := range list {
		names[i], _, _ = strings.Cut(entry, "/")
	}
	return slices.Compact(names)
}

// At returns the access to p, which has its symlinks resolved.
func (b *Bounds) At(p string) Access { return b.after(effect.Effect{Kind: effect.Read, Path: p}) }

// AtSecret is [Bounds.At] for one of the project's secrets.
func (b *Bounds) AtSecret(p string) Access {
	return b.after(effect.Effect{Kind: effect.Read, Path: p, Secrets: []string{p}})
}

func (b *Bounds) after(read effect.Effect) Access {
	access := Writable
	for _, view := range b.req.Config.Views() {
		switch view.Scope {
		case config.Whole:
			access = min(access, b.under(view.Settings, read))
		case config.TeamOnly:
			access = min(access, b.underTeam(view.Settings, read))
		case config.WithoutTeam:
			access = min(access, b.withoutTeam(view.Settings, read))
		}
	}
	return access
}

func (b *Bounds) under(settings *config.Settings, read effect.Effect) Access {
	pl, p := &b.req.Places, read.Path
	switch v := b.req.byPlace(settings, &read, nil); {
	case v.rule == effect.UserPathDeny, pl.sys.Within(p, pl.sys.Real(pl.sys.State)):
		return Hidden
	case b.hold != HoldJail && (!v.action.Runs() || path.Base(p) == ".aws" || slices.Contains(b.private, p)):
		return Hidden
	}
	write := effect.Effect{Kind: effect.Write, Path: p}
	switch v := b.req.byPlace(settings, &write, nil); {
	case !v.action.Runs(), b.inSettingsFolder(p), pl.fenced(&write):
		return ReadOnly
	case (v.rule == effect.PathScratch || b.hold == HoldReadOnly) && !pl.inTemp(p):
		return ReadOnly
	default:
		return Writable
	}
}

// inSettingsFolder takes in all of a host's or git's folder, because the kernel
// cannot keep a file from being made in a folder that can be written. Only in .github is the rest not the host's.
func (b *Bounds) inSettingsFolder(p string) bool {
	pl := &b.req.Places
	rel, _ := pl.sys.Rel(p, pl.rootOf(p))
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(rel, ".github/"), "/"), func(name string) bool {
		return slices.Contains(settingsNames, name) || strings.HasSuffix(name, ".git")
	})
}
