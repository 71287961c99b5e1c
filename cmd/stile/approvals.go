package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/team"
	"github.com/stile/stile/internal/ui/inbox"
)

// latestRequests is how many requests --all lists.
const latestRequests = 100

func approvalsCommand() *cobra.Command {
	cmd := listsRequests(&cobra.Command{
		Use:     "approvals",
		Short:   "List and answer the requests that wait for you",
		Long:    "Lists the pending requests of all your agents, newest first. An ID may be any start\nof a request's id that no other has.",
		Example: "  stile approvals\n  stile approvals approve 3f9c",
	})
	cmd.AddCommand(
		listsRequests(&cobra.Command{Use: "list", Short: "List the pending requests", Example: "  stile approvals list --all --json"}),
		showRequestCommand(), approveCommand(), denyCommand(), expireCommand())
	return cmd
}

func listsRequests(cmd *cobra.Command) *cobra.Command {
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, fmt.Sprintf("list the last %d requests, answered or not", latestRequests))
	return withQueue(cmd, func(ctx context.Context, r records, _ []string) (err error) {
		var requests []store.Request
		if *all {
			requests, err = r.Latest(ctx, latestRequests)
		} else {
			requests, err = r.Pending(ctx)
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(requests)
		case len(requests) == 0:
			say("No request is waiting.")
			if client, err := team.Open(r.sys); err == nil {
				say("This machine's questions go to the team's inbox at %s.", client.URL)
			}
		}
		var rows [][]string
		for _, q := range requests {
			rows = append(rows, []string{store.ShortID(q.ID), inbox.State(q), string(q.Rule), r.sys.Abbreviate(q.Operation.Dir), q.ToolName, display.Clip(q.Preview, 100)})
		}
		printTable(rows, -1)
		return nil
	})
}

func showRequestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show a request, with its effects and what would be lost",
		Example: "  stile approvals show 3f9c",
	}
	asJSON := jsonFlag(cmd)
	return withQueue(cmd, func(ctx context.Context, r records, args []string) error {
		id, err := r.RequestID(ctx, args[0])
		if err != nil {
			return err
		}
		request, err := r.Request(ctx, id)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(request)
		}
		r.screen().Show(request)
		return nil
	})
}

func approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID...",
		Short: "Let a call run",
		Long: `Lets the waiting call run. If it no longer waits, one identical retry will run.
One path that you deny with --path denies the whole call. With --grant, other calls
of its kind run too: "stile approvals show" says which.`,
		Example: `  stile approvals approve 3f9c
  stile approvals approve 3f9c --grant session
  stile approvals approve 3f9c --remember project
  stile approvals approve 3f9c --path ~/notes=always-allow`,
	}
	reply := &approval.Reply{Approve: true}
	cmd.Flags().StringVar((*string)(&reply.Grant), "grant", "", "also make the request's grants for `SCOPE`: session or project")
	return answersRequests(reply, cmd)
}

func denyCommand() *cobra.Command {
	return answersRequests(&approval.Reply{}, &cobra.Command{
		Use:   "deny ID...",
		Short: "Refuse a call, and tell the agent why",
		Example: `  stile approvals deny 3f9c --reason 'Open a pull request instead.'
  stile approvals deny 3f9c --remember global --whole-tool`,
	})
}

func answersRequests(reply *approval.Reply, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&reply.Reason, "reason", "", "give the agent this `TEXT`")
	scope := cmd.Flags().String("remember", "", "give the same answer from now on in `SCOPE`: session, project or global")
	wholeTool := cmd.Flags().Bool("whole-tool", false, "with --remember, cover every call of an MCP or other unknown tool")
	byPath := cmd.Flags().StringArray("path", nil, "answer for one path, as `PATH=ANSWER`: allow, always-allow, deny or always-deny")
	return withQueue(cmd, func(ctx context.Context, r records, prefixes []string) (err error) {
		if reply.Paths, err = r.pathReplies(*byPath); err != nil {
			return err
		}
		if cmd.Flags().Changed("remember") {
			reply.Remember = &approval.Remember{Scope: store.Scope(*scope), WholeTool: *wholeTool}
		} else if *wholeTool {
			return usageError{errors.New("--whole-tool needs --remember")}
		}
		var status error
		for _, prefix := range prefixes {
			if err := r.answer(ctx, prefix, *reply); errors.Is(err, approval.ErrBadReply) {
				return usageError{err}
			} else if err != nil {
				warn(err.Error())
				status = exitFailed
			}
		}
		return status
	})
}

func (r records) pathReplies(flags []string) (replies []effect.PathReply, err error) {
	for _, flag := range flags {
		at := strings.LastIndex(flag, "=")
		if at < 0 {
			return nil, usageError{fmt.Errorf("--path takes PATH=ANSWER, such as ~/notes=always-allow, not %q", flag)}
		}
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		path := r.sys.Real(r.sys.Abs(here, r.sys.Expand(flag[:at])))
		replies = append(replies, effect.PathReply{Path: path, Answer: effect.PathAnswer(flag[at+1:])})
	}
	return replies, nil
}

func (r records) answer(ctx context.Context, prefix string, reply approval.Reply) error {
	id, err := r.RequestID(ctx, prefix)
	if err != nil {
		return err
	}
	settled, err := approval.Answer(ctx, r.Store, id, reply)
	if err != nil {
		return fmt.Errorf("%s: %w", store.ShortID(id), err)
	}
	r.screen().Settled(settled, reply)
	return nil
}

func expireCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "expire",
		Short:   "Close the requests that nobody answered",
		Long:    "Closes stale requests. Their calls are refused, and they can no longer be approved.",
		Example: "  stile approvals expire\n  stile approvals expire --older-than 0",
	}
	age := cmd.Flags().Duration("older-than", 5*time.Minute, "close those that have waited this `long`, or all for 0")
	return withQueue(cmd, func(ctx context.Context, r records, _ []string) error {
		if *age < 0 {
			return usageError{errors.New("--older-than cannot be negative")}
		}
		expired, err := r.ExpireStale(ctx, *age)
		if err == nil {
			say("Requests expired: %d.", expired)
		}
		return err
	})
}
