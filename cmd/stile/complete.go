package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/host/hosts"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/clone"
)

// addCompletions teaches the shells the values that cmd and those below it take,
// going by the names in their usage lines.
func addCompletions(cmd *cobra.Command) {
	operands := strings.Fields(cmd.Use)[1:]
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
		addCompletions(sub)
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
