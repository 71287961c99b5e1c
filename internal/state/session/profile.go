package session

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Profile is what the user has set for a workspace. It holds for every session
// there, from its next call. Paths have their symlinks resolved.
type Profile struct {
	Root string      `json:"root"`
	Mode effect.Mode `json:"mode,omitempty"`
	// Since is when the mode was set, in Unix nanoseconds.
	Since int64 `json:"since,omitempty"`
	// Origin is set for an isolated workspace: the top level that it is a clone of.
	Origin string `json:"origin,omitempty"`
	// Links are the other workspaces that may be changed from this one.
	Links []string `json:"links,omitempty"`
}

func profileFile(sys paths.System, root string) string {
	return sys.State + "/workspaces/" + textfile.Name(sys.Key(root)) + ".json"
}

// LoadProfile returns the profile of the workspace at root, which need not have been saved.
func LoadProfile(sys paths.System, root string) (Profile, error) {
	p, err := readProfile(profileFile(sys, root))
	if p.Root = root; errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	return p, err
}

// Profiles returns every saved profile.
func Profiles(sys paths.System) (all []Profile, err error) {
	entries, err := os.ReadDir(sys.State + "/workspaces")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			p, unread := readProfile(sys.State + "/workspaces/" + entry.Name())
			all, err = append(all, p), errors.Join(err, unread)
		}
	}
	return all, err
}

func readProfile(file string) (Profile, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return Profile{}, unreadable(file, err)
	}
	r, err := decode(text)
	if err != nil {
		return Profile{}, unreadable(file, err)
	}
	stored := gjson.ParseBytes(text)
	return Profile{Root: textfile.Unescape(stored.Get("root").Str), Mode: r.Mode, Since: r.Since, Origin: textfile.Unescape(stored.Get("origin").Str), Links: names(stored.Get("links"))}, nil
}

// Save replaces the stored profile.
func (p Profile) Save(sys paths.System) error {
	file := profileFile(sys, p.Root)
	p.Root, p.Origin, p.Links = textfile.Escape(p.Root), textfile.Escape(p.Origin), textfile.Each(textfile.Escape, p.Links)
	text, err := json.Marshal(struct {
		Version int `json:"v"`
		Profile
	}{version, p})
	if err != nil {
		return err
	}
	return textfile.WithWayOut(textfile.Replace(file, text))
}

// Forget removes the stored profile.
func (p Profile) Forget(sys paths.System) error {
	if err := os.Remove(profileFile(sys, p.Root)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
