package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planDockerInspect clears a template that names only fields which hold no secret.
func planDockerInspect(m *match, p *Plan) {
	template := effect.Join(m.values("-f", "--format"), " ")
	actions := strings.Split(template.Text, "{{")[1:]
	if len(actions) > 0 && template.Known() && !slices.ContainsFunc(actions, mayShowEnvironment) {
		p.Findings[0] = effect.Of(effect.RemoteRead, "")
	}
}

func mayShowEnvironment(action string) bool {
	if strings.ContainsAny(action, "$`") || strings.Contains(action, "Env") {
		return true
	}
	// Any word that starts with a dot is taken for a field, even past the action's end.
	words := strings.FieldsFunc(action, func(r rune) bool { return strings.ContainsRune(" \t\r\n()|,=\"}", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return word[0] == '.' && (hasWord(". .Config .ContainerConfig .Spec .Args", word) || strings.HasPrefix(word, ".Spec."))
	})
}
