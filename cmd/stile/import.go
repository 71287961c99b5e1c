package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/importer"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Bring over the rules of another permission tool",
		Long: `Finds Claude Code's permission rules and the settings of yarrow, pi-access-denied,
pi-permission-classifier and pi-permission-system. Shows the configuration that they
become, names what is left out and why, and asks before it writes. A project's rules
go to its own .stile.toml. The other tools' files are not changed.`,
		Example: "  stile import\n  stile import --dry-run --json",
	}
	asJSON := jsonFlag(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "write without asking")
	dryRun := cmd.Flags().Bool("dry-run", false, "only show, even with --yes")
	return inPlace(cmd, func(p place, _ []string) error {
		plan, err := importer.Prepare(p.sys, p.workspace(), p.dir)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return importAsJSON(plan, *yes && !*dryRun)
		}
		printImport(p.sys, plan)
		if *dryRun || len(plan.Changes) == 0 {
			return nil
		}
		return writeImport(p.sys, plan, *yes)
	})
}

func importAsJSON(plan importer.Plan, write bool) error {
	if write {
		if err := plan.Write(); err != nil {
			return err
		}
	}
	return printJSON(struct {
		importer.Plan
		Written bool `json:"written"`
	}{plan, write && len(plan.Changes) > 0})
}

// printImport ends with what would be written, so that it stands next to the question.
func printImport(sys paths.System, plan importer.Plan) {
	if len(plan.Sources) == 0 {
		say("No rules of another tool were found.")
		return
	}
	for _, group := range []struct {
		outcome importer.Outcome
		title   string
	}{
		{importer.Needless, "Already covered, so no rule is needed"},
		{importer.Unsafe, "Unsafe, and left out (with no rule, what is harmless still runs, and code runs confined)"},
		{importer.Unsupported, "Not carried over, so stile does not enforce or grant it"},
		{importer.Altered, "Carried over with a difference"},
	} {
		printNotes(sys, plan, group.outcome, group.title)
	}
	for _, change := range plan.Changes {
		say("To add to %s:", sys.Abbreviate(change.File))
		sayLines("  ", change.TOML)
		if change.NeedsTrust {
			say("  # Until you run `stile trust` on the new text, this file can only tighten.")
		}
		say("")
	}
	if len(plan.Changes) == 0 {
		say("There is nothing to add.")
	}
}

func printNotes(sys paths.System, plan importer.Plan, outcome importer.Outcome, title string) {
	notes := slices.DeleteFunc(slices.Clone(plan.Notes), func(n importer.Note) bool { return n.Outcome != outcome })
	if len(notes) == 0 {
		return
	}
	say("%s:", title)
	for _, file := range plan.Sources {
		own := slices.DeleteFunc(slices.Clone(notes), func(n importer.Note) bool { return n.File != file })
		if len(own) > 0 {
			say("  %s", sys.Abbreviate(file))
		}
		for i, n := range own {
			say("    %s", display.Clip(n.Entry, 200))
			if i+1 == len(own) || own[i+1].Why != n.Why {
				say("      - %s", n.Why)
			}
		}
	}
	say("")
}

func writeImport(sys paths.System, plan importer.Plan, yes bool) error {
	switch {
	case !yes && !interactive():
		say("Nothing was written. `stile import --yes` writes this.")
		return nil
	case !yes && !confirm("Write this?"):
		say("Nothing was written.")
		return nil
	}
	if err := plan.Write(); err != nil {
		return err
	}
	for _, change := range plan.Changes {
		say("Wrote %s.", sys.Abbreviate(change.File))
		if change.NeedsTrust {
			say("Read it, and run `stile trust` if it may loosen the policy.")
		}
	}
	return nil
}

// offerImport speaks only if an import would add something.
func offerImport(p place, mayAsk bool) error {
	plan, err := importer.Prepare(p.sys, p.workspace(), p.dir)
	switch {
	case err != nil:
		warn("could not look for rules to import: " + err.Error())
	case len(plan.Changes) == 0:
	case !mayAsk || !interactive():
		say("You have permission rules in another tool. `stile import` brings them over.")
	case confirm("You have permission rules in another tool. See what they would become in stile?"):
		say("")
		printImport(p.sys, plan)
		return writeImport(p.sys, plan, false)
	default:
		say("`stile import` brings them over at any time.")
	}
	return nil
}
