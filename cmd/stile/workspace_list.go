package main

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/clone"
)

// summaryTimeout keeps one stuck workspace from hiding the others.
const summaryTimeout = 30 * time.Second

type listedWorkspace struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Origin string `json:"origin"`
	clone.Summary
	Pending int      `json:"pending"`
	Links   []string `json:"links"`
	Error   string   `json:"error,omitempty"` // why there is no summary
}

func listsWorkspaces(cmd *cobra.Command) *cobra.Command {
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list the workspaces of every repository")
	return inPlace(cmd, func(p place, _ []string) error {
		workspaces, err := findWorkspaces(cmd.Context(), p, *all)
		if err != nil {
			return err
		}
		return openRecords(cmd.Context(), p.sys, func(r records) error {
			pending, err := r.Pending(cmd.Context())
			if err != nil {
				return err
			}
			listed := describeWorkspaces(cmd.Context(), p.sys, workspaces, pending)
			if *asJSON {
				return printJSON(listed)
			}
			printWorkspaces(p.sys, listed, *all)
			return nil
		})
	})
}

func findWorkspaces(ctx context.Context, p place, all bool) ([]clone.Workspace, error) {
	if all {
		return clone.All(ctx, p.sys)
	}
	project, err := clone.Open(ctx, p.sys, p.dir)
	if err != nil {
		return nil, err
	}
	return project.List()
}

func describeWorkspaces(ctx context.Context, sys paths.System, workspaces []clone.Workspace, pending []store.Request) []listedWorkspace {
	listed := make([]listedWorkspace, len(workspaces))
	var summaries errgroup.Group
	summaries.SetLimit(4)
	for i, w := range workspaces {
		l := &listed[i]
		*l = listedWorkspace{Name: w.Name, Path: w.Root, Origin: w.Origin, Links: []string{}}
		for _, request := range pending {
			if request.InProject && sys.Within(request.Project, w.Root) {
				l.Pending++
			}
		}
		for _, root := range w.Links {
			name := path.Base(root)
			if sys.Equal(root, w.Origin) {
				name = clone.Original
			}
			l.Links = append(l.Links, name)
		}
		summaries.Go(func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, summaryTimeout)
			defer cancel()
			l.Summary, err = w.Summarize(ctx)
			if err != nil {
				l.Error = err.Error()
			}
			return err
		})
	}
	_ = summaries.Wait() // each error is in its row
	return listed
}

func printWorkspaces(sys paths.System, listed []listedWorkspace, withPaths bool) {
	if len(listed) == 0 {
		say("There are no workspaces: `stile workspace new NAME` makes one.")
		return
	}
	rows := [][]string{{"NAME", "BRANCH", "COMMITS", "UNCOMMITTED", "PENDING", "LINKS"}}
	if withPaths {
		rows[0] = append(rows[0], "PATH")
	}
	for _, l := range listed {
		row := []string{l.Name, l.Branch, fmt.Sprint(l.Commits), fmt.Sprint(l.Uncommitted), fmt.Sprint(l.Pending), cmp.Or(strings.Join(l.Links, ","), "-")}
		if l.Error != "" {
			warn(l.Name + ": " + l.Error)
			copy(row[1:], []string{"?", "?", "?"})
		}
		if withPaths {
			row = append(row, sys.Abbreviate(l.Path))
		}
		rows = append(rows, row)
	}
	printTable(rows, -1)
}
