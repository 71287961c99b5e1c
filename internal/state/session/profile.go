package session

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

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
	p.Root = root
	if errors.Is(err, fs.ErrNotExist) {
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
			p, readErr := readProfile(sys.State + "/workspaces/" + entry.Name())
			all, err = append(all, p), errors.Join(err, readErr)
		}
	}
	return all, err
}

func readProfile(file string) (Profile, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return Profile{}, unreadable(file, err)
	}
	var stored storedProfile
	if json.Unmarshal(text, &stored) != nil || stored.Version != version {
		return Profile{}, unreadable(file, errUnknownFormat)
	}
	return stored.respelled(textfile.Unescape), nil
}

type storedProfile struct {
	Version int `json:"v"`
	Profile
}

// respelled returns a copy with each path escaped for storage, or the reverse.
func (p Profile) respelled(spell func(string) string) Profile {
	p.Root, p.Origin, p.Links = spell(p.Root), spell(p.Origin), textfile.Each(spell, p.Links)
	return p
}

// Save replaces the stored profile.
func (p Profile) Save(sys paths.System) error {
	return textfile.WithRemedy(textfile.ReplaceJSON(profileFile(sys, p.Root), storedProfile{version, p.respelled(textfile.Escape)}))
}

// Forget removes the stored profile.
func (p Profile) Forget(sys paths.System) error {
	return textfile.Remove(profileFile(sys, p.Root))
}
