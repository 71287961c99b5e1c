package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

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

func pinOf(project layer) pin {
	sum := sha256.Sum256([]byte(project.text))
	return pin{trustVersion, project.path, hex.EncodeToString(sum[:])}
}

// isPinned reports whether the user trusts the project's file as it stands. A file
// or a pin that cannot be read counts as untrusted, which only tightens.
func isPinned(sys paths.System, project layer) bool {
	var stored pin
	return project.broken == "" && textfile.ReadJSON(pinPath(sys, project.path), &stored) == nil &&
		stored.Version == trustVersion && stored.SHA256 == pinOf(project).SHA256
}

// Trust lets the workspace's file loosen the policy until its text changes. It
// returns the file's path and what it loosens.
func Trust(sys paths.System, ws effect.Workspace) (path string, loosens []string, err error) {
	project := readProject(sys, ws)
	switch {
	case ws.Root() == "":
		return "", nil, errNoWorkspace
	case project.absent:
		return "", nil, fmt.Errorf("%w in %s", ErrNoProjectFile, sys.Abbreviate(ws.Root()))
	case project.broken != "":
		return "", nil, errors.New(project.broken)
	}
	project.mayLoosen = false
	return project.path, newConfig(readUser(sys), project).Withheld(), textfile.WithRemedy(textfile.ReplaceJSON(pinPath(sys, project.path), pinOf(project)))
}

// Distrust takes back [Trust], and returns the file's path.
func Distrust(sys paths.System, ws effect.Workspace) (string, error) {
	if ws.Root() == "" {
		return "", errNoWorkspace
	}
	path := sys.Abs(ws.Root(), projectFile)
	if err := textfile.Remove(pinPath(sys, path)); err != nil {
		return "", err
	}
	return path, nil
}

// ErrNoProjectFile is the error of [Trust] where there is no file to trust.
var ErrNoProjectFile = errors.New("there is no " + projectFile)

var errNoWorkspace = errors.New("home and the folders above it are no workspace: run this in a project")
