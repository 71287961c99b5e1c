package sandbox

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/check/policy"
)

// seatbeltBase lets programs start and find users and time zones, and little else.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.notification_center" "com.apple.system.logger" "com.apple.bsd.dirhelper"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`

// Seatbelt compiles the layout to the arguments of macOS's sandbox-exec. A later
// rule wins. Paths are parameters, so that none can be read as a rule.
func (l *Layout) Seatbelt(network bool) []string {
	if network {
		return l.seatbelt(seatbeltBase + seatbeltNetwork)
	}
	return l.seatbelt(seatbeltBase)
}

func (l *Layout) seatbelt(profile string) []string {
	var args []string
	var rules strings.Builder
	add := func(p, rule string) {
		name := fmt.Sprint("P", len(args)/2)
		args = append(args, "-D", name+"="+p)
		rules.WriteString(strings.ReplaceAll(rule, "PATH", `(param "`+name+`")`) + "\n")
	}
	for _, m := range l.mounts {
		switch m.access {
		case policy.Writable:
			add(m.path, "(allow file-read* file-write* (subpath PATH)) (deny file-write-unlink (literal PATH))")
		case policy.ReadOnly:
			add(m.path, "(allow file-read* (subpath PATH)) (deny file-write* file-link (subpath PATH))")
		case policy.Hidden:
			add(m.path, "(deny file-read-data file-write* file-link (subpath PATH))")
		}
	}
	for _, dir := range l.pins() {
		add(dir, "(deny file-write-unlink (literal PATH))")
	}
	return append(args, "-p", profile+rules.String())
}
