// Package mcp finds the MCP servers in the agents' settings, and keeps a record of their tools.
// Only [Scan] starts or reaches a server.
package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/scanned"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Server is an MCP server in an agent's settings.
type Server struct {
	scanned.Key
	// OfProject says that the project's own files define it, so that it is started only once they are trusted.
	OfProject bool

	definition gjson.Result
	// plugin is the folder of the plugin that brings it, if any.
	plugin string
}

// A source is one place where an agent looks for servers.
type source struct {
	agent, file string
	// at is the path to the servers in the file, in gjson's syntax.
	at   string
	root string
}

func sources(sys paths.System, root string) (users, projects []source) {
	in := func(variable, usual string) string { return host.PathFrom(sys, variable, sys.Home+usual) }
	claude := in("CLAUDE_CONFIG_DIR", "") + "/.claude.json"
	opencode := in("XDG_CONFIG_HOME", "/.config") + "/opencode"
	copilot := in("COPILOT_HOME", "/.copilot")
	users = []source{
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
	projects = []source{
		{"claude", root + "/.mcp.json", "mcpServers", root},
		{"codex", root + "/.codex/config.toml", "mcp_servers", root},
		{"gemini", root + "/.gemini/settings.json", "mcpServers", root},
		{"pi", root + "/.pi/mcp.json", "mcpServers", root},
		{"opencode", root + "/opencode.jsonc", "mcp", root},
		{"opencode", root + "/opencode.json", "mcp", root},
		{"cursor", root + "/.cursor/mcp.json", "mcpServers", root},
	}
	if _, err := os.Stat(copilot); err == nil { // it shares Claude Code's file, whose servers would else be listed twice
		projects = append(projects, source{"copilot", root + "/.mcp.json", "mcpServers", root}, source{"copilot", root + "/.github/mcp.json", "mcpServers", root})
	}
	return append(users, source{"claude", claude, "projects." + gjson.Escape(root) + ".mcpServers", root}), projects
}

// Configured returns the servers that are enabled for an agent in the workspace at root, which may be empty.
// The error names each file that cannot be read, and the servers are those of the rest.
func Configured(sys paths.System, root string) ([]Server, error) {
	f := finder{sys: sys, faults: map[string]error{}}
	users, projects := sources(sys, root)
	for i, from := range slices.Concat(users, projects) {
		f.add(Server{Key: scanned.Key{Host: from.agent, Root: from.root}, OfProject: i >= len(users)}, f.read(from.file).Get(from.at))
	}
	f.addPlugins(host.PathFrom(sys, "CLAUDE_CONFIG_DIR", sys.Home+"/.claude"))
	var faults error
	for _, file := range slices.Sorted(maps.Keys(f.faults)) {
		faults = errors.Join(faults, fmt.Errorf("%s: %w", sys.Abbreviate(file), f.faults[file]))
	}
	return f.servers, faults
}

type finder struct {
	sys     paths.System
	servers []Server
	faults  map[string]error
}

func (f *finder) read(file string) gjson.Result {
	text, err := readAsJSON(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.faults[file] = err
	}
	return gjson.ParseBytes(text)
}

// add takes in a table of servers, each as a copy of base, whose name is their prefix.
func (f *finder) add(base Server, table gjson.Result) {
	definitions := table.Map()
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		s := base
		s.Name, s.definition = base.Name+name, definitions[name]
		enabled := s.definition.IsObject() && s.definition.Get("enabled").Type != gjson.False && !s.definition.Get("disabled").Bool()
		if enabled && !slices.ContainsFunc(f.servers, func(earlier Server) bool { return earlier.Key == s.Key }) {
			f.servers = append(f.servers, s)
		}
	}
}

// addPlugins takes in the servers of the plugins that the user has enabled for Claude Code.
func (f *finder) addPlugins(claude string) {
	enabled := f.read(claude + "/settings.json").Get("enabledPlugins").Map()
	for id, installs := range f.read(claude + "/plugins/installed_plugins.json").Get("plugins").ForEach {
		folder := installs.Get(`#(scope=="user").installPath`).Str
		if folder == "" || !enabled[id.Str].Bool() {
			continue
		}
		name, _, _ := strings.Cut(id.Str, "@")
		declared := f.read(folder + "/.claude-plugin/plugin.json").Get("mcpServers").Array()
		for _, table := range append(declared, f.read(folder+"/.mcp.json")) {
			if table.Type == gjson.String {
				table = f.read(f.sys.Abs(folder, table.Str))
			}
			if inner := table.Get("mcpServers"); inner.Exists() {
				table = inner
			}
			f.add(Server{Key: scanned.Key{Host: "claude", Name: "plugin:" + name + ":"}, plugin: folder}, table)
		}
	}
}

func readAsJSON(file string) ([]byte, error) {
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

// Label names the server and its agent.
func (s Server) Label() string { return s.Name + " in " + s.Host }
