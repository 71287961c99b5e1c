package main

import (
	"context"
	"os/exec"
	"path"

	"github.com/stile/stile/internal/sys/pair"
	"github.com/stile/stile/internal/sys/paths"
)

// keepPrograms puts stile and stile-hook where they will stay, and returns the one that hooks should name.
func keepPrograms(ctx context.Context, sys paths.System, dryRun bool) (string, error) {
	lasting, err := pair.Lasting(sys)
	if err != nil {
		return "", err
	}
	if dryRun {
		if lasting.Binary != sys.Binary {
			say("Would put stile in %s.", folderOf(lasting))
		}
		if !pair.Obtainable(ctx, sys) {
			return lasting.Binary, nil
		}
		return lasting.HookBinary(), nil
	}
	if err := movePrograms(ctx, sys, lasting); err != nil || sys.OS == paths.Windows { // where no process can replace itself
		return lasting.Binary, err
	}
	if err := pair.Complete(ctx, lasting, sayBuilding); err != nil {
		say("The hooks will name stile itself, which is slower than stile-hook: %s.", err)
		return lasting.Binary, nil
	}
	return lasting.HookBinary(), nil
}

func movePrograms(ctx context.Context, sys, lasting paths.System) error {
	if lasting.Binary == sys.Binary {
		return nil
	}
	if err := pair.Move(ctx, sys, lasting, sayBuilding); err != nil {
		return err
	}
	say("Put stile in %s.", folderOf(lasting))
	if _, err := exec.LookPath("stile"); err != nil {
		say("Add %s to your PATH to run it by name.", folderOf(lasting))
	}
	return nil
}

func sayBuilding() { say("Building with Go, which can take a minute.") }

func folderOf(sys paths.System) string { return sys.Abbreviate(path.Dir(sys.Binary)) }
