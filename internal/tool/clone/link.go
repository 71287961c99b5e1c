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
	return p.changeLinks(ctx, from, to, func(links []string, target string) ([]string, error) {
		if p.indexOf(links, target) >= 0 {
			return links, nil
		}
		return append(links, target), nil
	})
}

// Unlink undoes [Project.Link].
func (p Project) Unlink(ctx context.Context, from, to string) error {
	return p.changeLinks(ctx, from, to, func(links []string, target string) ([]string, error) {
		i := p.indexOf(links, target)
		if i < 0 {
			return nil, fmt.Errorf("%s has no link to %s", from, to)
		}
		return slices.Delete(links, i, i+1), nil
	})
}

func (p Project) changeLinks(ctx context.Context, from, to string, change func(links []string, target string) ([]string, error)) error {
	return p.locked(ctx, func() error {
		source, err := p.Get(from)
		if err != nil {
			return err
		}
		target := Workspace{Root: p.Top}
		if !strings.EqualFold(to, Original) {
			target, err = p.Get(to)
			if err != nil {
				return err
			}
		}
		if p.sys.Equal(source.Root, target.Root) {
			return fmt.Errorf("%s needs no link to itself", from)
		}
		profile, err := session.LoadProfile(p.sys, source.Root)
		if err != nil {
			return err
		}
		profile.Links, err = change(profile.Links, target.Root)
		if err != nil {
			return err
		}
		return profile.Save(p.sys)
	})
}
