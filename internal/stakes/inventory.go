package stakes

import (
	"context"
	"errors"
	"io/fs"

	"github.com/stile/stile/internal/paths"
)

// Inventory walks the workspace once. It returns the project secrets, with
// symlinks resolved, and the files and folders whose names are wanted.
func Inventory(ctx context.Context, ground Ground, wanted func(name string) bool) (secrets, found []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	in := inventory{assessor: &assessor{Ground: ground, ctx: ctx}, wanted: wanted}
	for _, root := range ground.Workspace.Roots {
		if err := in.walk(root); err != nil {
			return nil, nil, err
		}
	}
	for _, secret := range in.secretsAmong(in.suspects) {
		if resolved, ok := ground.System.Resolve(secret, paths.OnDisk); ok {
			secrets = append(secrets, resolved)
		}
	}
	return secrets, in.found, ctx.Err()
}

type inventory struct {
	*assessor
	wanted          func(name string) bool
	suspects, found []string
}

// walk stays out of the folders that findSuspects does. It fails on a folder that
// it cannot list, since the user's own code could open that one up again.
func (in *inventory) walk(dir string) error {
	entries, err := in.readDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && isSealed(dir) {
		return nil
	}
	for _, entry := range entries {
		name := child(dir, entry.Name())
		if in.wanted(entry.Name()) {
			in.found = append(in.found, name)
		}
		switch {
		case err != nil:
		case !entry.IsDir():
			if suspect(name) != innocent {
				in.suspects = append(in.suspects, name)
			}
		case entry.Name() != ".git" && !isToolFolder(name) && in.rootOf(name) != name:
			err = in.walk(name)
		}
	}
	return err
}
