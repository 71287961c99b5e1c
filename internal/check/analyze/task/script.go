package task

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// A value that only a shell can supply, such as $(HOME) in a makefile, travels
// through a runner's own functions as one private-use character, a mark.
const (
	firstMark = 0xF0000
	maxMarks  = 0x1000
)

func isMark(c rune) bool { return firstMark <= c && c < firstMark+maxMarks }

// unmark turns a mark into a hole.
func unmark(c rune) rune {
	if isMark(c) {
		return 0
	}
	return c
}

// known reports whether text has neither holes nor marks.
func known(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c == 0 || isMark(c) })
}

// deferToShell returns the mark that stands for a shell expansion.
func (r *reader) deferToShell(expansion string) string {
	i := slices.Index(r.deferred, expansion)
	if i < 0 {
		i = len(r.deferred)
		if i == maxMarks {
			return r.markPartial()
		}
		r.deferred = append(r.deferred, expansion)
	}
	return string(rune(firstMark + i))
}

// environment returns the value of an environment variable.
func (r *reader) environment(name string) string {
	if value, ok := r.Env[name]; ok {
		return value
	}
	if !syntax.ValidName(name) {
		return effect.Hole
	}
	return r.deferToShell("${" + name + "}")
}

// output adds a command that the runner runs to get a value, and returns the value.
func (r *reader) output(task, dir, command string) string {
	if strings.TrimSpace(command) == "pwd" {
		return dir
	}
	if r.enterOnce("output", dir, command) {
		r.step(task, dir, "", command)
		r.leave()
	}
	return r.deferToShell("$(cd " + quote(dir) + " || exit\n" + r.render(command) + "\n)")
}

// render turns marks into expansions, stepping out of single quotes for them.
func (r *reader) render(script string) string {
	if !strings.ContainsFunc(script, isMark) {
		return script
	}
	quotes, parses := singleQuotes(script)
	var text strings.Builder
	for at, c := range script {
		if !isMark(c) {
			text.WriteRune(c)
			continue
		}
		i := int(c - firstMark)
		if !parses || i >= len(r.deferred) || !r.spend(r.deferred[i]) {
			text.WriteString(effect.Hole)
			continue
		}
		// The runner hands a command's output to the shell as syntax, not as words.
		r.body.Partial = r.body.Partial || strings.HasPrefix(r.deferred[i], "$(")
		if slices.ContainsFunc(quotes, func(span [2]int) bool { return span[0] < at && at < span[1] }) {
			text.WriteString(`'"` + r.deferred[i] + `"'`)
		} else {
			text.WriteString(r.deferred[i])
		}
	}
	return text.String()
}

// singleQuotes returns the offsets at which each single-quoted string starts and ends.
func singleQuotes(script string) (spans [][2]int, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(script, effect.Hole, "_")), "")
	if err != nil {
		return nil, false
	}
	for node := range syntax.Preorder(file) {
		if quoted, ok := node.(*syntax.SglQuoted); ok && strings.ContainsFunc(quoted.Value, isMark) {
			spans = append(spans, [2]int{int(quoted.Pos().Offset()), int(quoted.End().Offset())})
		}
	}
	return spans, true
}

// quote makes one shell word of text.
func quote(text string) string {
	special := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-./:,+@", c)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// withArgs appends words to shell text.
func withArgs(script string, args []string) string {
	words := []string{strings.TrimRight(script, "\n")}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

// export returns the line that puts a variable in the environment.
func export(name, value string) string {
	if !syntax.ValidName(name) {
		return "" // a shell does not pass it on
	}
	return "export " + name + "=" + quote(value) + "\n"
}

// viaArgument returns the shell text that passes script to an interpreter. For a POSIX shell with
// harmless options, that is script itself.
func viaArgument(interpreter []string, script string) string {
	if len(interpreter) == 0 || isShell(interpreter) || strings.TrimSpace(script) == "" {
		return script
	}
	command := withArgs(quote(interpreter[0]), append(slices.Clone(interpreter[1:]), script))
	if !known(strings.Join(interpreter, "")) {
		return command + "\n" + script // most likely a shell, found by a command
	}
	return command
}

// viaStdin is viaArgument for an interpreter that reads a file, as by a #! line.
func viaStdin(interpreter []string, script string, args []string) string {
	switch {
	case len(interpreter) > 0 && !isShell(interpreter):
		return withArgs(quote(interpreter[0]), interpreter[1:]) + " <<<" + quote(script)
	case len(args) > 0:
		return withArgs("set --", args) + "\n" + script
	}
	return script
}

func isShell(words []string) bool {
	if len(words) > 1 && slices.Contains([]string{"env", "/usr/bin/env"}, words[0]) {
		words = words[1:]
		if len(words) > 1 && words[0] == "-S" {
			words = words[1:]
		}
	}
	dir, name := path.Split(words[0])
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh"}, name) &&
		(dir == "" || slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir)) &&
		!slices.ContainsFunc(words[1:], func(word string) bool {
			return !slices.Contains([]string{"pipefail", "errexit", "nounset", "errtrace", "--noprofile", "--norc"}, word) &&
				strings.Trim(word, "ceEuxvlo") != "-"
		})
}

// fill renders a template of Task or mise, whose {{…}} and {%…%} it hands to
// evaluate. It follows if and else, and leaves a hole for any other block.
func (r *reader) fill(text string, evaluate func(expression string) string) string {
	if !r.enter() {
		return effect.Hole
	}
	defer r.leave()
	var filled strings.Builder
	var branches []branch
	for text != "" {
		var plain, action string
		plain, action, text = cutAction(text)
		active := len(branches) == 0 || branches[len(branches)-1].active
		if active {
			filled.WriteString(plain)
		}
		holds := func(condition string) bool { return r.truthy(condition, evaluate(condition)) }
		last := len(branches) - 1
		switch word, rest := cutWord(action); {
		case word == "if":
			taken := active && holds(rest)
			branches = append(branches, branch{active: taken, taken: taken || !active})
		case slices.Contains([]string{"else", "elif"}, word) && last >= 0:
			b := &branches[last]
			b.active = !b.taken && (rest == "" || holds(strings.TrimPrefix(rest, "if ")))
			b.taken = b.taken || b.active
		case strings.HasPrefix(word, "end") && last >= 0:
			branches = branches[:last]
		case slices.Contains([]string{"range", "with", "for", "raw", "filter"}, word):
			r.markPartial()
			branches = append(branches, branch{active: active && !r.assume(action), taken: !active || !r.assume(action)})
		case active && word != "" && !strings.HasPrefix(word, "/*"):
			value := evaluate(action)
			if !r.spend(value) {
				return effect.Hole
			}
			filled.WriteString(value)
		}
	}
	return filled.String()
}

// cutAction splits text around its first action, which it returns without its brackets.
func cutAction(text string) (before, action, after string) {
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '{' || text[i+1] != '{' && text[i+1] != '%' {
			continue
		}
		action, after, closed := strings.Cut(text[i+2:], strings.Replace(text[i+1:i+2], "{", "}", 1)+"}")
		if !closed {
			break
		}
		before = text[:i]
		if strings.HasPrefix(action, "-") {
			before = strings.TrimRight(before, " \t\n")
		}
		if strings.HasSuffix(action, "-") {
			after = strings.TrimLeft(after, " \t\n")
		}
		return before, strings.Trim(action, "- \t\n"), after
	}
	return text, "", ""
}

// truthy settles a template's condition, given its value.
func (r *reader) truthy(condition, value string) bool {
	if !known(value) {
		return r.assume(condition)
	}
	return !slices.Contains([]string{"", "false", "0"}, value)
}
