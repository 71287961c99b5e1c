package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planPerl treats a one-liner as understood if it only does what sed's s command does.
func planPerl(m *match, p *Plan) {
	scripts := m.values("-e", "-E")
	otherFlags := slices.ContainsFunc(m.given, func(a argument) bool {
		return !slices.Contains([]string{"-e", "-E", "-p", "-i", "-l", "-w", "-0", "-7"}, a.name)
	})
	// Unless it edits in place, perl takes a name such as "command|" for a command.
	opensCommand := slices.ContainsFunc(m.words, func(name effect.Value) bool {
		return strings.ContainsAny(name.Text, "|<>") || name.Text != strings.TrimSpace(name.Text) || !name.Known() && !m.has("-i")
	})
	if len(scripts) == 1 && scripts[0].Known() && !otherFlags && !opensCommand && onlySubstitutes(scripts[0].Text) {
		p.Texts = nil
	}
}

// onlySubstitutes reports whether a script is s/a/b/ statements that evaluate nothing.
func onlySubstitutes(script string) bool {
	for {
		script = strings.TrimLeft(script, " \t\n;")
		if script == "" {
			return true
		}
		if len(script) < 2 || script[0] != 's' || !strings.ContainsAny(script[1:2], "/|#!,") {
			return false
		}
		pattern, rest, hasPattern := cutUnescaped(script[2:], script[1])
		replacement, rest, hasReplacement := cutUnescaped(rest, script[1])
		script = strings.TrimLeft(strings.TrimLeft(rest, "gimsx"), " \t\n")
		if !hasPattern || !hasReplacement || evaluates(pattern) || evaluates(replacement) || script != "" && script[0] != ';' {
			return false
		}
	}
}

func cutUnescaped(text string, delimiter byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:], true
		}
	}
	return "", "", false
}

// evaluates reports whether a pattern or replacement may hold code, or a
// variable other than a captured group.
func evaluates(text string) bool {
	if strings.Contains(text, "?{") || strings.Contains(text, "(*") || strings.Contains(text, `\c`) {
		return true
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '@':
			return true
		case '$':
			if !isGroupOrAnchor(text[i+1:]) {
				return true
			}
		}
	}
	return false
}

// isGroupOrAnchor reports whether the text after a dollar sign makes it a captured group or an anchor.
func isGroupOrAnchor(text string) bool {
	name, braced := strings.CutPrefix(text, "{")
	rest := strings.TrimLeft(name, "123456789")
	if len(rest) == len(name) {
		return text == ""
	}
	if braced {
		if !strings.HasPrefix(rest, "}") {
			return false
		}
		rest = rest[1:]
	}
	// A subscript is an expression.
	rest = strings.TrimLeft(rest, "0123456789 \t\n")
	return !strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "->")
}
