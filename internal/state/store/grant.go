package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/display"
)

// GrantMemory returns the memory that keeps a grant for a session or a project. The
// project is that of the grant's owner, and is what a list of grants shows beside it.
func GrantMemory(g effect.Grant, scope Scope, owner, project string) Memory {
	return Memory{ID: uuid.NewString(), Subject: OfGrant, Key: g.String(), Scope: scope, Owner: owner, Action: effect.Allow, Preview: project}
}

// Grant returns the grant that the memory keeps, if it is one.
func (m Memory) Grant() (g effect.Grant, ok bool) {
	ok = m.Subject == OfGrant && g.UnmarshalText([]byte(m.Key)) == nil
	return g, ok
}

// GrantWords names the entry's grants. A search for these words finds a grant's making, use and end.
func (e *Entry) GrantWords() string {
	var words []string
	for _, g := range e.Metadata.Grants {
		words = append(words, "grant "+g.String())
	}
	return strings.Join(words, ", ")
}

// auditGrants records that the grants among the memories were made, or have ended.
func auditGrants(ctx context.Context, tx *sql.Tx, approver, action string, memories []Memory) error {
	for _, m := range memories {
		g, ok := m.Grant()
		if !ok {
			continue
		}
		e := changeEntry(approver, action, "grant", display.Clip(m.Key, journal.MaxText))
		e.Metadata.Dir, e.Metadata.Reason, e.Metadata.Grants = display.Clip(m.Preview, journal.MaxText), "for the "+string(m.Scope), []effect.Grant{g}
		if m.Scope == InSession {
			e.Metadata.Session = journal.ClipName(m.Owner)
		}
		if action == ActionRevokeGrant { // which `stile memory restore` can take back
			e.Metadata.Reason += ", as memory " + ShortID(m.ID)
		}
		if err := record(ctx, tx, m.Agent, Event{Entry: e}); err != nil {
			return err
		}
	}
	return nil
}
