package clone

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/state/session"
)

// Link lets the agents in one workspace change another, or the [Original].
func (p Project) Link(ctx context.Context, from, to string) error {
	return p.locked(ctx, func() error { return p.setLink(from, to, true) })
}

// Unlink undoes [Project.Link].
func (p Project) Unlink(ctx context.Context, from, to string) error {
	return p.locked(ctx, func() error { return p.setLink(from, to, false) })
}

func (p Project) setLink(from, to string, linked bool) error {
	source, err := p.Get(from)
	target := Workspace{Root: p.Top}
	if err == nil && !strings.EqualFold(to, Original) {
		target, err = p.Get(to)
	}
	if err != nil {
		return err
	}
	profile, err := session.LoadProfile(p.sys, source.Root)
	switch i := p.indexOf(profile.Links, target.Root); {
	case err != nil:
		return err
	case p.sys.Equal(source.Root, target.Root):
		return fmt.Errorf("%s needs no link to itself", from)
	case i < 0 && !linked:
		return fmt.Errorf("%s has no link to %s", from, to)
	case i < 0:
		profile.Links = append(profile.Links, target.Root)
	case !linked:
		profile.Links = slices.Delete(profile.Links, i, i+1)
	}
	return profile.Save(p.sys)
}
