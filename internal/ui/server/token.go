package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/stile/stile/internal/sys/textfile"
)

// minToken is the length of the shortest token that is taken from the file.
const minToken = 26

// UserToken is the one token of a user's own server.
type UserToken struct {
	State string // stile's state folder
}

func (t UserToken) path() string { return t.State + "/token" }

// Get returns the token, and makes it on first use. Racing callers get the same one.
func (t UserToken) Get() (string, error) {
	text, err := textfile.Read(t.path())
	if errors.Is(err, fs.ErrNotExist) {
		err = t.mint(os.Link)
		if err == nil || errors.Is(err, fs.ErrExist) {
			text, err = textfile.Read(t.path())
		}
	}
	if err != nil {
		return "", fmt.Errorf("the token cannot be read: %w", err)
	}
	token := strings.TrimSpace(string(text))
	if len(token) < minToken {
		return "", fmt.Errorf("%s holds too short a token: run `stile token --rotate`", t.path())
	}
	return token, nil
}

// Rotate replaces the token.
func (t UserToken) Rotate() error { return t.mint(os.Rename) }

// mint drafts a token in the store's folder, which is as secret as the token's
// own path, and then places it whole.
func (t UserToken) mint(place func(draft, path string) error) error {
	drafts := t.State + "/store"
	if err := os.MkdirAll(drafts, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(drafts, "token-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // a renamed draft is already gone
	_, err = draft.WriteString("stile_" + rand.Text() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return place(draft.Name(), t.path())
}

// Identify gives the token's bearer every right. It reads the file each time, so
// that a replaced token stops working at once.
func (t UserToken) Identify(_ context.Context, offered string) (Caller, error) {
	token, err := t.Get()
	if err != nil || subtle.ConstantTimeCompare([]byte(offered), []byte(token)) != 1 {
		return Caller{}, err
	}
	return Caller{Rights: AllRights}, nil
}
