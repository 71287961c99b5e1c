package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
)

// Grants lists, makes and revokes the grants of one project.
type Grants struct {
	Store *store.Store
	// Env has the project's workspace and configuration.
	Env check.Env
	// Dir is where relative paths start.
	Dir string
	// Session, if set, is the only one whose grants are listed and revoked, and the one that new grants are for.
	Session string
}

// A ListedGrant is a line of `stile allow`.
type ListedGrant struct {
	// ID is that of the grant's memory.
	ID        string       `json:"id"`
	Grant     effect.Grant `json:"grant"`
	Lets      string       `json:"lets"`
	Scope     store.Scope  `json:"scope"`
	Session   string       `json:"session,omitempty"`
	Project   string       `json:"project"`
	CreatedAt int64        `json:"createdAt"`
}

func listed(memories []store.Memory) []ListedGrant {
	grants := []ListedGrant{}
	for _, m := range memories {
		grant, ok := m.Grant()
		if !ok {
			continue
		}
		l := ListedGrant{ID: m.ID, Grant: grant, Lets: grant.Lets(), Scope: m.Scope, Project: m.Preview, CreatedAt: m.CreatedAt}
		if m.Scope == store.InSession {
			l.Session = m.Owner
		}
		grants = append(grants, l)
	}
	return grants
}

func (g Grants) project() string { return g.Env.Workspace.Root() }

// inForce returns the grants of the project and its sessions, or else of every project, newest first.
func (g Grants) inForce(ctx context.Context, everywhere bool) ([]ListedGrant, error) {
	memories, err := g.Store.Memories(ctx)
	return slices.DeleteFunc(listed(memories), func(l ListedGrant) bool {
		return !everywhere && l.Project != g.project() || g.Session != "" && l.Session != g.Session
	}), err
}

// List shows the grants in force here, or else in every project.
func (g Grants) List(ctx context.Context, everywhere bool) (grants []ListedGrant, out Output, err error) {
	grants, err = g.inForce(ctx, everywhere)
	if err != nil {
		return nil, out, err
	}
	var rows [][]string
	for _, l := range grants {
		row := []string{store.ShortID(l.ID), strings.TrimSpace(string(l.Scope) + " " + l.Session), g.spell(l.Grant)}
		if everywhere {
			row = slices.Insert(row, 1, g.Env.System.Abbreviate(l.Project))
		}
		rows = append(rows, row)
	}
	if rows == nil {
		out.say("Nothing is granted.")
	}
	out.table(rows)
	return grants, out, nil
}

func (g Grants) spell(grant effect.Grant) string {
	if g.Env.System.IsAbs(grant.Value) {
		grant.Value = g.Env.System.Abbreviate(grant.Value)
	}
	return grant.String()
}

// Add makes the grant that a kind and its value name.
func (g Grants) Add(ctx context.Context, words []string) (Output, error) {
	grant, err := g.read(ctx, words)
	if err != nil {
		return Output{}, err
	}
	return g.give(ctx, grant)
}

func (g Grants) give(ctx context.Context, grant effect.Grant) (out Output, err error) {
	if err := g.vet(grant); err != nil {
		return out, fmt.Errorf("%s cannot be granted: %w", g.spell(grant), err)
	}
	m := store.GrantMemory(grant, store.InProject, g.project(), g.project())
	whom := "Until you revoke it, every agent in " + g.Env.System.Abbreviate(g.project())
	switch {
	case g.Session != "":
		m.Scope, m.Owner, whom = store.InSession, g.Session, "Until its session ends, the agent"
	case g.project() == "":
		return out, errors.New("home and the folders above it are no project: run this in one, or name a session")
	}
	if err := g.Store.Remember(ctx, []store.Memory{m}); err != nil {
		return out, err
	}
	out.say("Granted %s.", g.spell(grant))
	out.say("%s may %s.", whom, grant.Lets())
	return out, nil
}

// KeepLast makes the latest grant hold for the project, even if its session has ended.
func (g Grants) KeepLast(ctx context.Context) (Output, error) {
	grant, err := g.last(ctx)
	if err != nil {
		return Output{}, err
	}
	g.Session = ""
	return g.give(ctx, grant)
}

// last goes by the audit, which outlasts a session. It never brings back what was revoked.
func (g Grants) last(ctx context.Context) (effect.Grant, error) {
	var latest store.Entry
	err := g.Store.EachEntry(ctx, store.Filter{Action: store.ActionGrant, Session: g.Session}, func(e store.Entry) error {
		if e.Metadata.Dir == g.project() {
			latest = e
		}
		return nil
	})
	if err != nil {
		return effect.Grant{}, err
	}
	if len(latest.Metadata.Grants) == 0 {
		return effect.Grant{}, errors.New("nothing has been granted in this project yet")
	}
	grant := latest.Metadata.Grants[0]
	ends, _, err := g.Store.Entries(ctx, store.Filter{Action: store.ActionRevokeGrant, AfterID: latest.ID, SkipTotal: true})
	if slices.ContainsFunc(ends, func(e store.Entry) bool {
		return e.Metadata.Dir == g.project() && slices.Contains(e.Metadata.Grants, grant)
	}) {
		return grant, fmt.Errorf("the latest grant, %s, has been revoked", g.spell(grant))
	}
	return grant, err
}

// Revoke ends the grants that the words name: "all", "last", ids, or a kind and its value.
func (g Grants) Revoke(ctx context.Context, words []string) (out Output, err error) {
	named, err := g.named(ctx, words)
	if err != nil {
		return out, err
	}
	grants, err := g.inForce(ctx, true)
	if err != nil {
		return out, err
	}
	for _, l := range grants {
		// A grant that was made to last is held twice, and would still hold if only one went.
		if !slices.ContainsFunc(named, func(n ListedGrant) bool { return n.Grant == l.Grant && n.Project == l.Project }) {
			continue
		}
		if err := g.Store.Forget(ctx, "", l.ID); err != nil {
			return out, err
		}
		out.say("Revoked %s for the %s.", g.spell(l.Grant), strings.TrimSpace(string(l.Scope)+" "+l.Session))
	}
	if out.Lines == nil {
		return out, errors.New("no such grant is in force here: `stile allow --all` lists them")
	}
	return out, nil
}

func (g Grants) named(ctx context.Context, words []string) ([]ListedGrant, error) {
	var grant effect.Grant
	var err error
	switch text := strings.Join(words, " "); {
	case text == "":
		return nil, errors.New("name what to revoke: ids, a kind and its value, last or all")
	case text == "all":
		return g.inForce(ctx, false)
	case text == "last":
		grant, err = g.last(ctx)
	case slices.Contains(effect.GrantKinds(), effect.GrantKind(strings.SplitN(text, " ", 2)[0])):
		grant, err = g.read(ctx, words)
	default:
		return g.withIDs(ctx, words)
	}
	return []ListedGrant{{Grant: grant, Project: g.project()}}, err
}

func (g Grants) withIDs(ctx context.Context, prefixes []string) (found []ListedGrant, err error) {
	grants, err := g.inForce(ctx, true)
	if err != nil {
		return nil, err
	}
	for _, prefix := range prefixes {
		id, err := g.Store.MemoryID(ctx, prefix)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		at := slices.IndexFunc(grants, func(l ListedGrant) bool { return l.ID == id })
		if at < 0 {
			return nil, fmt.Errorf("%q is neither a grant's id nor a kind of grant", prefix)
		}
		found = append(found, grants[at])
	}
	return found, nil
}
