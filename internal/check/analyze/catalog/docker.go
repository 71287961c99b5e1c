package catalog

import (
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
)

// planDockerInspect makes the command a plain read if its templates name only fields that hold no secret.
func planDockerInspect(m *match, p *Plan) {
	templates := m.values("-f", "--format")
	if len(templates) > 0 && !slices.ContainsFunc(templates, mayShowEnvironment) {
		p.Findings[0] = effect.Of(effect.RemoteRead, "")
	}
}

func mayShowEnvironment(template effect.Value) bool {
	_, actions, isTemplate := strings.Cut(template.Text, "{{")
	if !isTemplate || !template.Known() || strings.Contains(actions, "$") || strings.Contains(actions, "Env") {
		return true
	}
	words := strings.FieldsFunc(actions, func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		// A lone dot is the whole object.
		return strings.HasSuffix(word, ".") || strings.HasSuffix(word, ".Config") || strings.HasSuffix(word, ".ContainerConfig") || strings.Contains(word, "Spec")
	})
}
