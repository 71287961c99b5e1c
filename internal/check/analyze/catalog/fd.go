package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planFd narrows the listing by extension, and hands it to the command of --exec.
func planFd(m *match, p *Plan) {
	finder := findReader{match: m, tree: p.Reach}
	for _, f := range p.Files {
		if f.Kind == effect.List {
			finder.roots = append(finder.roots, f.Name)
		}
	}
	var names []string
	if extensions := m.values("-e", "--extension"); effect.Join(extensions, "").Known() {
		for _, extension := range extensions {
			names = append(names, "*."+strings.TrimPrefix(extension.Text, "."))
		}
	}
	found := finder.found(names)
	if len(p.Runs) == 0 {
		if p.Output == Names {
			p.Prints = &found
		}
		return
	}
	p.Output = Opaque
	run := &p.Runs[0]
	if end := slices.Index(run.Words, effect.Literal(";")); end > 0 {
		if end < len(run.Words)-1 {
			m.addUnknown("with more arguments after its command")
		}
		run.Words = run.Words[:end]
	}
	placed := false
	for i, word := range run.Words {
		run.Words[i] = substitute(word, "{}", found)
		for _, part := range [...]string{"{/}", "{//}", "{.}", "{/.}"} {
			run.Words[i] = substitute(run.Words[i], part, effect.Opaque(effect.FromOutput))
		}
		placed = placed || run.Words[i].Text != word.Text
	}
	if !placed {
		run.Words = append(run.Words, found)
	}
}
