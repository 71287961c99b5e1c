package task

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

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
