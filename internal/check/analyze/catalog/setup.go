package catalog

import (
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// planSetup is for a program that prints shell text which puts a toolchain on PATH. Its words and
// variables may end up in that text, and a variable may point it at a toolchain of the project's.
func planSetup(m *match, p *Plan) {
	planPlain(m, p)
	p.Prints = new(effect.Opaque(effect.FromSetup))
	if m.does.Rule == effect.SecretPrint { // it spells out the project's variables
		p.Prints.From |= effect.FromSecret
	}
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

// planEnvironment describes the bare list of variables, unless a secret may run on into a line of its own.
func planEnvironment(m *match, p *Plan) {
	spills := slices.ContainsFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return strings.Contains(value, "\n") && secret.Named(name)
	})
	if len(m.Args) == 0 && !spills && !slices.ContainsFunc(m.Env, func(v effect.Var) bool { return !v.Value.Known() }) {
		p.Prints = &effect.Value{Text: effect.Hole, From: effect.FromOutput | effect.FromSecret, Assignments: true}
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
