package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const projectFile = ".stile.toml"

// Load reads the configuration in force for a workspace, outside any session.
func Load(sys paths.System, ws effect.Workspace) Config { return Choices(nil).Load(sys, ws) }

// Load reads the configuration of a workspace, and lays the choices over it. One
// that this version does not know breaks it, since it may be a stricter one.
func (c Choices) Load(sys paths.System, ws effect.Workspace) Config {
	team, user, project := readTeam(sys), readUser(sys), readProject(sys, ws)
	files := withTeam(team, user, project, project.found && project.trusted(sys))
	if len(c) == 0 {
		return files
	}
	top, unheeded, err := c.over(files, project.layer, ws)
	if err != nil {
		files.Broken = cmp.Or(files.Broken, "the session's own settings: "+err.Error())
		return files
	}
	user.layer, project.layer = user.under(top), project.under(top)
	chosen := withTeam(team, user, project, files.Trusted)
	chosen.Unheeded, chosen.untrusted = unheeded, files.untrusted
	return chosen
}

// Files returns the paths of the files that [Load] finds, the lowest first.
func Files(sys paths.System, ws effect.Workspace) []string {
	var found []string
	for _, f := range [...]file{readTeam(sys), readUser(sys), readProject(sys, ws)} {
		if f.found {
			found = append(found, f.path)
		}
	}
	return found
}

func combine(user, project file, trusted bool) Config {
	c := Config{
		Settings: user.settings(),
		Broken:   cmp.Or(user.broken, project.broken),
		Warnings: append(user.warnings, project.warnings...),
	}
	if !project.found {
		return c
	}
	if both := user.under(project.layer).settings(); trusted {
		c.Settings, c.Trusted = both, true
	} else {
		c.Floor = &both
		for _, change := range project.changes {
			c.untrusted = append(c.untrusted, change.key)
		}
	}
	return c
}

// A file is a configuration file as it was read.
type file struct {
	reader
	path   string
	found  bool
	hash   string
	broken string
}

func readUser(sys paths.System) file { return read(sys, sys.Config+"/config.toml", nil) }

func readProject(sys paths.System, ws effect.Workspace) file {
	if ws.Root() == "" {
		return file{}
	}
	return read(sys, sys.Abs(ws.Root(), projectFile), ws.Roots)
}

func read(sys paths.System, path string, roots []string) file {
	return file{reader: reader{sys: sys, name: sys.Abbreviate(path), roots: roots}, path: path}.read()
}

func (f file) read() file {
	switch text, err := textfile.Read(f.path); {
	case errors.Is(err, fs.ErrNotExist), f.roots != nil && errors.Is(err, textfile.ErrFolder), f.team && errors.Is(err, syscall.ENOTDIR):
	case err != nil:
		f.found, f.broken = true, fmt.Sprintf("%s: cannot be read: %v", f.name, err)
	default:
		f.found = true
		f.take(text)
	}
	return f
}

func (f *file) take(text []byte) {
	if f.roots != nil { // only a project's file is trusted by its hash
		sum := sha256.Sum256(text)
		f.hash = hex.EncodeToString(sum[:])
	}
	root, err := parse(text)
	if fault, ok := errors.AsType[*syntaxError](err); ok {
		f.broken = fmt.Sprintf("%s:%d: %s", f.name, fault.line, fault.message)
	} else if err != nil {
		f.broken = fmt.Sprintf("%s: %v", f.name, err)
	} else {
		f.readFile(root)
	}
}
