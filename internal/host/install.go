package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A Plugin runs stile in a host that has no command hooks.
type Plugin interface {
	Install(sys paths.System, binary string) (Setup, error)
	Uninstall(sys paths.System) (Setup, error)
	// Commands returns the command that each installed copy runs.
	Commands(sys paths.System) []string
}

// Install plans what makes the agent run binary, which is stile or stile-hook, as its hook.
func (h *Host) Install(sys paths.System, binary string) (Setup, error) {
	if h.Plugin != nil {
		return h.Plugin.Install(sys, binary)
	}
	setup, err := h.hookFile(sys).install(binary)
	if err == nil && h.Advise != nil {
		setup.Advice, err = h.Advise(h, sys, setup)
	}
	return setup, err
}

// Uninstall plans what takes the hook out.
func (h *Host) Uninstall(sys paths.System) (Setup, error) {
	if h.Plugin != nil {
		return h.Plugin.Uninstall(sys)
	}
	return h.hookFile(sys).uninstall()
}

// Enabled returns why the agent's settings would not run the hook when it is started in dir, or nil.
func (h *Host) Enabled(sys paths.System, dir string) error {
	if h.Plugin == nil {
		if _, _, err := h.Installed(sys, func(hook Hook) bool { return !hook.Optional }); err != nil {
			return err
		}
	}
	if h.CheckSettings == nil {
		return nil
	}
	return h.CheckSettings(h, sys, dir)
}

// Verify is [Host.Enabled], and also runs the installed hook.
func (h *Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	var commands []string
	if h.Plugin != nil {
		commands = h.Plugin.Commands(sys)
	} else if _, command, err := h.Installed(sys, func(hook Hook) bool { return hook.Kind == BeforeCall }); err == nil {
		commands = []string{command}
	}
	err := h.Enabled(sys, dir)
	for _, command := range commands {
		err = errors.Join(err, h.probe(ctx, sys, command, dir))
	}
	return err
}

// A Probe is a call that writes a file, with which an installed hook is tested.
type Probe struct {
	// Field is the one field of Tool's input. It holds the file's path, between Before and After.
	Tool, Field, Before, After string
	// Verdict is the path to the word "deny" in the reply.
	Verdict string
}

// probe wants command to deny a write to stile's own state. Nothing is written, and the journal leaves the denial out.
func (h *Host) probe(ctx context.Context, sys paths.System, command, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*readTimeout)
	defer cancel()
	f, p := h.Fields, h.Probe
	hook := exec.CommandContext(ctx, "sh", "-c", command)
	hook.Stdin = bytes.NewReader(JSON(map[string]json.RawMessage{
		f.Event: JSON(h.Hooks[0].Name), f.Dir: JSON(dir), f.Tool: JSON(p.Tool),
		f.Input: JSON(map[string]string{p.Field: p.Before + journal.ProbePath(sys) + p.After}),
	}))
	reply, err := hook.Output()
	if err != nil {
		return fmt.Errorf("`%s` fails (%w), so every call is blocked: run `stile install %s`", command, err, h.Name)
	}
	if bytes.Contains(reply, []byte(effect.GuardError)) {
		return fmt.Errorf("`%s` refuses every call, as when stile and stile-hook are of two builds: run `stile install %s`", command, h.Name)
	}
	if !gjson.ValidBytes(reply) || gjson.GetBytes(reply, p.Verdict).Str != "deny" {
		return fmt.Errorf("`%s` does not deny a write to stile's own state: run `stile install %s`", command, h.Name)
	}
	return nil
}

// Setup is what installing or uninstalling would do.
type Setup struct {
	Edits []Edit
	// Folder, if set, is stile's own and holds the edited files. It goes with the last of them.
	Folder string
	// Advice is a step that only the user can take, or empty.
	Advice string
}

// Edit is a planned change to one of a host's files. An empty After removes the file.
type Edit struct {
	Path          string
	Before, After string
}

// Changes reports whether there is anything to write.
func (e Edit) Changes() bool { return e.Before != e.After }

// Changes reports whether there is anything to write.
func (s Setup) Changes() bool { return slices.ContainsFunc(s.Edits, Edit.Changes) }

// Place names what is edited, for the user.
func (s Setup) Place(sys paths.System) string {
	var files []string
	for _, e := range s.Edits {
		files = append(files, sys.Abbreviate(cmp.Or(s.Folder, e.Path)))
	}
	return strings.Join(slices.Compact(files), " and ")
}

// Apply writes each file in one step. A settings file that is a link stays one.
func (s Setup) Apply(sys paths.System) (err error) {
	for _, e := range s.Edits {
		switch {
		case err != nil, !e.Changes():
		case e.After == "":
			err = os.Remove(e.Path)
		default:
			err = textfile.Replace(sys.Real(e.Path), []byte(e.After))
		}
	}
	_ = syscall.Rmdir(s.Folder) // which fails unless it is empty
	return err
}
