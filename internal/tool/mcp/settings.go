// Package mcp finds the MCP servers in the agents' settings, and keeps a record of their tools.
// Only [Scan] starts or reaches a server.
package mcp

import (
	"cmp"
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
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// Server is an MCP server in an agent's settings.
type Server struct {
	scanned.Key
	// OfProject says that the project's own files define it, so that it is started only once they are trusted.
	OfProject bool

	definition gjson.Result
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
	users = []source{
		{"claude", claude, "mcpServers", ""},
		{"codex", in("CODEX_HOME", "/.codex") + "/config.toml", "mcp_servers", ""},
		{"gemini", in("GEMINI_CLI_HOME", "") + "/.gemini/settings.json", "mcpServers", ""},
		{"pi", in("PI_CODING_AGENT_DIR", "/.pi/agent") + "/mcp.json", "mcpServers", ""},
		{"opencode", opencode + "/opencode.jsonc", "mcp", ""},
		{"opencode", opencode + "/opencode.json", "mcp", ""},
		{"cursor", sys.Home + "/.cursor/mcp.json", "mcpServers", ""},
		{"copilot", in("COPILOT_HOME", "/.copilot") + "/mcp-config.json", "mcpServers", ""},
	}
	if root == "" {
		return users, nil
	}
	return append(users, source{"claude", claude, "projects." + gjson.Escape(root) + ".mcpServers", root}), []source{
		{"claude", root + "/.mcp.json", "mcpServers", root},
		{"codex", root + "/.codex/config.toml", "mcp_servers", root},
		{"gemini", root + "/.gemini/settings.json", "mcpServers", root},
		{"pi", root + "/.pi/mcp.json", "mcpServers", root},
		{"opencode", root + "/opencode.jsonc", "mcp", root},
		{"opencode", root + "/opencode.json", "mcp", root},
		{"cursor", root + "/.cursor/mcp.json", "mcpServers", root},
	}
}

// Configured returns the servers that are enabled for an agent in the workspace at root, which may be empty.
// The error names each file that cannot be read, and the servers are those of the rest.
func Configured(sys paths.System, root string) (servers []Server, faults error) {
	users, projects := sources(sys, root)
	for i, from := range slices.Concat(users, projects) {
		text, err := readAsJSON(from.file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			faults = errors.Join(faults, fmt.Errorf("%s: %w", sys.Abbreviate(from.file), err))
		}
		definitions := gjson.GetBytes(text, from.at).Map()
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			s := Server{scanned.Key{Host: from.agent, Root: from.root, Name: name}, i >= len(users), definitions[name]}
			enabled := s.definition.IsObject() && s.definition.Get("enabled").Type != gjson.False && !s.definition.Get("disabled").Bool()
			if enabled && !slices.ContainsFunc(servers, func(earlier Server) bool { return earlier.Key == s.Key }) {
				servers = append(servers, s)
			}
		}
	}
	return servers, faults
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

// Launch is how a server is started, or else reached.
type Launch struct {
	Command []string
	Dir     string
	Env     []string

	URL     string
	Headers map[string]string
	// SSE says that the address speaks the protocol's older transport.
	SSE bool
}

// launch reads the definition under each agent's names for its parts, with expand applied to every text.
func (s Server) launch(sys paths.System, expand func(string) string) Launch {
	d := s.definition
	l := Launch{
		// The user's own server starts at home, where a project's packages cannot stand in for it.
		Dir: sys.Abs(cmp.Or(s.Root, sys.Home), sys.Expand(expand(d.Get("cwd").Str))),
		URL: expand(cmp.Or(d.Get("httpUrl").Str, d.Get("url").Str)), Headers: map[string]string{},
		SSE: d.Get("type").Str == "sse",
	}
	for _, word := range slices.Concat(d.Get("command").Array(), d.Get("args").Array()) {
		l.Command = append(l.Command, expand(word.String()))
	}
	for name, value := range d.Get("[env,environment]|@join").Map() {
		l.Env = append(l.Env, name+"="+expand(value.String()))
	}
	slices.Sort(l.Env)
	for name, value := range d.Get("[headers,http_headers]|@join").Map() {
		l.Headers[name] = expand(value.String())
	}
	for name, variable := range d.Get("env_http_headers").Map() {
		l.Headers[name] = expand("${" + variable.Str + "}")
	}
	if variable := d.Get("bearer_token_env_var").Str; variable != "" {
		l.Headers["Authorization"] = expand("Bearer ${" + variable + "}")
	}
	return l
}

func asWritten(text string) string { return text }

// withVariables fills in $NAME, ${NAME}, ${NAME:-DEFAULT}, ${env:NAME} and {env:NAME}. What names no variable stays.
func withVariables(text string) string {
	text = strings.NewReplacer("${env:", "${", "{env:", "${").Replace(text)
	return os.Expand(text, func(reference string) string {
		name, fallback, hasFallback := strings.Cut(reference, ":-")
		if value, set := os.LookupEnv(name); set || hasFallback {
			return cmp.Or(value, fallback)
		}
		return "$" + reference
	})
}

// Label names the server and its agent.
func (s Server) Label() string { return s.Name + " in " + s.Host }

// Shown returns the server's command or address, less any secret in it.
func (s Server) Shown(sys paths.System) string {
	l := s.launch(sys, asWritten)
	return secret.Redact(strings.TrimSpace(strings.Join(slices.Concat(l.Env, l.Command), " ") + " " + l.URL))
}
