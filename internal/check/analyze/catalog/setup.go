package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planSetup is for a program that prints shell text which puts a toolchain on PATH. Its words and
// variables may end up in that text, and a variable may point it at a toolchain of the project's.
func planSetup(m *match, p *Plan) {
	planPlain(m, p)
	p.Prints = new(effect.Opaque(effect.FromSetup))
	for _, v := range m.Env {
		if v.Name == "PATH" {
			continue
		}
		p.LoadsCode = true
		if needsQuotes(v.Value) {
			p.Prints = nil
		}
	}
}

// planPlain is for a program that puts its words, unquoted, in text for a shell.
func planPlain(m *match, _ *Plan) {
	if slices.ContainsFunc(m.Args, needsQuotes) {
		m.addUnknown("with a word that a shell would read as more")
	}
}

func needsQuotes(v effect.Value) bool {
	return strings.Trim(strings.ToLower(v.Text), "abcdefghijklmnopqrstuvwxyz0123456789._:/=,@+-") != ""
}
