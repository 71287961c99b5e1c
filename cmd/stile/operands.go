package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/clone"
)

// deriveFromUsage gives cmd and those below it what their usage lines imply: a check of their operands, and completions.
func deriveFromUsage(cmd *cobra.Command) {
	operands := strings.Fields(cmd.Use)[1:]
	if !cmd.Runnable() { // or a misspelt command under it would pass
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if cmd.Args == nil {
		cmd.Args = takes(operands)
	}
	if cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			switch {
			case len(args) < len(operands):
				return completeOperand(cmd, strings.Trim(operands[len(args)], "[]"))
			case strings.HasSuffix(cmd.Use, "...]"):
				return nil, cobra.ShellCompDirectiveDefault
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	scopes := []string{string(store.InSession), string(store.InProject), string(store.Global)}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"cwd":      cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"grant":    cobra.FixedCompletions(scopes[:2], cobra.ShellCompDirectiveNoFileComp),
		"host":     cobra.FixedCompletions(hostChoices(), cobra.ShellCompDirectiveNoFileComp),
		"remember": cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp),
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, complete) // most commands have no such flag
	}
	for _, sub := range cmd.Commands() {
		deriveFromUsage(sub)
	}
}

// takes checks the number of operands. One in brackets may be left out, and one with dots repeated.
func takes(operands []string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0 && cmd.HasSubCommands():
			cmd.SuggestionsMinimumDistance = 2
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("%w: did you mean %s?", cobra.NoArgs(cmd, args), strings.Join(near, " or "))
			}
			return cobra.NoArgs(cmd, args)
		case len(args) < len(operands) && operands[len(args)][0] != '[':
			return fmt.Errorf("%s is missing: use `%s`", strings.TrimSuffix(operands[len(args)], "..."), cmd.Parent().CommandPath()+" "+cmd.Use)
		case len(args) > len(operands) && !strings.Contains(cmd.Use, "..."):
			return fmt.Errorf("%q is an argument too many: use `%s`", args[len(operands)], cmd.Parent().CommandPath()+" "+cmd.Use)
		}
		return nil
	}
}

func completeOperand(cmd *cobra.Command, name string) ([]string, cobra.ShellCompDirective) {
	switch name {
	case "HOST":
		return hostChoices(), cobra.ShellCompDirectiveNoFileComp
	case "NAME", "FROM":
		if cmd.Name() != "new" {
			return workspaceChoices(cmd), cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	case "TO":
		return append(workspaceChoices(cmd), clone.Original), cobra.ShellCompDirectiveNoFileComp
	case "ID", "ID...", "KEY", "VALUE", "URL":
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault // files
}

func hostChoices() (choices []string) {
	for _, h := range hosts.All() {
		choices = append(choices, cobra.CompletionWithDesc(h.Name, h.Title))
	}
	return choices
}

// workspaceChoices leaves any error for the command itself to report.
func workspaceChoices(cmd *cobra.Command) (choices []string) {
	cwd, _ := cmd.Flags().GetString("cwd")
	here, _ := os.Getwd()
	sys, err := paths.Current()
	if err != nil {
		return nil
	}
	workspaces, _ := findWorkspaces(cmd.Context(), place{sys, sys.Abs(here, sys.Expand(cwd))}, false)
	for _, w := range workspaces {
		choices = append(choices, w.Name)
	}
	return choices
}
