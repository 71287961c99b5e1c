package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const trustVersion = 1

// A pin is the stored record that the user trusts one text at one path.
type pin struct {
	Version int    `json:"v"`
	File    string `json:"file"`
	SHA256  string `json:"sha256"`
}

func pinPath(sys paths.System, file string) string {
	return sys.State + "/trust/" + textfile.Name(sys.Key(file)) + ".json"
}

// trusted is false for a pin that cannot be read, since that only tightens.
func (f file) trusted(sys paths.System) bool {
	text, err := textfile.Read(pinPath(sys, f.path))
	stored := gjson.ParseBytes(text)
	return err == nil && stored.Get("v").Int() == trustVersion && stored.Get("sha256").Str == f.hash
}

// Trust lets the workspace's file loosen the policy until its text changes. It
// returns the file's path and what it loosens.
func Trust(sys paths.System, ws effect.Workspace) (path string, loosens []string, err error) {
	project := readProject(sys, ws)
	switch {
	case ws.Root() == "":
		return "", nil, errNoWorkspace
	case !project.found:
		return "", nil, fmt.Errorf("there is no %s in %s", projectFile, sys.Abbreviate(ws.Root()))
	case project.broken != "":
		return "", nil, errors.New(project.broken)
	}
	record, err := json.Marshal(pin{trustVersion, project.path, project.hash})
	if err != nil {
		return "", nil, err
	}
	return project.path, combine(readUser(sys), project, false).Withheld(), textfile.WithRemedy(textfile.Replace(pinPath(sys, project.path), record))
}

// Distrust takes back [Trust], and returns the file's path.
func Distrust(sys paths.System, ws effect.Workspace) (string, error) {
	if ws.Root() == "" {
		return "", errNoWorkspace
	}
	path := sys.Abs(ws.Root(), projectFile)
	if err := os.Remove(pinPath(sys, path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return path, nil
}

var errNoWorkspace = errors.New("home and the folders above it are no workspace: run this in a project")
