package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// plainFields end the names of fields that hold a word or a number, and no secret.
var plainFields = []string{
	"*name", "*id", "*arn", "*state", "*status", "*reason", "*modified", "*time", "*version", "*revision", "*size", "*timeout",
	"*handler", "*role", "*family", "*image", "*cpu", "*memory", "*phase", "*fqdn", "*domain", "*serviceurl", "*sha256",
	"*ip", "*address", "*zone", "*region", "*type", "*timestamp", "*schedule", "url", "status.url", "*config.uri", "*trigger.url", "*count", "*enabled",
}

// planQuery makes the command a plain read if its JMESPath query picks only plain fields.
func planQuery(m *match, p *Plan) {
	queries := m.values("--query")
	if len(queries) > 0 && !slices.ContainsFunc(queries, mayPickSecret) {
		p.Findings[0] = effect.Of(effect.RemoteRead, "")
	}
}

// planProjection does the same for gcloud's formats, such as value(name,zone.basename()).
func planProjection(m *match, p *Plan) {
	formats := m.values("--format")
	if len(formats) > 0 && !slices.ContainsFunc(formats, func(format effect.Value) bool {
		_, fields, _ := strings.Cut(format.Text, "(")
		return mayPickSecret(format.With(regexp.MustCompile(`\.\w+\([^()]*\)|:[^,)]*`).ReplaceAllString(fields, "")))
	}) {
		p.Findings[0] = effect.Of(effect.RemoteRead, "")
	}
}

// mayPickSecret looks at the name that each path of the query ends in. Literals, filters and indexes pick nothing.
func mayPickSecret(query effect.Value) bool {
	text := strings.ToLower(query.Text)
	text = regexp.MustCompile("'[^']*'|`[^`]*`| ").ReplaceAllString(text, "")
	if !query.OnlyNamesOrNumbers() || strings.ContainsAny(query.Text, `\"`) || effect.WildcardAny(text, "*env*", "*variables*") {
		return true
	}
	text = regexp.MustCompile(`\[(\?[^\[\]]*|[-0-9:*]*)\]`).ReplaceAllString(text, "")
	ends := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(",{}[]()|&", c) })
	return len(ends) == 0 || slices.ContainsFunc(ends, func(end string) bool {
		return !strings.HasSuffix(end, ".") && !effect.WildcardAny(end, plainFields...)
	})
}
