// Package shipper starts the process that sends the journal to a team's server.
// It is apart from package team so that a hook can do so and link no HTTP client.
package shipper

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Folder returns where a team's files lie beside its policy, with a slash at its end.
func Folder(sys paths.System) string { return path.Dir(config.TeamPolicyPath(sys)) + "/" }

const (
	// ConnectionFile is there on a connected machine.
	ConnectionFile = "connection.json"
	// HeartbeatFile is touched again and again by a live shipper.
	HeartbeatFile = "shipper"
)

// PresumedDead is longer than a live shipper goes without touching its file.
const PresumedDead = 40 * time.Second

// Ensure starts a shipper on a connected machine that has none, and does not wait
// for it. The program is stile's path, or empty for the one that enrolled.
func Ensure(sys paths.System, program string) error {
	connection, err := textfile.Read(Folder(sys) + ConnectionFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if heartbeat, err := os.Stat(Folder(sys) + HeartbeatFile); err == nil && time.Since(heartbeat.ModTime()).Abs() < PresumedDead {
		return nil
	}
	shipper := exec.Command(cmp.Or(program, gjson.GetBytes(connection, "program").Str), "sync", "--background")
	shipper.Dir, shipper.Env, shipper.SysProcAttr = sys.Home, append(os.Environ(), sys.Environ()...), detached()
	if err == nil && !gjson.ValidBytes(connection) {
		err = errors.New(Folder(sys) + ConnectionFile + " is damaged")
	}
	if err == nil {
		err = os.WriteFile(Folder(sys)+HeartbeatFile, nil, 0o600)
	}
	if err == nil {
		err = shipper.Start()
	}
	if err != nil {
		return fmt.Errorf("the audit is not being sent to the team's server: %w", err)
	}
	go shipper.Wait() //nolint:errcheck // a caller that outlives it only has to reap it
	return nil
}
