// Package catalog knows what programs do with their arguments.
//
// The knowledge is data, in the format of docs/catalog.md. Only the blocks that
// a command passes through are parsed, so a large catalog costs a hook nothing.
package catalog

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// everyProgram names the block whose env lines cover all programs.
const everyProgram = "*"

// Catalog is the built-in programs and the user's. It is not safe for concurrent use.
type Catalog struct {
	system     paths.System
	user       []*file
	userLoaded bool
}

// New returns the catalog of the system's user.
func New(system paths.System) *Catalog {
	return &Catalog{system: system}
}

// SkipUserFiles limits a new catalog to the built-in programs.
func (c *Catalog) SkipUserFiles() { c.userLoaded = true }

// Command is a program about to run.
type Command struct {
	Name  string
	Args  []effect.Value
	Env   []effect.Var
	Dir   string        // "" if unknown
	Stdin *effect.Value // nil if nothing is piped or redirected in
	// OpenInput says that the agent can go on to type at the program, unseen.
	OpenInput bool
}

// Knows reports whether the catalog describes the program.
func (c *Catalog) Knows(name string) bool {
	_, ok := c.find(name)
	return ok
}

// Explain says what a command would do. An unknown program's plan is unknown code.
func (c *Catalog) Explain(cmd Command) *Plan {
	program, ok := c.find(cmd.Name)
	if !ok {
		return unknownPlan("run " + cmd.Name + ", which stile does not know")
	}
	m := &match{Command: cmd, system: c.system}
	err := m.read(program)
	m.Env = m.variables()
	if err == nil && len(m.Env) > 0 {
		common, _ := c.find(everyProgram)
		err = m.readEnv(common)
	}
	if err == nil {
		err = m.applyConditions()
	}
	if err != nil {
		return unknownPlan("run " + cmd.Name + ", whose catalog entry is faulty (" + err.Error() + ")")
	}
	return m.plan()
}

func unknownPlan(detail string) *Plan {
	return &Plan{Findings: []effect.Effect{effect.Of(effect.UnknownCode, detail)}}
}

func (c *Catalog) find(name string) (section, bool) {
	if s := builtInProgram(name); s.file != nil {
		return s, true
	}
	if !c.userLoaded {
		// A file that cannot be read leaves its programs unknown; Check reports it.
		c.user, _ = readFiles(os.DirFS(paths.Native(c.system.Config + "/programs")))
		c.userLoaded = true
	}
	for _, f := range c.user {
		if s, ok := f.section("program", name); ok {
			return s, true
		}
	}
	return section{}, false
}

func readFiles(dir fs.FS) (files []*file, errs []error) {
	names, _ := fs.Glob(dir, "*.txt") // fails only for a bad pattern
	for _, name := range names {
		text, err := readText(dir, name)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		files = append(files, newFile(name, text))
	}
	return files, errs
}

// readText reads a file in any encoding that the configuration may have. It refuses a pipe, which would block.
func readText(dir fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(dir, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(data)
}
