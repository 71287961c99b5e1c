package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/settle"
	"github.com/stile/stile/internal/sys/display"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [flags] COMMAND",
		Short: "Explain how a call would be decided",
		Long: `Explains the decision on a shell command, effect by effect. It runs nothing and
records nothing. With --tool, the argument is that tool's JSON input, as Claude
Code would send it.

Exit status: 0 allow or notify, 1 deny, 2 usage, 3 review or ask.`,
		Example: `  stile check 'git reset --hard'
  stile check --tool Read '{"file_path": "~/.ssh/id_rsa"}'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("check takes one argument: put the whole command in quotes")
			}
			return nil
		},
	}
	asJSON := jsonFlag(cmd)
	tool := cmd.Flags().String("tool", "", "check a call of the tool `NAME`, such as Write")
	return inPlace(cmd, func(p place, args []string) error {
		call, opinion, err := callOf(*tool, args[0], p.dir)
		if err != nil {
			return usageError{err}
		}
		if !opinion {
			return usageError{errors.New("stile has no opinion on " + *tool + ": it is left to the host")}
		}
		call.Shell = host.FindShell(os.Getenv("SHELL"))
		decision := preview(cmd.Context(), guard.Guard{System: p.sys}, call)
		if !*asJSON {
			explain(p, decision)
		} else if err := printJSON(decision.Decision); err != nil {
			return err
		}
		return statusOf(decision.Action)
	})
}

func preview(ctx context.Context, g guard.Guard, call effect.Call) settle.Preview {
	report, err := g.Report(ctx, call)
	if err != nil {
		return settle.Preview{Decision: g.Check(ctx, call)}
	}
	return settle.PreviewOf(ctx, report)
}

func callOf(tool, argument, dir string) (call effect.Call, opinion bool, err error) {
	input := []byte(argument)
	if tool == "" {
		if !utf8.ValidString(argument) { // JSON would make another command of it
			return call, false, errors.New(`the command is not UTF-8: spell each stray byte as an escape, like $'\xe9'`)
		}
		input = host.JSON(map[string]string{"command": argument})
	} else if !json.Valid(input) {
		return call, false, errors.New("with --tool, the argument is the tool's input as JSON")
	}
	return claude.Host.Call(cmp.Or(tool, "Bash"), input, dir)
}

func statusOf(action effect.Action) error {
	switch {
	case action.Runs():
		return nil
	case action == effect.Deny:
		return exitFailed
	}
	return exitAsks
}

func explain(p place, decision settle.Preview) {
	warn(decision.Warnings...)
	printTable([][]string{{decision.Action.String(), decision.Reason}}, 0)
	var rows [][]string
	for _, e := range decision.Verdicts {
		rows = append(rows, []string{"", e.Action.String(), string(e.Kind), string(e.Rule), describe(p, e)})
	}
	printTable(slices.CompactFunc(rows, slices.Equal), 1)
	switch {
	case decision.InSandbox && decision.Unasked:
		fmt.Println("Where the sandbox works, this runs confined with no prompt.")
	case decision.InSandbox:
		fmt.Println("Where the sandbox works, this needs approval and then runs confined.")
	case decision.Unconfined && decision.Action.Asks():
		fmt.Println("Its code would run outside the sandbox, which needs approval.")
	case decision.Unconfined:
		fmt.Println("Its code runs outside the sandbox.")
	}
}

// describe says what an effect touches, when, and which command causes it.
func describe(p place, e effect.Verdict) string {
	parts := []string{cmp.Or(e.Target, p.sys.Abbreviate(e.Path))}
	if e.Real != "" {
		parts = append(parts, "-> "+p.sys.Abbreviate(e.Real))
	}
	if e.Estimate {
		parts = append(parts, "[estimate]")
	}
	if e.When != "" {
		parts = append(parts, "when "+e.When)
	}
	if e.Source != "" {
		parts = append(parts, "`"+display.Clip(e.Source, 80)+"`")
	}
	if len(e.Via) > 0 {
		parts = append(parts, "via "+strings.Join(e.Via, " > "))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
