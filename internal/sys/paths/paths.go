// Package paths is the path logic for one platform and one home.
//
// Every path in stile is absolute and uses forward slashes: /home/me/a or
// C:/Users/me/a. A [System] is plain data, so the rules of every platform can
// be tested on any machine.
package paths

import (
	"path"
	"strings"
)

// The platforms whose paths differ from plain POSIX.
const (
	Windows = "windows"
	MacOS   = "darwin"
)

// System is a platform and the folders of its user.
type System struct {
	OS     string
	User   string
	Home   string
	Temp   string // the system's temp folder, which may be /tmp
	Config string // stile's configuration folder
	State  string // stile's state folder
	Clones string // the folder of the isolated workspaces
	Binary string // the running stile, if known

	custom bool // its folders are not those of this process
}

// slashed respells p with forward slashes and, on Windows, a drive letter.
func (s System) slashed(p string) string {
	if s.OS != Windows {
		return p
	}
	p = strings.TrimPrefix(strings.ReplaceAll(p, `\`, "/"), "//?/")
	switch {
	case len(p) >= 2 && isLetter(p[0]) && p[1] == ':':
		return strings.ToUpper(p[:1]) + ":/" + strings.TrimLeft(p[2:], "/")
	case len(p) >= 2 && p[0] == '/' && isLetter(p[1]) && (len(p) == 2 || p[2] == '/'):
		return strings.ToUpper(p[1:2]) + ":/" + strings.TrimLeft(p[2:], "/")
	case strings.EqualFold(p, "nul"):
		return "/dev/null"
	}
	return p
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// volume splits a slashed path into its drive or network prefix and the rest.
func (s System) volume(p string) (volume, rest string) {
	switch {
	case s.OS != Windows:
		return "", p
	case len(p) >= 2 && p[1] == ':':
		return p[:2], p[2:]
	case strings.HasPrefix(p, "//"):
		return "/", p[1:]
	}
	return "", p
}

// IsAbs reports whether p names the same place from every directory.
func (s System) IsAbs(p string) bool {
	_, rest := s.volume(s.slashed(p))
	return strings.HasPrefix(rest, "/")
}

// Join puts p under dir unless it is absolute. It keeps every "..", since what
// that means after a symlink is for [System.Resolve] to say.
func (s System) Join(dir, p string) string {
	if s.IsAbs(p) {
		return s.slashed(p)
	}
	return strings.TrimSuffix(s.slashed(dir), "/") + "/" + s.slashed(p)
}

// Abs is [System.Join] with the result cleaned.
func (s System) Abs(dir, p string) string {
	volume, rest := s.volume(s.Join(dir, p))
	return volume + path.Clean(rest)
}

// Dir returns the folder that holds the clean path p. A root is its own folder.
func (s System) Dir(p string) string {
	volume, rest := s.volume(p)
	return volume + path.Dir(rest)
}

// Expand replaces a leading ~, $HOME or ${HOME}, as tools and configuration
// files spell home. Another user's home is left as written.
func (s System) Expand(p string) string {
	for _, home := range [...]string{"~", "~" + s.User, "$HOME", "${HOME}"} {
		rest, ok := strings.CutPrefix(p, home)
		if ok && (rest == "" || rest[0] == '/' || s.OS == Windows && rest[0] == '\\') {
			return s.Home + rest
		}
	}
	return p
}

// ExpandAnyHome is [System.Expand] that also replaces another user's ~name, as a shell does.
func (s System) ExpandAnyHome(p string) string {
	p = s.Expand(p)
	if first, _, _ := strings.Cut(p, "/"); len(first) > 1 && first[0] == '~' && isLetter(first[1]) {
		return s.HomeOf(first[1:]) + p[len(first):]
	}
	return p
}

// Abbreviate spells a path under home with a tilde, for people to read.
func (s System) Abbreviate(p string) string {
	if rest, ok := strings.CutPrefix(p, s.Home); ok && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return p
}

// Key returns the spelling under which the platform compares a clean path.
func (s System) Key(p string) string {
	switch s.OS {
	case MacOS:
		p = strings.ToLower(p)
		p = strings.TrimPrefix(p, "/system/volumes/data")
		for _, linked := range [...]string{"/private/tmp", "/private/var", "/private/etc"} {
			if hasPrefix(p, linked) {
				return p[len("/private"):]
			}
		}
	case Windows:
		// Windows ignores a name's trailing dots and spaces, and name:stream is part of name.
		volume, rest := s.volume(strings.ToLower(p))
		names := strings.Split(rest, "/")
		for i, name := range names {
			name, _, _ = strings.Cut(name, ":")
			names[i] = strings.TrimRight(name, ". ")
		}
		return volume + strings.Join(names, "/")
	}
	return p
}

// Equal reports whether two clean paths are spellings of the same path.
func (s System) Equal(a, b string) bool { return s.Key(a) == s.Key(b) }

// Within reports whether p is root or lies under it, comparing by component.
func (s System) Within(p, root string) bool {
	return root != "" && within(s.OS, p, root)
}

// within takes no System, which would be copied for each of the hundreds of guarded paths that a call is compared with.
func within(platform, p, root string) bool {
	if platform == MacOS || platform == Windows {
		p, root = System{OS: platform}.Key(p), System{OS: platform}.Key(root)
	}
	return hasPrefix(p, root)
}

// Innermost returns the deepest of roots that holds p, or "". A worktree may lie inside another.
func (s System) Innermost(p string, roots []string) string {
	inner := ""
	for _, root := range roots {
		if len(root) > len(inner) && s.Within(p, root) {
			inner = root
		}
	}
	return inner
}

// Rel returns p relative to root, "" for root itself, and whether p is within root.
func (s System) Rel(p, root string) (string, bool) {
	if !s.Within(p, root) {
		return "", false
	}
	// Keys may differ in length from the paths, but never in their last components.
	below := strings.Trim(s.Key(p)[len(s.Key(root)):], "/")
	if below == "" {
		return "", true
	}
	names := strings.Split(p, "/")
	return strings.Join(names[len(names)-strings.Count(below, "/")-1:], "/"), true
}

func hasPrefix(p, root string) bool {
	rest, ok := strings.CutPrefix(p, root)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(root, "/"))
}

// InTemp reports whether p is in /tmp or the system's temp folder. The folders
// themselves count, and so does a home or workspace that was put there.
func (s System) InTemp(p string) bool { return s.Within(p, "/tmp") || s.Within(p, s.Temp) }

// InSharedTemp reports whether p is in temp, where anyone writes, and not in a home that was put there.
func (s System) InSharedTemp(p string) bool {
	return s.InTemp(p) && !s.Within(p, s.Home) && !s.Within(p, s.Real(s.Home))
}

// IsStream reports whether p is a device that stores nothing.
func (s System) IsStream(p string) bool {
	switch p {
	case "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/stdin", "/dev/stdout", "/dev/stderr":
		return true
	}
	return path.Dir(p) == "/dev/fd" || s.OS == Windows && strings.EqualFold(path.Base(p), "nul")
}
