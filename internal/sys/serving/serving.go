// Package serving keeps the addresses of the user's running servers, so that an
// agent's calls to them can be told from its calls to anything else.
package serving

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// DefaultAddress is where a server listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7845"

// The folder holds a file for each process, with the format's version in its name.
func folder(sys paths.System) string { return sys.State + "/servers.v1/" }

// Record notes that this process listens on address, until it ends or forget is called.
func Record(sys paths.System, address string) (forget func(), err error) {
	file := folder(sys) + strconv.Itoa(os.Getpid())
	forget = func() { _ = os.Remove(file) } // a file that stays counts for nothing once the process is gone
	return forget, textfile.Replace(file, []byte(address+"\n"))
}

// Addresses returns the default address and those of the running servers.
func Addresses(sys paths.System) []string {
	addresses := []string{DefaultAddress}
	files, _ := os.ReadDir(folder(sys)) // absent until a server has run
	for _, file := range files {
		if pid, err := strconv.Atoi(file.Name()); err != nil || !running(pid) {
			continue
		}
		if address, err := textfile.Read(folder(sys) + file.Name()); err == nil {
			addresses = append(addresses, strings.TrimSpace(string(address)))
		}
	}
	return addresses
}

func running(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it only frees a handle
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
