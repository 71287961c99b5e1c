package catalog

import (
	"os"
	"regexp"
	"slices"
	"strings"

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
	moves := slices.Concat(agentpaths.Merged().Moves, []agentpaths.Move{{Variable: "XDG_CONFIG_HOME", To: "/", From: ".config/"}})
	for _, file := range agentpaths.ServerFiles {
		files = append(files, m.system.Home+"/"+file)
		for dir := m.Dir; dir != "" && dir != m.system.Dir(dir); dir = m.system.Dir(dir) {
			files = append(files, dir+"/"+file)
		}
		for _, move := range moves {
			if rest, ok := strings.CutPrefix(file, move.From); ok && os.Getenv(move.Variable) != "" {
				files = append(files, m.system.Expand(os.Getenv(move.Variable))+move.To+rest)
			}
		}
	}
	return files
}
