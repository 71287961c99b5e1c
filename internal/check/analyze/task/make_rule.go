package task

import (
	"path"
	"slices"
	"strings"
)

func (p *makeParser) rule(raw string) {
	head, command, hasCommand := raw, "", false
	if i := indexOutside(raw, ";#"); i >= 0 && raw[i] == ';' {
		head, command, hasCommand = raw[:i], raw[i+1:], true
	}
	head = withoutComment(head)
	if indexOutside(head, ":") < 0 {
		// A line of functions, which may also spell a rule.
		head = p.expand(head)
		if strings.TrimSpace(head) == "" {
			return
		}
		head = strings.ReplaceAll(head, "$", "$$")
	}
	left, right, ok := cutOutside(head, ":")
	if !ok {
		p.markPartial()
		return
	}
	r := rule{targets: targetNames(p.expand(strings.TrimSuffix(left, "&")))}
	right, r.doubleColon = strings.CutPrefix(right, ":")
	if a, ok := parseAssignment(right); ok {
		if hasCommand {
			a.value += ";" + command
		}
		p.addSpecific(r.targets, a)
		return
	}
	right = p.expand(right)
	if pattern, rest, static := strings.Cut(right, ":"); static {
		r.pattern, right = strings.TrimSpace(pattern), rest
	}
	normal, orderOnly, _ := strings.Cut(right, "|")
	r.prerequisites, r.orderOnly = targetNames(normal), targetNames(orderOnly)
	p.addRule(r)
	if hasCommand {
		p.addCommand(command)
	}
}

func targetNames(text string) []string {
	names := strings.Fields(strings.ReplaceAll(text, `\:`, ":"))
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	return names
}

func (p *makeParser) addSpecific(targets []string, a assignment) {
	if a.operator != "=" && a.operator != "+=" && a.operator != "?=" {
		a.value, a.operator = strings.ReplaceAll(p.immediate(a), "$", "$$"), ":="
	}
	for _, target := range targets {
		p.specific = append(p.specific, specificAssignment{target, a})
	}
}

func (p *makeParser) addRule(written rule) {
	p.current, p.inRule = nil, true
	for _, target := range written.targets {
		r := written
		r.targets = []string{target}
		if from, to, ok := suffixRule(target); ok && len(r.prerequisites) == 0 {
			r.targets, r.prerequisites = []string{"%" + to}, []string{"%" + from}
		}
		p.current = append(p.current, &r)
		switch {
		case !known(target):
			p.unnamed = true
		case strings.Contains(r.targets[0], "%"):
			p.patterns = append(p.patterns, &r)
		default:
			p.rules[target] = append(p.rules[target], &r)
			if p.variables[".DEFAULT_GOAL"].text == "" && (target[0] != '.' || strings.Contains(target, "/")) {
				p.variables[".DEFAULT_GOAL"] = variable{text: target}
			}
		}
	}
}

// suffixRule reads an old-style pattern rule, such as .c.o.
func suffixRule(target string) (from, to string, ok bool) {
	parts := strings.Split(target, ".")
	if len(parts) != 3 || parts[0] != "" || slices.ContainsFunc(parts[1:], func(part string) bool {
		return !slices.Contains([]string{"c", "cc", "cpp", "C", "s", "S", "f", "y", "l", "o", "a"}, part)
	}) {
		return "", "", false
	}
	return "." + parts[1], "." + parts[2], true
}
