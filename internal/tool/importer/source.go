package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A collector gathers what the other tools' files ask for.
type collector struct {
	Plan
	sys         paths.System
	workspace   effect.Workspace
	projectDirs []string // where an agent may have been started
	imported    []importedRule
	// lostRestrictions are the places of restrictions that could not be carried over.
	lostRestrictions []string
	// err is the first file that cannot be read. It stops the import, since it may hold denials.
	err error
}

// A source is one file of another tool.
type source struct {
	*collector
	file string
	dir  string // the project's folder, or empty for a file of the user's
	json gjson.Result
}

func (s *source) inProject() bool { return s.dir != "" }

// open returns those of a tool's files that exist, the user's first. With a key,
// only that member of each file counts.
func (s *collector) open(key, userFile string, projectFiles ...string) (found []*source) {
	all := []*source{{collector: s, file: userFile}}
	for _, dir := range s.projectDirs {
		for _, name := range projectFiles {
			if file := dir + "/" + name; !s.sys.Equal(file, userFile) {
				all = append(all, &source{collector: s, file: file, dir: dir})
			}
		}
	}
	for _, src := range all {
		if err := src.load(key); err != nil {
			s.err = cmp.Or(s.err, fmt.Errorf("%s cannot be imported: %w", s.sys.Abbreviate(src.file), err))
		} else if src.json.Exists() {
			found, s.Sources = append(found, src), append(s.Sources, src.file)
		}
	}
	return found
}

func (s *source) load(key string) (err error) {
	switch s.json, err = textfile.ReadSettings(s.file); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case s.json.Exists() && !s.json.IsObject():
		return errors.New("it does not hold a JSON object")
	case err != nil, key == "":
		return err
	}
	s.json = field(s.json, key)
	if s.json.Exists() && !s.json.IsObject() {
		return fmt.Errorf("%s is not an object", key)
	}
	return nil
}

type member struct {
	key   string
	value gjson.Result
}

// members lists an object as JavaScript reads it: a repeated key keeps its first
// place and takes its last value.
func members(object gjson.Result) (all []member) {
	if !object.IsObject() {
		return nil
	}
	for key, value := range object.ForEach {
		if i := slices.IndexFunc(all, func(m member) bool { return m.key == key.Str }); i >= 0 {
			all[i].value = value
		} else {
			all = append(all, member{key.Str, value})
		}
	}
	return all
}

func field(object gjson.Result, key string) gjson.Result {
	for _, m := range members(object) {
		if m.key == key {
			return m.value
		}
	}
	return gjson.Result{}
}

// An entry is one thing that a source says, as people would look for it there.
type entry struct {
	from *source
	text string
}

func (s *source) entry(key, value string) entry { return entry{s, key + ": " + value} }

func (s *source) entryOf(m member) entry { return s.entry(m.key, spelled(m.value)) }

func spelled(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return strings.Join(strings.Fields(value.Raw), " ")
}

// eachText visits the strings of a list, and names whatever else is in it.
func (s *source) eachText(list member, visit func(e entry, text string)) {
	for _, item := range list.value.Array() {
		if e := s.entry(list.key, spelled(item)); strings.TrimSpace(item.Str) == "" {
			e.malformed()
		} else {
			visit(e, strings.TrimSpace(item.Str))
		}
	}
}

func (e entry) note(outcome Outcome, why string) {
	if n := (Note{e.from.file, e.text, outcome, why}); !slices.Contains(e.from.Notes, n) {
		e.from.Notes = append(e.from.Notes, n)
	}
}

func (e entry) malformed() { e.note(Unsupported, "it is not in a form that stile can read") }

func (e entry) unknown() { e.note(Unsupported, "stile has no such setting") }
