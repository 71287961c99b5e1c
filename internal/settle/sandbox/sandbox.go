// Package sandbox runs a program where the kernel holds it to the policy.
//
// A run has four parts. The front, which the shell waits for, ends with the program.
// The supervisor lays out the mounts, serves the sandbox from outside, and lasts as long
// as the program's jobs. Bubblewrap makes the mounts. The keeper, inside, closes what
// mounts cannot and starts the program. docs/sandbox.md is the manual.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/broker"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/settle/sandbox/watch"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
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
	// Weak accepts Landlock alone, so that what was allowed for a whole sandbox never runs in less.
	Weak bool
	// SendsSignals says that the call is known to signal processes. With SignalsOnly there is
	// no sandbox, and only those are held: they reach the session's own jobs, and no others.
	SendsSignals, SignalsOnly bool
	// Kept are the paths that no undo point holds, which are read-only whatever the hold.
	Kept []string
	// Grants are those in force, and those that the call's own approval gives.
	Grants []effect.Grant
	// Clients are the invocations in the call's own text that are run outside.
	Clients []effect.Client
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
	set(launch.JailFlag, spec.Hold == policy.HoldJail)
	set(launch.ReadOnlyFlag, spec.Hold == policy.HoldReadOnly)
	set(launch.NetworkFlag, spec.Network && spec.Hold == policy.HoldUnknown)
	set(launch.RegistriesFlag, spec.Registries)
	set(launch.ServicesFlag, spec.Services)
	set(launch.WeakFlag, spec.Weak)
	set(launch.SignalsFlag, spec.SendsSignals)
	set(launch.SignalsOnlyFlag, spec.SignalsOnly)
	for _, g := range spec.Grants {
		set(launch.GrantFlag+"="+textfile.Escape(g.String()), true)
	}
	for _, p := range spec.Kept {
		set(launch.KeepFlag+"="+textfile.Escape(p), true)
	}
	for _, client := range spec.Clients {
		text, _ := json.Marshal(client) // it holds only strings
		set(launch.ClientFlag+"="+string(text), true)
	}
	return words
}

// sockets returns the granted sockets that are there. A folder would open all of those in it.
func (spec Spec) sockets() []string {
	return slices.DeleteFunc(spec.Granted(effect.SocketGrant), func(p string) bool {
		info, err := os.Lstat(p)
		return err != nil || info.Mode().Type() != os.ModeSocket
	})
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
	// Judge, if not nil, lets git and the spec's clients run outside.
	Judge broker.Judge
}

// Run runs the job until the program and its jobs have ended, or the context has. It returns the
// program's exit status, which for a signal is 128 and the signal's number. An error means that it was not started.
func Run(ctx context.Context, job Job) (status int, err error) {
	if job.SignalsOnly {
		return holdSignals(ctx, job)
	}
	found, err := testedBackend(ctx, job.System)
	if err != nil {
		return 0, err
	}
	if found.Landlock && !job.Weak {
		return 0, fmt.Errorf("%s; --%s accepts Landlock alone", found.Fault, launch.WeakFlag)
	}
	return found.run(ctx, job, job.System)
}

// Works returns why nothing can be confined on this machine, or nil.
func Works(ctx context.Context, sys paths.System) error {
	_, err := testedBackend(ctx, sys)
	return err
}

// Weak reports whether Landlock alone confines on this machine.
func Weak(ctx context.Context, sys paths.System) bool {
	found, _ := testedBackend(ctx, sys) // Works tells of a fault
	return found.Landlock
}

// DeliversSignals reports whether confined code can find and signal the session's other jobs on this machine.
func DeliversSignals(ctx context.Context, sys paths.System) bool {
	found, err := testedBackend(ctx, sys)
	return err == nil && found.SharesPIDs && watch.Available()
}

// Supposed is [Ready] on a machine that has the full sandbox.
func Supposed(_ context.Context, spec Spec) (*Layout, error) { return outline(spec) }

// Ready returns the layout that a job in the spec would get, or why it cannot be confined.
func Ready(ctx context.Context, spec Spec) (*Layout, error) {
	found, err := testedBackend(ctx, spec.System)
	if err != nil {
		return nil, err
	}
	layout, err := outline(spec)
	if err == nil && found.Landlock {
		layout.weaken()
	}
	return layout, err
}

// run takes the caches from user, which only the self-test sets apart from the job's system.
func (m backend) run(ctx context.Context, job Job, user paths.System) (status int, err error) {
	if len(job.Args) == 0 {
		return 0, errors.New("there is no program to run")
	}
	if job.Config.Broken != "" {
		return 0, fmt.Errorf("the configuration does not parse (%s)", job.Config.Broken)
	}
	for _, dir := range job.Granted(effect.PathGrant) {
		if job.Hold != policy.HoldReadOnly && (slices.Contains(job.Workspace.Roots, dir) || strings.HasSuffix(dir, workflows)) {
			_ = os.MkdirAll(dir, 0o777) // only a folder that is there can be opened; if this fails, so will the program's write
		}
	}
	if root := job.Workspace.Root(); len(job.Clients) > 0 && broker.IsPlainInit(&job.Clients[0]) {
		if _, err := (git.Repo{Top: root, Dir: root + "/.git"}).Run(ctx, root, job.Clients[0].Words[1:]...); err != nil {
			return 0, err
		}
	}
	layout, err := layOut(ctx, job.Spec)
	if err != nil {
		return 0, err
	}
	if m.Landlock {
		layout.weaken()
	}
	temp, err := layout.spareTemp()
	if err != nil {
		return 0, err
	}
	job.Env = slices.Concat(job.Env, temp)
	session.See(job.System, job.Workspace.Root())
	job.Env, layout.variables = job.withoutSecrets(job.Env)
	layout.addStandIns()
	if job.Judge != nil {
		layout.add(mount{path: broker.Folder(job.System), access: policy.ReadOnly, isDir: true})
		if err := os.MkdirAll(broker.Folder(job.System), 0o700); err != nil {
			return 0, textfile.WithRemedy(err)
		}
	}
	moved, err := layout.addCaches(user, job.Env, m.Overlays)
	if err != nil {
		return 0, err
	}
	for _, variable := range append(moved, layout.pinStore(user, job.Args, job.Env)...) {
		name, _, _ := strings.Cut(variable, "=")
		job.Env = append(slices.DeleteFunc(job.Env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), variable)
	}
	layout.projects = projectsFolder(user) // so that the self-test tries the disk that real layers are on
	defer layout.takeSlot()()
	return m.supervise(ctx, job, layout)
}
