package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// installedFolders hold the machine's own toolchains and libraries.
var installedFolders = []string{"/usr/", "/bin/", "/lib/", "/opt/", "/nix/store/", "/Library/", "/Applications/"}

// checkProjectPaths reports the paths that may point a project's tool outside the project. Such a tool
// runs the tests and settings that it is given, and may write to a path after a flag that the entry
// leaves out.
func (m *match) checkProjectPaths(p *Plan, all []argument) {
	if !slices.ContainsFunc(p.Findings, func(e effect.Effect) bool { return e.Rule == effect.RunProject }) {
		return
	}
	values := slices.Clone(m.undeclaredFlags)
	for _, a := range all {
		operand := a.name == ""
		if a.role == roleRead || a.role == roleList || a.role == roleTaskFile || a.role == roleText && operand {
			values = append(values, a.value)
		}
		if operand && a.role == roleRead && strings.HasPrefix(a.value.Text, "@") {
			m.addUnknown("with more flags from a file")
		}
	}
	for _, value := range values {
		for _, name := range outsidePaths(m.system, value) {
			p.runsProject(name)
		}
	}
}

// useProject takes a value that says where code is loaded from.
func (m *match) useProject(p *Plan, a argument) {
	p.LoadsCode = true
	if !a.value.OnlyNamesOrNumbers() && a.value.From != effect.FromEnv {
		m.addUnknown("with a value of " + a.name + " that cannot be worked out")
	}
	for _, name := range outsidePaths(m.system, a.value) {
		installed := slices.ContainsFunc(installedFolders, func(folder string) bool { return strings.HasPrefix(name+"/", folder) })
		if !installed || strings.Contains(name, "..") {
			p.runsProject(name)
		}
	}
}

func (p *Plan) runsProject(name string) {
	finding := effect.Of(effect.RunProject, "")
	finding.Path = name
	p.Findings = append(p.Findings, finding)
}

// PathsIn returns the paths in a value that may lead out of the working directory.
func (c *Catalog) PathsIn(value effect.Value) []string { return outsidePaths(c.system, value) }

func outsidePaths(system paths.System, value effect.Value) (names []string) {
	if value.Listing != nil {
		return slices.Clone(value.Listing.Roots)
	}
	for _, name := range pieces(system, value.Text) {
		if name == "~" || strings.HasPrefix(name, "~/") { // many tools expand it themselves
			name = system.Home + name[1:]
		}
		if name != "/dev/null" && (system.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..")) {
			names = append(names, strings.ReplaceAll(name, effect.Hole, "*"))
		}
	}
	return names
}

// pieces splits a list, a setting such as key=value, or a string of flags.
func pieces(system paths.System, text string) (pieces []string) {
	separators := `=,;"'`
	if system.OS != paths.Windows {
		separators += ":"
	}
	text = strings.ReplaceAll(text, "://", "=") // so that only a file: address leaves a path
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if !strings.HasPrefix(piece, "-") && !strings.Contains(piece, " -") {
			pieces = append(pieces, strings.TrimPrefix(piece, "@"))
			continue
		}
		for word := range strings.FieldsSeq(piece) {
			if len(word) > 2 && word[0] == '-' {
				word = word[2:] // as in -I/path
			}
			pieces = append(pieces, word)
		}
	}
	return pieces
}
