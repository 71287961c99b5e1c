package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/ui/actions"
)

func memoryCommand() *cobra.Command {
	cmd := listsMemories(&cobra.Command{
		Use:     "memory",
		Short:   "List and forget remembered answers",
		Long:    "Lists the answers that you told stile to remember, newest first.",
		Example: "  stile memory\n  stile memory forget 8b1e",
	})
	cmd.AddCommand(
		listsMemories(&cobra.Command{Use: "list", Short: "List the remembered answers", Example: "  stile memory list --json"}),
		forgetCommand(), restoreCommand())
	return cmd
}

func listsMemories(cmd *cobra.Command) *cobra.Command {
	asJSON := jsonFlag(cmd)
	return withQueue(cmd, func(ctx context.Context, r records, _ []string) error {
		memories, err := r.Memories(ctx)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(memories)
		case len(memories) == 0:
			say("Nothing is remembered.")
		}
		var rows [][]string
		for _, m := range memories {
			where := strings.TrimSpace(string(m.Scope) + " " + r.sys.Abbreviate(m.Owner))
			rows = append(rows, []string{store.ShortID(m.ID), m.Action.String(), where, string(m.Subject), actions.DescribeMemory(r.sys, m)})
		}
		printTable(rows, 1)
		return nil
	})
}

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "forget [ID...]",
		Short:   "Forget answers, so that their calls ask again",
		Long:    "Forgets answers. An ID may be any start of a memory's id that no other has.\n`stile memory restore` takes that back.",
		Example: "  stile memory forget 8b1e\n  stile memory forget --all",
	}
	all := cmd.Flags().Bool("all", false, "forget every answer")
	session := cmd.Flags().String("session", "", "forget the answers for the session with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("all", "session")
	cmd.Args = func(_ *cobra.Command, ids []string) error {
		if (len(ids) > 0) == (*all || *session != "") {
			return errors.New("name what to forget: ids, --session or --all")
		}
		return nil
	}
	return withQueue(cmd, func(ctx context.Context, r records, prefixes []string) error {
		named := map[string]bool{}
		for _, prefix := range prefixes {
			id, err := r.MemoryID(ctx, prefix)
			if err != nil {
				return err
			}
			named[id] = true
		}
		return r.forget(ctx, func(m store.Memory) bool {
			return *all || named[m.ID] || m.Scope == store.InSession && m.Owner == *session
		})
	})
}

func (r records) forget(ctx context.Context, picked func(store.Memory) bool) error {
	memories, err := r.Memories(ctx)
	if err != nil {
		return err
	}
	forgotten := false
	for _, m := range memories {
		if !picked(m) {
			continue
		}
		if err := r.Forget(ctx, "", m.ID); err != nil {
			return err
		}
		forgotten = true
		say("Forgot %s: %s %s", store.ShortID(m.ID), m.Action, actions.DescribeMemory(r.sys, m))
	}
	if !forgotten {
		say("There was nothing to forget.")
	}
	return nil
}

func restoreCommand() *cobra.Command {
	return withQueue(&cobra.Command{
		Use:     "restore ID",
		Short:   "Put a forgotten answer back in force",
		Long:    "Takes back `stile memory forget`, which printed the ID. So does `stile log --search memory`.",
		Example: "  stile memory restore 8b1e",
	}, func(ctx context.Context, r records, args []string) error {
		id, err := r.ForgottenID(ctx, args[0])
		if err == nil {
			err = r.Restore(ctx, "", id)
		}
		if err == nil {
			say("Restored %s.", store.ShortID(id))
		}
		return err
	})
}
