package catalog

import (
	"fmt"
	"iter"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// file is the text of one catalog file.
type file struct {
	name string
	text string
	// blocks are by a section's line and size, since sections that follow "=>" share a line.
	blocks cache[[2]int, *block]
}

func newFile(name string, text []byte) *file {
	return &file{name: name, text: strings.TrimPrefix(string(text), "\uFEFF")}
}

// section is one line and the unparsed lines indented under it.
type section struct {
	file    *file
	line    int
	keyword string
	args    string
	body    string
	inline  bool // body followed "=>" on the same line
}

func (f *file) top() section { return section{file: f, body: f.text} }

// section finds the top-level block with that keyword and name.
func (f *file) section(keyword, name string) (section, bool) {
	for s := range f.top().children() {
		if s.keyword == keyword && (s.args != everyProgram || name == everyProgram) && s.names(name) {
			return s, true
		}
	}
	return section{}, false
}

// group finds a group of this file, or with FILE/NAME one of a built-in file.
func (f *file) group(name string) (section, bool) {
	if stem, rest, elsewhere := strings.Cut(name, "/"); elsewhere {
		f, name = builtInFile(stem+".txt"), rest
	}
	return f.section("group", name)
}

// names reports whether one of the header's words matches name.
func (s section) names(name string) bool {
	for pattern := range strings.FieldsSeq(s.args) {
		if effect.Wildcard(pattern, name) {
			return true
		}
	}
	return false
}

func (s section) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.file.name, s.line, fmt.Sprintf(format, args...))
}

// children yields the lines directly under s, each with its own body.
func (s section) children() iter.Seq[section] {
	return func(yield func(section) bool) {
		number := s.line
		if s.inline {
			number--
		}
		for rest := s.body; rest != ""; {
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			number++
			depth, blank := indentation(line)
			if blank {
				continue
			}
			child := section{file: s.file, line: number}
			size := blockSize(rest, depth)
			child.body, rest = rest[:size], rest[size:]
			number += strings.Count(child.body, "\n")
			child.setHeader(strings.TrimSpace(line))
			if !yield(child) {
				return
			}
		}
	}
}

func (s *section) setHeader(line string) {
	s.keyword, s.args, _ = strings.Cut(line, " ")
	if s.keyword == "example" {
		return
	}
	if args, rest, ok := strings.Cut(s.args, " => "); ok {
		s.args, s.body, s.inline = args, rest+"\n"+s.body, true
	}
}

// blockSize measures the leading lines of text that are indented beyond depth.
func blockSize(text string, depth int) int {
	size := 0
	for line := range strings.Lines(text) {
		if indent, blank := indentation(line); !blank && indent <= depth {
			break
		}
		size += len(line)
	}
	return size
}

func indentation(line string) (depth int, blank bool) {
	for depth < len(line) && (line[depth] == ' ' || line[depth] == '\t') {
		depth++
	}
	return depth, depth == len(line) || strings.IndexByte("#\r\n", line[depth]) >= 0
}
