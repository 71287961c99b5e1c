// Package mcp finds the MCP servers in the agents' settings, and keeps a record of their tools.
// Only [Scan] starts or reaches a server.
package mcp

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/state/scanned"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Server is an MCP server in an agent's settings.
type Server struct {
	scanned.Key
	// OfProject says that the project's own files define it or are named by its command, so that it is started only once they are trusted.
	OfProject bool

	definition gjson.Result
	// plugin is the folder of the plugin that brings it, if any.
	plugin string
}

// Configured returns the servers that are enabled for an agent in the workspace at root, which may be empty.
// The error names each file that cannot be read, and the servers are those of the rest.
func Configured(sys paths.System, root string) ([]Server, error) {
	f := finder{sys: sys, faults: map[string]error{}}
	users, projects := scanned.Sources(sys, root)
	for i, from := range slices.Concat(users, projects) {
		f.add(Server{Key: scanned.Key{Host: from.Host, Root: from.Root}, OfProject: i >= len(users)}, f.read(from.File).Get(from.At))
	}
	for i := range f.servers {
		s := &f.servers[i]
		s.OfProject = s.OfProject || s.Root != "" && slices.ContainsFunc(s.launch(sys, s.expander(sys)).Command, func(word string) bool {
			_, err := os.Stat(sys.Abs(root, word))
			return err == nil && sys.Within(sys.Abs(root, word), root)
		})
	}
	f.addPlugins(agentpaths.Claude.Dir(sys))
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
	settings, err := textfile.ReadSettings(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.faults[file] = err
	}
	return settings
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

// Label names the server and its agent.
func (s Server) Label() string { return s.Name + " in " + s.Host }
