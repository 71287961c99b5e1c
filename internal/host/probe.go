package host

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/state/audit"
	"github.com/stile/stile/internal/sys/paths"
)

// ProbePath returns a file that no configuration lets an agent write.
func ProbePath(sys paths.System) string { return audit.ProbePath(sys) }

// Probe gives a host's installed command an event that would write [ProbePath], and
// wants "deny" at the reply's verdict. Nothing is written, and the journal leaves the denial out.
func Probe(ctx context.Context, host, command string, event []byte, verdict string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*readTimeout)
	defer cancel()
	hook := exec.CommandContext(ctx, "sh", "-c", command)
	hook.Stdin = bytes.NewReader(event)
	reply, err := hook.Output()
	if err != nil {
		return fmt.Errorf("`%s` fails (%w), so every call is blocked: run `stile install %s`", command, err, host)
	}
	if !gjson.ValidBytes(reply) || gjson.GetBytes(reply, verdict).Str != "deny" {
		return fmt.Errorf("`%s` does not deny a write to stile's own state: run `stile install %s`", command, host)
	}
	return nil
}
