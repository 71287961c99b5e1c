// Package ports joins a sandbox's loopback to this machine's, and tells who listens on a port.
package ports

import (
	"net/netip"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Listener is a TCP socket that can be reached over loopback.
type Listener struct {
	Address     netip.AddrPort
	User, Inode uint32
}

// Listeners are a network's, by port.
type Listeners map[uint16][]Listener

// OnMachine returns this machine's listeners. It finds none but on Linux.
func OnMachine() Listeners {
	table, err := OpenTable()
	if err != nil {
		return nil
	}
	defer table.Close() //nolint:errcheck // only read
	found, _ := read(table)
	return found
}

// targets returns the addresses at which the listeners may answer.
func targets(listeners []Listener) (addresses []string) {
	for _, l := range listeners {
		port := strconv.Itoa(int(l.Address.Port()))
		if l.Address.Addr().IsUnspecified() {
			addresses = append(addresses, "127.0.0.1:"+port, "[::1]:"+port)
		} else {
			addresses = append(addresses, l.Address.String())
		}
	}
	return addresses
}

// A Holder is a process that has a listener open.
type Holder struct {
	PID  int
	Args []string
}

// Holders returns those that this user may see.
func (l Listener) Holders() (holders []Holder) {
	socket := "socket:[" + strconv.FormatUint(uint64(l.Inode), 10) + "]"
	entries, _ := os.ReadDir("/proc") // without it, there is none to be found
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := "/proc/" + entry.Name()
		open, _ := os.ReadDir(dir + "/fd") // another user's are closed to this one
		isSocket := func(fd os.DirEntry) bool { link, _ := os.Readlink(dir + "/fd/" + fd.Name()); return link == socket }
		if slices.ContainsFunc(open, isSocket) {
			args, _ := os.ReadFile(dir + "/cmdline") // it may have ended
			holders = append(holders, Holder{pid, strings.FieldsFunc(string(args), func(r rune) bool { return r == 0 || r == ' ' })})
		}
	}
	return holders
}

// IsTunnel reports whether the holder passes connections on to another machine.
func (h Holder) IsTunnel() bool {
	return h.runs("ssh", "sshd", "autossh", "sshuttle", "kubectl", "oc", "k9s", "kubefwd", "telepresence", "socat", "ncat", "stunnel", "chisel",
		"cloud-sql-proxy", "cloud_sql_proxy", "alloydb-auth-proxy", "gcloud", "gcloud.py", "aws", "session-manager-plugin", "az",
		"cloudflared", "fly", "flyctl", "tsh", "boundary", "sdm", "pscale", "heroku", "railway", "gh", "tailscale", "ngrok")
}

// IsAgent reports whether the holder is a coding agent, whose server would run commands unconfined.
func (h Holder) IsAgent() bool {
	return h.runs("claude", "codex", "gemini", "opencode", ".opencode", "opencode-cli", "pi")
}

// runs looks at the program and, if that is an interpreter, at its script.
func (h Holder) runs(programs ...string) bool {
	for i, arg := range h.Args {
		name := strings.TrimSuffix(path.Base(arg), ":")
		interprets := slices.Contains([]string{"node", "bun", "python", "sh", "bash"}, strings.TrimRight(name, "0123456789."))
		if i == 0 && !interprets || i > 0 && !strings.HasPrefix(arg, "-") {
			return slices.Contains(programs, name)
		}
	}
	return false
}
