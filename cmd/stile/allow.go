package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/ui/actions"
)

func allowCommand() *cobra.Command {
	cmd := listsGrants(&cobra.Command{
		Use:   "allow [KIND VALUE]",
		Short: "List, make and revoke grants",
		Long: `Lists the grants of this project and its sessions, newest first. With a kind and a
value, makes one for every agent in this project. No grant covers a hazard.

  path FOLDER                     make and change files there
  remote pull-requests [REPO]     open, edit and comment on pull requests and issues
  remote ci [REPO]                re-run its CI
  remote rewrite [REPO:]BRANCH    force-push a feature branch, with a lease
  remote read-only HOST           run read-only commands over ssh
  remote containers [FILE,...]    start and stop those of the compose file, as it stands
  remote site HOST                click and type there in a browser
  tool NAME                       call one MCP tool
  port NUMBER                     use a service on this machine
  host NAME                       reach that host from confined code
  secret FILE|VARIABLE            give confined code the real value
  socket PATH, device gpu         use it from confined code
  hooks FOLDER                    have git run the hooks there
  unconfined tools                run the project's tools where there is no sandbox`,
		Example: "  stile allow\n  stile allow last\n  stile allow path ~/src/library\n  stile allow revoke port 5432",
	})
	cmd.Args, cmd.ValidArgsFunction = cobra.ArbitraryArgs, completeGrant
	cmd.AddCommand(
		listsGrants(&cobra.Command{Use: "list", Short: "List the grants", Example: "  stile allow list --all --json"}),
		keepLastCommand(), revokeCommand())
	return cmd
}

// listsGrants makes cmd list the grants, or add the one that its operands name.
func listsGrants(cmd *cobra.Command) *cobra.Command {
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list those of every project")
	return withGrants(cmd, func(ctx context.Context, grants actions.Grants, words []string) error {
		switch {
		case len(words) > 0 && (*all || *asJSON):
			return usageError{errors.New("--all and --json are for listing: a grant is for one project or session")}
		case len(words) > 0:
			return show(grants.Add(ctx, words))
		}
		listed, out, err := grants.List(ctx, *all)
		if err == nil && *asJSON {
			return printJSON(listed)
		}
		return show(out, err)
	})
}

func keepLastCommand() *cobra.Command {
	return withGrants(&cobra.Command{
		Use:     "last",
		Short:   "Make the latest grant hold for this project",
		Long:    "Makes the latest grant in this project hold for every agent in it, even if the\nsession that got it has ended.",
		Example: "  stile allow last",
	}, func(ctx context.Context, grants actions.Grants, _ []string) error { return show(grants.KeepLast(ctx)) })
}

func revokeCommand() *cobra.Command {
	return withGrants(&cobra.Command{
		Use:   "revoke ID... | KIND VALUE | last | all",
		Short: "End grants, so that their calls ask again",
		Long: `Ends a grant for its project and for that project's sessions. "all" is every grant
of this project. An ID may be any start of a grant's id that no other has.`,
		Example:           "  stile allow revoke 8b1e\n  stile allow revoke path ~/src/library\n  stile allow revoke last",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeGrant,
	}, func(ctx context.Context, grants actions.Grants, words []string) error {
		return show(grants.Revoke(ctx, words))
	})
}

func withGrants(cmd *cobra.Command, run func(ctx context.Context, grants actions.Grants, args []string) error) *cobra.Command {
	id := cmd.Flags().String("session", "", "only for the session with this `ID`")
	return inPlace(cmd, func(p place, args []string) error {
		s, err := p.session(cmd)
		if err != nil {
			return err
		}
		env := check.Env{System: p.sys, Workspace: s.Workspace, Config: s.Config()}
		err = openStore(cmd.Context(), p.sys, func(r records) error {
			return run(cmd.Context(), actions.Grants{Store: r.Store, Env: env, Dir: p.dir, Session: *id}, args)
		})
		if _, misspelt := errors.AsType[actions.BadGrantError](err); misspelt {
			return usageError{err}
		}
		return err
	})
}

func completeGrant(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0 && cmd.Name() == "revoke":
		return append(texts(effect.GrantKinds()), "last", "all"), cobra.ShellCompDirectiveNoFileComp
	case len(args) == 0:
		return texts(effect.GrantKinds()), cobra.ShellCompDirectiveNoFileComp
	case slices.Equal(args, []string{string(effect.RemoteGrant)}):
		return texts(effect.Families()), cobra.ShellCompDirectiveNoFileComp
	case slices.Equal(args, []string{string(effect.PathGrant)}):
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func texts[Text ~string](values []Text) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}
