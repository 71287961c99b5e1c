// Package sandbox runs a program where the kernel holds it to the policy.
//
// A run has four parts. The front, which the shell waits for, ends with the program.
// The supervisor lays out the mounts, serves the sandbox from outside, and lasts as long
// as the program's jobs. Bubblewrap makes the mounts. The keeper, inside, closes what
// mounts cannot and starts the program. docs/sandbox.md is the manual.
package sandbox

import (
	"context"
	"errors"
	"fmt"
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
	System    paths.System     // its Binary must be stile
	Workspace effect.Workspace // with the folders of path grants among its roots
	Config    config.Config
	// Session is the agent's, and empty for a run by hand.
	Session string
	Hold    policy.Hold
	// Network leaves the program this machine's own network.
	Network bool
	// Registries opens the package registries to it, and Services the project's own ports.
	Registries, Services bool
	// Kept are the paths that no undo point holds, which are read-only whatever the hold.
	Kept []string
	// Grants are those in force, and those that the call's own approval gives.
	Grants []effect.Grant
}

// Granted returns the values of the grants of one kind.
func (spec Spec) Granted(kind effect.GrantKind) (values []string) {
	for _, g := range spec.Grants {
		if g.Kind == kind {
			values = append(values, g.Value)
		}
	}
	return values
}

// The flags of "stile run" that make a [Spec].
const (
	ReadOnlyFlag   = "read-only"
	JailFlag       = "jail"
	NetworkFlag    = "network"
	RegistriesFlag = "registries"
	ServicesFlag   = "services"
	GrantFlag      = "grant"
	KeepFlag       = "keep"
)

// Launcher returns the words that run a command in the spec.
func (spec Spec) Launcher() []string {
	words := []string{spec.System.Binary, "run", "--session=" + spec.Session}
	if env := spec.System.Environ(); env != nil {
		words = slices.Concat([]string{"env"}, env, words)
	}
	set := func(flag string, on bool) {
		if on {
			words = append(words, "--"+flag)
		}
	}
	set(JailFlag, spec.Hold == policy.HoldJail)
	set(ReadOnlyFlag, spec.Hold == policy.HoldReadOnly)
	set(NetworkFlag, spec.Network && spec.Hold == policy.HoldUnknown)
	set(RegistriesFlag, spec.Registries)
	set(ServicesFlag, spec.Services)
	for _, g := range spec.Grants {
		set(GrantFlag+"="+textfile.Escape(g.String()), true)
	}
	for _, p := range spec.Kept {
		set(KeepFlag+"="+textfile.Escape(p), true)
	}
	return words
}

// Job is one program to run confined.
type Job struct {
	Spec

	Dir       string
	Args, Env []string
	// Files are the program's descriptors, from 0 up: at least the standard three.
	Files []*os.File
	// Signals are passed on to the program or, once that has ended, to its jobs.
	Signals <-chan os.Signal
	// Detached, if not nil, is called when the program has ended and has left jobs running.
	Detached func(status int)
}

// Run runs the job until the program and its jobs have ended, or the context has. It returns the
// program's exit status, which for a signal is 128 and the signal's number. An error means that it was not started.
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
	job.Env = slices.Clone(job.Env)
	if job.Hold != policy.HoldJail {
		job.Env = slices.DeleteFunc(job.Env, holdsSecret)
	}
	moved, err := layout.addCaches(user, job.Env, m.Overlays)
	if err != nil {
		return 0, err
	}
	job.Env = append(job.Env, moved...)
	return m.supervise(ctx, job, layout)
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
