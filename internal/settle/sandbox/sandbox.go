// Package sandbox runs a program where the kernel holds it to the policy.
//
// A run has three processes: stile, which lays out the mounts and forwards
// signals; bubblewrap, which makes them; and stile again as [Inside], which closes
// what mounts cannot and then becomes the program. docs/sandbox.md is the manual.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/redact"
	"github.com/stile/stile/internal/sys/textfile"
)

// Spec is what a program is confined to.
type Spec struct {
	System    paths.System // its Binary must be stile
	Workspace effect.Workspace
	Config    config.Config
	Hold      policy.Hold
	Network   bool
	// Kept are the paths that no undo point holds, which are read-only whatever the hold.
	Kept []string
	// Grants are those in force. The Workspace holds the folders among them.
	Grants []effect.Grant
}

// The flags of "stile run" that choose a hold.
const (
	ReadOnlyFlag = "read-only"
	JailFlag     = "jail"
	OpenFlag     = "open"
	GrantFlag    = "grant"
	KeepFlag     = "keep"
)

// Launcher returns the words that run a command in the spec, for an agent's session.
func (c Spec) Launcher(session string) []string {
	words := []string{c.System.Binary, "run", "--session=" + session}
	if env := c.System.Environ(); env != nil {
		words = slices.Concat([]string{"env"}, env, words)
	}
	for _, g := range c.Grants {
		words = append(words, "--"+GrantFlag+"="+textfile.Escape(g.String()))
	}
	for _, p := range c.Kept {
		words = append(words, "--"+KeepFlag+"="+textfile.Escape(p))
	}
	switch {
	case c.Hold == policy.HoldKept:
		return append(words, "--"+OpenFlag)
	case c.Hold == policy.HoldJail:
		return append(words, "--"+JailFlag)
	case c.Hold == policy.HoldReadOnly:
		return append(words, "--"+ReadOnlyFlag)
	case c.Network:
		return append(words, "--network")
	}
	return words
}

// Job is one program to run confined.
type Job struct {
	Spec

	Dir            string
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Report, if not nil, is the program's descriptor 3.
	Report *os.File
}

// Run runs the job and returns its exit status, which for a signal is 128 and
// the signal's number. An error means that the program was not started.
func Run(ctx context.Context, job Job) (status int, err error) {
	found, err := testedBackend(ctx, job.System)
	if err != nil {
		return 0, err
	}
	return found.run(ctx, job, job.System)
}

// Works returns why nothing can be confined on this machine, or nil.
func Works(ctx context.Context, sys paths.System) error {
	_, err := testedBackend(ctx, sys)
	return err
}

// Ready returns the layout that a job in the spec would get, or why it cannot be confined.
func Ready(ctx context.Context, spec Spec) (*Layout, error) {
	if err := Works(ctx, spec.System); err != nil {
		return nil, err
	}
	return layOut(ctx, spec)
}

// run takes the caches from user, which only the self-test sets apart from the job's system.
func (m backend) run(ctx context.Context, job Job, user paths.System) (status int, err error) {
	if len(job.Args) == 0 {
		return 0, errors.New("there is no program to run")
	}
	if job.Config.Broken != "" {
		return 0, fmt.Errorf("the configuration does not parse (%s)", job.Config.Broken)
	}
	layout, err := layOut(ctx, job.Spec)
	if err != nil {
		return 0, err
	}
	if job.Hold == policy.HoldKept {
		return m.keep(ctx, job, layout)
	}
	if job.Env = slices.Clone(job.Env); job.Hold != policy.HoldJail {
		job.Env = slices.DeleteFunc(job.Env, holdsSecret)
	}
	moved, err := layout.addCaches(user, job.Env, m.Overlays)
	if err != nil {
		return 0, err
	}
	job.Env = append(job.Env, moved...)
	return m.confine(ctx, job, layout)
}

// holdsSecret goes by a variable's name, and by the shape of its value.
func holdsSecret(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	switch {
	case effect.SecretName(name):
		return true
	case strings.HasPrefix(value, "/"), len(value) < len("a://b:c@d"):
		return false
	}
	return redact.Text(value) != value
}
