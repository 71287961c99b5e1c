//go:build linux || darwin

package sandbox

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/jobs"
	"github.com/stile/stile/internal/sys/git"
)

// What programs try in passing, and do as well without: bytecode, git's refresh of its
// index, and in a hidden folder their records of themselves. Likewise the system's own sockets.
var (
	incidentalFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)/__pycache__(/|$)|/\.git/(.*/)?index\.lock$|` +
			`^~/\..*(telemetry|analytics|metrics|configstore|update|history|hsts|cache|logs?(/|$)|lock$|-nodejs(/|$))|^~/\.config(/go)?$`)
	})
	incidentalSocket = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`/(nscd|systemd|dbus|sss|avahi-daemon|pulse|cups|at-spi|\.X11-unix)/|/(bus|log|wayland-\d+|pipewire-\d+)$`)
	})
)

// A reporter words the changes and connections that the sandbox refuses.
type reporter struct {
	box   *Box
	began time.Time
	seen  map[string]bool
}

func newReporter(box *Box) *reporter {
	return &reporter{box: box, began: time.Now(), seen: map[string]bool{}}
}

// isNews also bounds the work that a program can cause.
func (r *reporter) isNews(place string) bool {
	if r.seen[place] || len(r.seen) >= 4*maxRefusals {
		return false
	}
	r.seen[place] = true
	return true
}

func (r *reporter) write(file string, isFolder bool) {
	sys, dir := r.box.System, path.Dir(file)
	if incidentalFile().MatchString(sys.Abbreviate(file)) || unix.Access(dir, unix.W_OK) != nil && unix.Access(file, unix.W_OK) != nil || !r.isNews(dir) {
		return
	}
	var folders []string
	switch repo, inRepo := git.Find(dir); {
	case r.box.Hold == policy.HoldReadOnly:
	case r.box.Workspace.Contains(sys, file):
		folders = []string{sys.Innermost(file, r.box.Kept)}
		if strings.Contains(file, "/.github/") {
			folders = append(folders, dir, file)
		}
	case inRepo:
		folders = []string{repo.Top, dir}
	default:
		folders = []string{dir}
	}
	if isFolder && len(folders) > 0 && !r.box.Workspace.Contains(sys, file) {
		folders = slices.Insert(folders, len(folders)-1, file)
	}
	r.box.Refuse(Refusal{What: "a change to " + sys.Abbreviate(file), Grant: r.grant(effect.PathGrant, folders...)})
}

// connect reports a socket that is not the program's own: one that lies where it cannot write, or
// that this machine's network or another job's lists. If the program shares that network, only the socket's age tells.
func (r *reporter) connect(socket string, onReadOnlyMount bool) {
	sys := r.box.System
	info, err := os.Stat(socket)
	if err != nil || !r.box.Isolated && info.ModTime().After(r.began) || incidentalSocket().MatchString(socket) ||
		slices.Contains(r.box.Granted(effect.SocketGrant), socket) || !r.isNews(socket) {
		return
	}
	outside, _ := os.ReadFile("/proc/net/unix") // without it, less is reported
	for _, run := range jobs.Runs(sys, r.box.Session) {
		if table, err := os.ReadFile(fmt.Sprintf("/proc/%d/net/unix", run.Keeper)); err == nil && run.Keeper != r.box.Keeper {
			outside = append(outside, table...)
		}
	}
	if onReadOnlyMount || strings.Contains(string(outside), " "+socket+"\n") {
		r.box.Refuse(Refusal{What: "a connection to the socket " + sys.Abbreviate(socket), Grant: r.grant(effect.SocketGrant, socket)})
	}
}

// grant returns the first that can be given, and be written in a comment.
func (r *reporter) grant(kind effect.GrantKind, values ...string) effect.Grant {
	for _, value := range values {
		if value == "" || strings.ContainsAny(value, ",`\n") {
			continue
		}
		if g, err := r.box.env().Resolve(effect.Grant{Kind: kind, Value: value}, "/"); err == nil {
			return g
		}
	}
	return effect.Grant{}
}
