package scanned

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// A Source is one place where an agent looks for servers.
type Source struct {
	Host, File string
	// At is the path to the servers in the file, in gjson's syntax.
	At   string
	Root string
}

// Sources returns the user's own sources, and those in the files of the project at root, which may be empty.
func Sources(sys paths.System, root string) (users, projects []Source) {
	in := func(variable, usual string) string { return sys.FromEnv(variable, sys.Home+usual) }
	claude := in("CLAUDE_CONFIG_DIR", "") + "/.claude.json"
	opencode := in("XDG_CONFIG_HOME", "/.config") + "/opencode"
	copilot := in("COPILOT_HOME", "/.copilot")
	users = []Source{
		{"claude", claude, "mcpServers", ""},
		{"codex", in("CODEX_HOME", "/.codex") + "/config.toml", "mcp_servers", ""},
		{"gemini", in("GEMINI_CLI_HOME", "") + "/.gemini/settings.json", "mcpServers", ""},
		{"pi", in("PI_CODING_AGENT_DIR", "/.pi/agent") + "/mcp.json", "mcpServers", ""},
		{"opencode", opencode + "/opencode.jsonc", "mcp", ""},
		{"opencode", opencode + "/opencode.json", "mcp", ""},
		{"cursor", sys.Home + "/.cursor/mcp.json", "mcpServers", ""},
		{"copilot", copilot + "/mcp-config.json", "mcpServers", ""},
	}
	if root == "" {
		return users, nil
	}
	projects = []Source{
		{"claude", root + "/.mcp.json", "mcpServers", root},
		{"codex", root + "/.codex/config.toml", "mcp_servers", root},
		{"gemini", root + "/.gemini/settings.json", "mcpServers", root},
		{"pi", root + "/.pi/mcp.json", "mcpServers", root},
		{"opencode", root + "/opencode.jsonc", "mcp", root},
		{"opencode", root + "/opencode.json", "mcp", root},
		{"cursor", root + "/.cursor/mcp.json", "mcpServers", root},
	}
	if _, err := os.Stat(copilot); err == nil { // it shares Claude Code's file, whose servers would else be listed twice
		projects = append(projects, Source{"copilot", root + "/.mcp.json", "mcpServers", root}, Source{"copilot", root + "/.github/mcp.json", "mcpServers", root})
	}
	return append(users, Source{"claude", claude, "projects." + gjson.Escape(root) + ".mcpServers", root}), projects
}

// mayBeDefined reports whether the workspace has a server of that name, or settings that cannot be read.
func (k Key) mayBeDefined(sys paths.System) bool {
	return slices.ContainsFunc(slices.Concat(Sources(sys, k.Root)), func(from Source) bool {
		if from.Host != k.Host || from.Root == "" {
			return false
		}
		text, err := ReadSettings(from.File)
		names := slices.Collect(maps.Keys(gjson.GetBytes(text, from.At).Map()))
		return err != nil && !errors.Is(err, fs.ErrNotExist) ||
			slices.ContainsFunc(names, func(name string) bool { return effect.MCPName(name) == effect.MCPName(k.Name) })
	})
}

// ReadSettings returns a file of settings as plain JSON.
func ReadSettings(file string) ([]byte, error) {
	text, err := textfile.Read(file)
	switch {
	case err != nil || strings.TrimSpace(string(text)) == "":
		return nil, err
	case strings.HasSuffix(file, ".toml"):
		var table map[string]any
		if err := toml.Unmarshal(text, &table); err != nil {
			return nil, err
		}
		return json.Marshal(table)
	}
	standard, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return nil, err
	}
	return standard, nil
}
