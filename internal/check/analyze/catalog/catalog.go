// Package catalog knows what programs do with their arguments.
//
// The knowledge is data, in the format of docs/catalog.md. Only the blocks that
// a command passes through are parsed, so a large catalog costs a hook nothing.
package catalog

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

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
	for _, f := range c.userFiles() {
		if s, ok := f.section("program", name); ok {
			return s, true
		}
	}
	return section{}, false
}

func (c *Catalog) userFiles() []*file {
	if !c.userLoaded {
		// A file that cannot be read leaves its programs unknown; Check reports it.
		c.user, _ = readFiles(os.DirFS(paths.Native(c.system.Config + "/programs")))
		c.userLoaded = true
	}
	return c.user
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

//go:generate go test -run TestIndex -update

var (
	//go:embed programs/*.txt
	builtIn embed.FS
	// index has a line "program file" for each built-in program, sorted, patterns last.
	//go:embed index.txt
	index string

	openedFiles   cache[string, *file]
	foundPrograms cache[string, section]
)

// builtInProgram returns a program's section, whose file is nil if the catalog lacks the program.
func builtInProgram(name string) section {
	return foundPrograms.get(name, func() (s section, keep bool) {
		fileName, exact := indexed(name)
		if fileName != "" {
			s, _ = builtInFile(fileName).section("program", name)
		}
		return s, exact // caching other names would let made-up ones fill the memory
	})
}

// builtInFile returns the embedded file of that name, or an empty one.
func builtInFile(name string) *file {
	return openedFiles.get(name, func() (*file, bool) {
		text, err := builtIn.ReadFile("programs/" + name)
		return newFile(name, text), err == nil
	})
}

// indexed returns the built-in file that describes a program, or "". Exact is false if only a pattern matches.
func indexed(name string) (fileName string, exact bool) {
	if strings.ContainsAny(name, " \n") {
		return "", false
	}
	names, patterns, _ := strings.Cut(index, "\n\n")
	if _, rest, ok := strings.Cut(names, "\n"+name+" "); ok {
		fileName, _, _ = strings.Cut(rest, "\n")
		return fileName, true
	}
	for line := range strings.Lines(patterns) {
		if pattern, fileName, _ := strings.Cut(strings.TrimSpace(line), " "); effect.Wildcard(pattern, name) {
			return fileName, false
		}
	}
	return "", false
}

// A cache keeps computed values. The zero value is empty, and it is safe for concurrent use.
type cache[K comparable, V any] struct {
	mu    sync.RWMutex
	known map[K]V
}

// get returns the value for key. On a miss it calls work, which may call get, and stores the result if
// keep is set.
func (m *cache[K, V]) get(key K, work func() (value V, keep bool)) V {
	m.mu.RLock()
	value, known := m.known[key]
	m.mu.RUnlock()
	if known {
		return value
	}
	value, keep := work()
	if keep {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.known == nil {
			m.known = map[K]V{}
		}
		m.known[key] = value
	}
	return value
}
