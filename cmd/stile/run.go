package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [--cwd DIR] -- COMMAND [ARG...]",
		Short: "Run a program in the sandbox",
		Long: `Runs a program so that it can write only the workspace, temp and the paths you allow,
cannot read secrets, and has no network. It exits as the program does, or with 125 if
the sandbox cannot be set up. No undo point is made.`,
		Example:               "  stile run -- python3 script.py",
		DisableFlagsInUseLine: true,
		Args:                  cobra.MinimumNArgs(1),
	}
	cmd.Flags().SetInterspersed(false)
	network := cmd.Flags().Bool("network", false, "leave the program this machine's network")
	readOnly := cmd.Flags().Bool(sandbox.ReadOnlyFlag, false, "let it write only in temp")
	jail := cmd.Flags().Bool(sandbox.JailFlag, false, "hold only its writes: it keeps the network and can read secrets")
	open := cmd.Flags().Bool(sandbox.OpenFlag, false, "hold nothing but the paths of --keep")
	cmd.MarkFlagsMutuallyExclusive("network", sandbox.ReadOnlyFlag, sandbox.JailFlag, sandbox.OpenFlag)
	kept := cmd.Flags().StringArray(sandbox.KeepFlag, nil, "keep `PATH` read-only; may be repeated")
	sessionID := cmd.Flags().String("session", "", "use the workspace and settings of the agent's session `ID`")
	report := cmd.Flags().Bool("fd3", false, "pass descriptor 3 on to the program")
	return inPlace(cmd, func(p place, args []string) error {
		s, err := session.Peek(p.sys, *sessionID, p.dir)
		cfg := s.Config()
		spec := sandbox.Spec{System: p.sys, Workspace: s.Workspace, Config: cfg, Network: *network || cfg.Sandbox.Network}
		for _, name := range *kept {
			spec.Kept = append(spec.Kept, p.sys.Abs(p.dir, textfile.Unescape(name)))
		}
		switch {
		case *open:
			spec.Hold = policy.HoldKept
		case *readOnly:
			spec.Hold, spec.Network = policy.HoldReadOnly, false
		case *jail:
			spec.Hold, spec.Network = policy.HoldJail, true
		}
		job := sandbox.Job{Spec: spec, Dir: p.dir, Args: args, Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
		if *report {
			job.Report = os.NewFile(3, "descriptor 3")
		}
		var status int
		if err == nil {
			status, err = sandbox.Run(cmd.Context(), job)
		}
		if err != nil {
			warn("nothing was run: " + err.Error())
			return exitStatus(sandbox.StatusNotStarted)
		}
		return exitStatus(status)
	})
}
