package catalog

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
)

// Check parses the whole of every catalog file in dir and returns the faults.
func Check(dir string) []error {
	files, errs := readFiles(os.DirFS(paths.Native(dir)))
	for _, f := range files {
		errs = append(errs, f.check()...)
		for s := range f.top().children() {
			for name := range strings.FieldsSeq(s.args) {
				if _, taken := indexed(name); taken && s.keyword == "program" {
					errs = append(errs, s.errorf("%s is built in and cannot be redefined", name))
				}
			}
		}
	}
	return errs
}

func (f *file) check() (errs []error) {
	for s := range f.top().children() {
		switch s.keyword {
		case "program", "server":
			errs = append(errs, checkBlock(s, nil)...)
		case "group": // checked where it is used
		default:
			errs = append(errs, s.errorf("want program, server or group, not %q", s.keyword))
		}
	}
	for _, example := range f.top().appendExamples(nil) {
		if err := example.check(); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// checkBlock checks a block and all under it, given the flags declared around it.
func checkBlock(s section, declared []flagSet) (errs []error) {
	b, err := parseBlock(s)
	if err != nil {
		return []error{err}
	}
	conditional := s.keyword == "when" || s.keyword == "unless"
	if conditional && (b.commands != nil || b.env != nil || b.anyFlag) {
		errs = append(errs, s.errorf("command, env and `flags any` cannot depend on a test"))
	}
	for line := range s.children() {
		if line.body != "" && !slices.Contains([]string{"command", "tool", "when", "unless"}, line.keyword) {
			for range line.children() {
				errs = append(errs, line.errorf("nothing can be nested under %s", line.keyword))
				break
			}
		}
	}
	if !conditional {
		declared = slices.Concat(declared, b.flags, b.env)
	}
	for _, when := range b.whens {
		errs = append(errs, checkTests(when, declared)...)
	}
	for _, child := range slices.Concat(b.commands, b.whens) {
		errs = append(errs, checkBlock(child, declared)...)
	}
	return errs
}

func checkTests(when section, declared []flagSet) (errs []error) {
	for test := range strings.FieldsSeq(when.args) {
		name, _, _ := strings.Cut(test, "=")
		name = strings.TrimSuffix(name, "!")
		isDeclared := slices.ContainsFunc(declared, func(set flagSet) bool { return slices.Contains(set.names, name) })
		if _, isOperand := operandTest(name); name != "stdin" && !isOperand && !isDeclared {
			errs = append(errs, when.errorf("%s is tested but not declared", name))
		}
	}
	return errs
}

func builtInFiles() []*file {
	dir, _ := fs.Sub(builtIn, "programs") // a valid, embedded path
	files, _ := readFiles(dir)
	return files
}
