package sandbox

import (
	"fmt"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
)

// seatbeltBase lets programs start, signal one another, open terminals of their own, listen on
// ports, and learn about the machine and its users. Sysctls go by name, and other processes
// are denied outright, since either would show the environment of any process of the user's.
const seatbeltBase = `(version 1)
(deny default)
(deny process-info*)
(allow process-exec process-fork file-read* ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read iokit-get-properties)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.tcsm_")
  (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.ipc.somaxconn" "kern.ngroups" "kern.secure_kernel"
    "kern.usrstack64" "kern.version" "sysctl.proc_cputype" "sysctl.proc_translated" "vm.loadavg"))
(allow sysctl-write (sysctl-name "kern.grade_cputype" "kern.tcsm_enable"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.system.notification_center" "com.apple.system.logger" "com.apple.logd" "com.apple.bsd.dirhelper"
  "com.apple.PowerManagement.control" "com.apple.FSEvents"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(deny file-read-data (regex #"^/dev/ttys[0-9]+$"))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-data file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow network-bind network-inbound (local ip "localhost:*"))
`

const (
	// seatbeltTrust checks certificates. It can be made to fetch an address, so only code with some network gets it.
	seatbeltTrust = `(allow mach-lookup (global-name "com.apple.trustd.agent"))
`
	seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`
)

// seatbeltPorts returns the rules for the network. macOS cannot tell whose listener is on a
// port, so the project's tools, whose tests call their own servers, get all of the loopback.
func seatbeltPorts(spec Spec) string {
	if spec.Network {
		return seatbeltTrust + seatbeltNetwork
	}
	var rules strings.Builder
	if spec.Registries || len(spec.Granted(effect.HostGrant)) > 0 {
		rules.WriteString(seatbeltTrust)
	}
	ports := spec.Granted(effect.PortGrant)
	if spec.Services {
		ports = []string{"*"}
		rules.WriteString("(allow network-bind network-inbound (local ip))\n") // a dual-stack socket is not on "localhost"
	}
	for _, port := range ports {
		fmt.Fprintf(&rules, "(allow network-outbound (remote ip %q))\n", "localhost:"+port)
	}
	return rules.String()
}

// Seatbelt compiles the layout to the arguments of macOS's sandbox-exec. A later
// rule wins. Paths are parameters, so that none can be read as a rule.
func (l *Layout) Seatbelt(spec Spec) []string {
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
	for _, socket := range spec.Granted(effect.SocketGrant) {
		add(socket, "(allow system-socket (socket-domain AF_UNIX)) (allow network-outbound (remote unix-socket (literal PATH)))")
	}
	for _, dir := range l.pins() {
		add(dir, "(deny file-write-unlink (literal PATH))")
	}
	return append(args, "-p", seatbeltBase+seatbeltPorts(spec)+rules.String())
}
