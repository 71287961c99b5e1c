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
	permanent, err := pair.Permanent(sys)
	if err != nil {
		return "", err
	}
	if dryRun {
		if permanent.Binary != sys.Binary {
			say("Would put stile in %s.", folderOf(permanent))
		}
		if !pair.Obtainable(ctx, sys) {
			return permanent.Binary, nil
		}
		return permanent.HookBinary(), nil
	}
	if err := movePrograms(ctx, sys, permanent); err != nil || sys.OS == paths.Windows { // where no process can replace itself
		return permanent.Binary, err
	}
	if err := pair.Complete(ctx, permanent, sayBuilding); err != nil {
		say("The hooks will name stile itself, which is slower than stile-hook: %s.", err)
		return permanent.Binary, nil
	}
	return permanent.HookBinary(), nil
}

func movePrograms(ctx context.Context, sys, permanent paths.System) error {
	if permanent.Binary == sys.Binary {
		return nil
	}
	if err := pair.Move(ctx, sys, permanent, sayBuilding); err != nil {
		return err
	}
	say("Put stile in %s.", folderOf(permanent))
	if _, err := exec.LookPath("stile"); err != nil {
		say("Add %s to your PATH to run it by name.", folderOf(permanent))
	}
	return nil
}

func sayBuilding() { say("Building with Go, which can take a minute.") }

func folderOf(sys paths.System) string { return sys.Abbreviate(path.Dir(sys.Binary)) }
