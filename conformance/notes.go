package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

const (
	programsDir = "internal/check/analyze/catalog/programs/"
	notePrefix  = "# Checked against "
	notesInLine = 6
)

// notes is a catalog file, with the versions that its first lines say it was checked against.
type notes struct {
	path     string
	versions map[string]string
	rest     string
}

func readNotes(file string) (notes, error) {
	n := notes{path: programsDir + file, versions: map[string]string{}}
	text, err := os.ReadFile(n.path)
	if err != nil {
		return n, fmt.Errorf("run this at the top of the repository: %w", err)
	}
	for line := range strings.Lines(string(text)) {
		list, isNote := strings.CutPrefix(strings.TrimSpace(line), notePrefix)
		if !isNote {
			n.rest += line
			continue
		}
		for item := range strings.SplitSeq(list, ", ") {
			program, version, _ := strings.Cut(item, " ")
			n.versions[program] = version
		}
	}
	return n, nil
}

// set rewrites the file with the program's new version.
func (n notes) set(program, version string) error {
	n.versions[program] = version
	var items []string
	for _, name := range slices.Sorted(maps.Keys(n.versions)) {
		items = append(items, name+" "+n.versions[name])
	}
	var text strings.Builder
	for line := range slices.Chunk(items, notesInLine) {
		text.WriteString(notePrefix + strings.Join(line, ", ") + "\n")
	}
	return os.WriteFile(n.path, []byte(text.String()+"\n"+strings.TrimLeft(n.rest, "\n")), 0o644)
}
