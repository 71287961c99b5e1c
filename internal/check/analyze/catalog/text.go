package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planSed joins the -e scripts, since a block may open in one and close in another.
func planSed(m *match, p *Plan) {
	if scripts := m.values("-e", "--expression"); len(scripts) > 1 {
		p.Texts = slices.DeleteFunc(p.Texts, func(t Text) bool { return !t.InFile })
		p.Texts = append(p.Texts, Text{Language: Sed, Value: effect.Join(scripts, "\n")})
	}
}

// planSort tells sorting a file onto itself, which is an edit, from replacing another.
func planSort(m *match, p *Plan) {
	inputs := map[effect.Value]bool{}
	for _, word := range m.words {
		inputs[word] = true
	}
	for i, f := range p.Files {
		if f.Kind == effect.Write && !f.Intact {
			p.Files[i].Replaces = !inputs[f.Name]
		}
	}
}

// planYq also takes the filter for a file, as yq does if one has that name.
func planYq(m *match, p *Plan) {
	if len(m.words) == 0 {
		return
	}
	if first := m.words[0]; strings.Contains(first.Text, "/") || !strings.ContainsAny(first.Text, " |=[(") && first.Text != "." {
		m.useFile(p, argument{role: roleRead, value: first})
	}
}

// planGrep recognises a filter on the extensions of file names, such as \.(js|ts)$.
func planGrep(m *match, p *Plan) {
	onlyMatching := !slices.ContainsFunc(m.Args, func(arg effect.Value) bool { return isFlag(arg) && strings.Trim(arg.Text, "-Ei") != "" })
	if !onlyMatching || len(m.words) != 1 {
		return
	}
	list, dotted := strings.CutPrefix(m.words[0].Text, `\.`)
	list, anchored := strings.CutSuffix(list, "$")
	extensions := []string{list}
	if strings.HasPrefix(list, "(") && strings.HasSuffix(list, ")") {
		extensions = strings.Split(list[1:len(list)-1], "|")
	}
	if dotted && anchored && strings.Trim(strings.Join(extensions, ""), "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		for _, extension := range extensions {
			p.Selects = append(p.Selects, "*."+extension)
		}
	}
}
