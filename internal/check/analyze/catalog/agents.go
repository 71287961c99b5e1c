package catalog

import (
	"regexp"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// planServerList looks at what an agent's list of MCP servers shows: their command lines and addresses.
func planServerList(m *match, p *Plan) {
	shown := regexp.MustCompile(`\b(?:command|args|url|httpUrl)"?\s*[:=]\s*(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]|"(?:[^"\\]|\\.)*"|'[^']*')`)
	for _, file := range m.serverFiles() {
		text, _ := textfile.ReadRegular(paths.Native(file)) // of any size, since Claude Code's grows with its history
		if slices.ContainsFunc(shown.FindAllString(string(text), -1), secret.Within) {
			p.add(effect.SecretPrint, "list MCP servers, one of which has a secret in its command or address in "+m.system.Abbreviate(file))
			return
		}
	}
}

// serverFiles returns the places where an agent that starts in the command's directory may find its servers.
func (m *match) serverFiles() (files []string) {
	moves := agentpaths.Merged().Moves
	for _, file := range agentpaths.ServerFiles {
		files = append(files, m.system.Home+"/"+file)
		for dir := m.Dir; dir != "" && dir != m.system.Dir(dir); dir = m.system.Dir(dir) {
			files = append(files, dir+"/"+file)
		}
		for _, move := range moves {
			if moved, ok := move.Apply(m.system, file); ok {
				files = append(files, moved)
			}
		}
	}
	return files
}
