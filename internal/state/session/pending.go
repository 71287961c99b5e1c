package session

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Pending is what takes effect only once a call has run. A host does not say how
// its own dialog was answered, so that a call ran is the only sign of a Yes.
type Pending struct {
	// Grants are those that the call's question offered.
	Grants []effect.Grant `json:"grants,omitempty"`
	// Worktrees are the folders that the call may add to the workspace's repository.
	Worktrees []string `json:"worktrees,omitempty"`
	// Reveals says that the call's question was whether it may show a secret, so that its output is not masked.
	Reveals bool `json:"reveals,omitempty"`
}

func (s *Session) pendingNote(id string) string { return s.noteFile("pending1", id) }

// Defer keeps p for a call, in place of what was kept for an earlier call with its id.
func (s *Session) Defer(callID string, p Pending) error {
	if s.folder == "" || callID == "" {
		return nil
	}
	if len(p.Grants)+len(p.Worktrees) == 0 && !p.Reveals {
		return textfile.Remove(s.pendingNote(callID))
	}
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(s.pendingNote(callID), text, 0o600)
}

// Reveals reports [Pending.Reveals] of a call that has run, until [Confirm].
func (s *Session) Reveals(callID string) bool {
	var p Pending
	text, err := os.ReadFile(s.pendingNote(callID))
	return err == nil && json.Unmarshal(text, &p) == nil && p.Reveals
}

// Confirm takes on what was kept for a call that has run. It has the grants remembered for the
// workspace whose top level is root, before it changes anything, and adds the worktrees that the call made.
func Confirm(sys paths.System, sessionID, callID string, remember func(grants []effect.Grant, root string) error) error {
	s := named(sys, sessionID)
	text, err := os.ReadFile(s.pendingNote(callID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	defer os.Remove(s.pendingNote(callID)) //nolint:errcheck // it goes with the session at the latest
	var p Pending
	if err := errors.Join(err, json.Unmarshal(text, &p), s.load()); err != nil {
		return err
	}
	if len(p.Grants) > 0 {
		err = remember(p.Grants, s.Workspace.Root())
	}
	var added []string
	if repo, ok := git.At(s.Workspace.Root()); ok {
		added = slices.DeleteFunc(repo.Worktrees(), func(top string) bool { return !slices.Contains(p.Worktrees, top) })
	}
	if len(added) > 0 {
		err = errors.Join(err, s.append(record{Added: textfile.Each(textfile.Escape, added)}))
	}
	return err
}
