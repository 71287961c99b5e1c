package catalog

import (
	"fmt"
	"iter"
	"slices"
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

// block is a section with its own lines parsed. Those under it stay text.
type block struct {
	behaviour
	flags    []flagSet
	anyFlag  bool
	env      []flagSet
	commands []section
	whens    []section
	set      trait
	cleared  trait
	// signatures are the sets of arguments by which a tool is known under any server's name.
	signatures [][]string
}

// behaviour is the part of a block that nested blocks override or add to.
type behaviour struct {
	operands operandRoles
	fallback string
	stdin    role
	does     effect.Effect
	also     []effect.Effect
	includes []string
	makes    []string
	grants   []grantLine
	output   Form
	prints   string
	runner   string
	task     string
	handler  string
}

// flagSet is one flags or env line.
type flagSet struct {
	names    []string
	role     role
	named    bool // a name comes before the value, as in jq --arg
	optional bool // the value can only be attached
	leading  bool
}

// operandRoles is one operands line.
type operandRoles struct {
	roles   []role
	repeats int // the index of the repeating role, or -1
}

// at returns the role of operand i of n, or "" if there is one too many.
func (o operandRoles) at(i, n int) role {
	if len(o.roles) == 0 {
		return ""
	}
	if o.repeats < 0 || i <= o.repeats {
		if i < len(o.roles) {
			return o.roles[i]
		}
		return ""
	}
	return o.roles[max(o.repeats, len(o.roles)-(n-i))]
}

// parseBlock returns a block that is shared, and must not be changed.
func parseBlock(s section) (b *block, err error) {
	b = s.file.blocks.get([2]int{s.line, len(s.body)}, func() (*block, bool) {
		parsed := &block{}
		err = parsed.parse(s, 0)
		return parsed, err == nil
	})
	return b, err
}

// maxGroupDepth ends a group that uses itself.
const maxGroupDepth = 8

func (b *block) parse(s section, depth int) error {
	for line := range s.children() {
		var err error
		switch line.keyword {
		case "command", "tool":
			b.commands = append(b.commands, line)
		case "when", "unless":
			b.whens = append(b.whens, line)
		case "use":
			group, ok := line.file.group(line.args)
			if !ok || depth == maxGroupDepth {
				return line.errorf("no group %q in this file, or it uses itself", line.args)
			}
			err = b.parse(group, depth+1)
		case "example":
		default:
			err = b.parseLine(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *block) parseLine(line section) (err error) {
	switch line.keyword {
	case "flags", "leading", "env", "arguments":
		return b.parseFlags(line)
	case "operands":
		b.operands, err = parseOperands(line)
	case "default":
		b.fallback = line.args
	case "includes":
		b.includes = strings.Fields(line.args)
	case "makes":
		b.makes = strings.Fields(line.args)
	case "stdin":
		b.stdin, err = parseRole(line, line.args)
	case "does":
		b.does, err = parseFinding(line)
	case "also":
		var finding effect.Effect
		finding, err = parseFinding(line)
		b.also = append(b.also, finding)
	case "grant":
		var grant grantLine
		grant, err = parseGrant(line)
		b.grants = append(b.grants, grant)
	case "trait":
		return b.parseTraits(line)
	case "output":
		b.output = Form(line.args)
		if !slices.Contains(forms, b.output) {
			return line.errorf("unknown output form %q", line.args)
		}
	case "prints":
		b.prints = line.args
	case "signature":
		b.signatures = append(b.signatures, strings.Fields(line.args))
	case "runner":
		b.runner = line.args
	case "task":
		b.task = line.args
	case "handler":
		b.handler = line.args
		if handlers[b.handler] == nil {
			return line.errorf("unknown handler %q", line.args)
		}
	default:
		return line.errorf("unknown keyword %q", line.keyword)
	}
	return err
}

func (b *block) parseFlags(line section) (err error) {
	if (line.keyword == "flags" || line.keyword == "arguments") && line.args == "any" {
		b.anyFlag = true
		return nil
	}
	set := flagSet{leading: line.keyword == "leading"}
	names, value, hasValue := strings.Cut(line.args, " =")
	set.names = strings.Fields(names)
	if hasValue || line.keyword == "env" {
		value, set.optional = strings.CutPrefix(value, "?")
		value, set.named = strings.CutPrefix(value, " NAME ")
		set.role, err = parseRole(line, strings.TrimSpace(value))
	}
	if line.keyword == "env" {
		b.env = append(b.env, set)
	} else {
		b.flags = append(b.flags, set)
	}
	return err
}

func parseOperands(line section) (operandRoles, error) {
	o := operandRoles{repeats: -1}
	for word := range strings.FieldsSeq(line.args) {
		word, repeats := strings.CutSuffix(word, "...")
		r, err := parseRole(line, word)
		switch {
		case err != nil:
			return o, err
		case repeats && o.repeats >= 0:
			return o, line.errorf("only one operand may repeat")
		case repeats:
			o.repeats = len(o.roles)
		}
		o.roles = append(o.roles, r)
	}
	return o, nil
}

func parseRole(line section, word string) (role, error) {
	if !role(word).valid() {
		return "", line.errorf("unknown role %q", word)
	}
	return role(word), nil
}

func parseFinding(line section) (effect.Effect, error) {
	id, detail, _ := strings.Cut(line.args, " ")
	if !effect.Rule(id).BuiltIn() {
		return effect.Effect{}, line.errorf("unknown rule %q: `stile rules` lists them", id)
	}
	return effect.Of(effect.Rule(id), detail), nil
}

func (b *block) parseTraits(line section) error {
	for word := range strings.FieldsSeq(line.args) {
		name, cleared := strings.CutPrefix(word, "-")
		i := slices.Index(traitNames, name)
		switch {
		case i < 0:
			return line.errorf("unknown trait %q", name)
		case cleared:
			b.cleared |= 1 << i
		default:
			b.set |= 1 << i
		}
	}
	return nil
}
