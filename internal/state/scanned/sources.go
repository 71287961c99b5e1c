package scanned

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/agentpaths"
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
	for _, agent := range agentpaths.Known {
		for _, file := range agent.Places(sys, agent.Servers.User...) {
			users = append(users, Source{agent.Name, file, agent.Servers.Key, ""})
		}
		if root == "" {
			continue
		}
		for _, name := range agent.Servers.Project {
			// A file that two agents share counts for the second only if that is here.
			shared := slices.ContainsFunc(projects, func(earlier Source) bool { return earlier.File == root+"/"+name })
			if _, err := os.Stat(agent.Dir(sys)); err == nil || !shared {
				projects = append(projects, Source{agent.Name, root + "/" + name, agent.Servers.Key, root})
			}
		}
		if agent == agentpaths.Claude { // whose own file also has a table for each project
			users = append(users, Source{agent.Name, users[len(users)-1].File, "projects." + gjson.Escape(root) + ".mcpServers", root})
		}
	}
	return users, projects
}

// mayBeDefined reports whether the workspace has a server of that name, or settings that cannot be read.
func (k Key) mayBeDefined(sys paths.System) bool {
	return slices.ContainsFunc(slices.Concat(Sources(sys, k.Root)), func(from Source) bool {
		if from.Host != k.Host || from.Root == "" {
			return false
		}
		settings, err := textfile.ReadSettings(from.File)
		names := slices.Collect(maps.Keys(settings.Get(from.At).Map()))
		return err != nil && !errors.Is(err, fs.ErrNotExist) ||
			slices.ContainsFunc(names, func(name string) bool { return effect.MCPName(name) == effect.MCPName(k.Name) })
	})
}
