package main

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/textfile"
)

func planCommand() *cobra.Command {
	submit := &cobra.Command{
		Use:   "submit [FILE]",
		Short: "Put an agent's plan to the user",
		Long: `Puts the plan in FILE, or on standard input, in the inbox. Its approval lifts plan
mode for one session. An agent's hook knows that session, and holds the command
until the answer. With no hook, name the session, and the command itself waits.`,
		Example: "  stile plan submit <<'END'\n  1. Rename the parser.\n  END",
	}
	id := submit.Flags().String("session", "", "the `ID` of the session that the plan is for")
	cmd := &cobra.Command{Use: "plan", Short: "Submit a plan, in plan mode", Example: "  stile plan submit plan.md"}
	cmd.AddCommand(withRecords(submit, func(ctx context.Context, r records, args []string) error {
		plan, err := readPlan(args)
		if err != nil {
			return err
		}
		if *id != "" {
			err = submitPlan(ctx, r, *id, plan)
		} else if ran, readErr := approval.PlanRan(ctx, r.Store, plan); !ran {
			err = errors.Join(readErr, errors.New("no hook has put this plan to the user: name its session with --session"))
		}
		if err == nil {
			say("The user approved the plan. Go ahead with it.")
		}
		return err
	}))
	return cmd
}

func readPlan(args []string) (string, error) {
	if len(args) == 1 && args[0] != "-" {
		text, err := textfile.Read(args[0])
		return string(text), err
	}
	text, err := io.ReadAll(os.Stdin)
	return string(text), err
}

func submitPlan(ctx context.Context, r records, id, plan string) error {
	if _, err := session.Find(r.sys, id); err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	call := effect.Call{Session: id, Dir: dir, Tool: "plan", Op: effect.OpPlan, Plan: plan}
	decision := backend.Guard(r.sys).Judge(ctx, call, effect.Caller{})
	if !decision.Action.Runs() {
		return errors.New(decision.Reason)
	}
	return nil
}
