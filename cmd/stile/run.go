package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [--cwd DIR] -- COMMAND [ARG...]",
		Short: "Run a program in the sandbox",
		Long: `Runs a program so that it can write only the workspace, temp and the paths you allow,
cannot read secrets, and reaches only what is granted. It exits as the program does, or
with 125 if the sandbox cannot be set up. No undo point is made.`,
		Example:               "  stile run -- python3 script.py\n  stile run --registries --grant 'port 5432' -- npm test",
		DisableFlagsInUseLine: true,
		Args:                  cobra.MinimumNArgs(1),
	}
	var opts runOptions
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&opts.Network, launch.NetworkFlag, false, "leave the program this machine's network")
	flags.BoolVar(&opts.readOnly, launch.ReadOnlyFlag, false, "let it write only in temp")
	flags.BoolVar(&opts.jail, launch.JailFlag, false, "hold only its writes: it keeps the network and can read secrets")
	cmd.MarkFlagsMutuallyExclusive(launch.NetworkFlag, launch.ReadOnlyFlag, launch.JailFlag)
	flags.BoolVar(&opts.Registries, launch.RegistriesFlag, false, "let it reach package registries and your mirrors")
	flags.BoolVar(&opts.Services, launch.ServicesFlag, false, "let it reach the ports of the project's own services")
	flags.BoolVar(&opts.Weak, launch.WeakFlag, false, "accept Landlock alone where bubblewrap cannot run")
	flags.BoolVar(&opts.SendsSignals, launch.SignalsFlag, false, "expect it to signal the session's other jobs")
	flags.BoolVar(&opts.SignalsOnly, launch.SignalsOnlyFlag, false, "use no sandbox, but let its signals reach only the session's jobs")
	flags.StringArrayVar(&opts.grants, launch.GrantFlag, nil, "give it the `GRANT`, such as 'port 5432'; may be repeated")
	flags.StringArrayVar(&opts.kept, launch.KeepFlag, nil, "keep `PATH` read-only; may be repeated")
	flags.StringArrayVar(&opts.clients, launch.ClientFlag, nil, "run this invocation of a client outside")
	flags.Lookup(launch.ClientFlag).Hidden = true
	flags.StringVar(&opts.Session, "session", "", "use the workspace and settings of the agent's session `ID`")
	passFD3 := flags.Bool("fd3", false, "pass on what the program writes to descriptor 3")
	supervisor := flags.Bool("supervisor", false, "be the process that outlasts the command")
	flags.Lookup("supervisor").Hidden = true
	return inPlace(cmd, func(p place, args []string) error {
		if *supervisor {
			return sandbox.Supervise(cmd.Context(), func() (sandbox.Job, error) { return opts.job(p) })
		}
		var report *os.File
		if *passFD3 {
			report = os.NewFile(3, "descriptor 3")
		}
		// The supervisor gets the same flags, and a word in place of the program.
		again := slices.Concat([]string{p.sys.Binary, cmd.Name(), "--supervisor"}, os.Args[2:len(os.Args)-len(args)], []string{"jobs"})
		status, err := sandbox.Front(again, args, report)
		if err != nil {
			warn("nothing was run: " + err.Error())
			return exitStatus(sandbox.StatusNotStarted)
		}
		return exitStatus(status)
	})
}

type runOptions struct {
	sandbox.Spec
	readOnly, jail bool
	grants, kept   []string
	clients        []string
}

func (opts runOptions) job(p place) (sandbox.Job, error) {
	s, err := session.Peek(p.sys, opts.Session, p.dir)
	if err != nil {
		return sandbox.Job{}, err
	}
	spec := opts.Spec
	spec.System, spec.Workspace, spec.Config = p.sys, s.Workspace, s.Config()
	spec.Network = spec.Network || spec.Config.Sandbox.Network
	switch {
	case opts.readOnly:
		spec.Hold, spec.Network = policy.HoldReadOnly, false
	case opts.jail:
		spec.Hold, spec.Network = policy.HoldJail, true
	}
	for _, name := range opts.kept {
		spec.Kept = append(spec.Kept, p.sys.Abs(p.dir, textfile.Unescape(name)))
	}
	for _, text := range opts.grants {
		g, err := effect.ParseGrant(textfile.Unescape(text))
		if err == nil && g.Kind != effect.RemoteGrant {
			g, err = check.Env{System: p.sys, Workspace: spec.Workspace, Config: spec.Config}.Resolve(g, p.dir)
		}
		if err != nil {
			return sandbox.Job{}, fmt.Errorf("%s cannot be granted: %w", text, err)
		}
		spec.Grant(g)
	}
	spec.Clients = make([]effect.Client, len(opts.clients))
	for i, text := range opts.clients {
		if err := json.Unmarshal([]byte(text), &spec.Clients[i]); err != nil || len(spec.Clients[i].Words) == 0 {
			return sandbox.Job{}, fmt.Errorf("--%s: %q is not an invocation", launch.ClientFlag, text)
		}
	}
	job := sandbox.Job{Spec: spec, Dir: p.dir, Env: os.Environ()}
	job.Judge = func(ctx context.Context, dir, command string, accept func([]effect.Verdict) bool) (bool, error) {
		call := effect.Call{Host: "sandbox", Session: opts.Session, Dir: dir, Tool: "client", Op: effect.OpShell, Command: command, Shell: effect.Shell{"sh"}}
		return guard.Guard{System: p.sys}.Admit(ctx, call, spec.Workspace.Roots[len(s.Workspace.Roots):], func(verdicts []effect.Verdict) bool {
			changes := slices.ContainsFunc(verdicts, func(v effect.Verdict) bool { return !v.OnlyReads() })
			return (!opts.readOnly || !changes) && accept(verdicts)
		})
	}
	return job, nil
}
