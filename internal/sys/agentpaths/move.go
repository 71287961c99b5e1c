package agentpaths

import (
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
)

// A Move is a variable that takes files out of home: what would lie at From under
// home lies at To after the variable's value.
type Move struct{ Variable, To, From string }

// xdgConfig holds for every agent.
var xdgConfig = Move{"XDG_CONFIG_HOME", "/", ".config/"}

// Apply returns where the variable puts a file that usually lies under home, if it moves that.
func (m Move) Apply(sys paths.System, file string) (moved string, ok bool) {
	rest, ok := strings.CutPrefix(file+"/", m.From)
	if dir := sys.Expand(os.Getenv(m.Variable)); ok && sys.IsAbs(dir) {
		return sys.Abs("/", dir+m.To+rest), true
	}
	return "", false
}

// Dir returns where the agent's own folder is.
func (p *Paths) Dir(sys paths.System) string { return p.locate(sys, p.Folder) }

// Places returns where the agent looks for files that usually lie under home, in its order.
func (p *Paths) Places(sys paths.System, files ...string) (places []string) {
	for _, file := range files {
		for _, extra := range p.Extras {
			if place, ok := extra.Apply(sys, file); ok {
				places = append(places, place)
			}
		}
		places = append(places, p.locate(sys, file))
	}
	return slices.Compact(places)
}

func (p *Paths) locate(sys paths.System, file string) string {
	for _, move := range append(slices.Clip(p.Moves), xdgConfig) {
		if moved, ok := move.Apply(sys, file); ok {
			return moved
		}
	}
	return sys.Home + "/" + file
}
