package catalog

import (
	"embed"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
