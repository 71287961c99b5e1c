package mcp

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// The file has a line with the pin of each server that is trusted.
func trustFile(sys paths.System, root string) string {
	return sys.State + "/trust/" + textfile.Name(sys.Key(root)) + ".mcp1"
}

func (s Server) pin() string { return textfile.Name(s.definition.Get("@ugly").Raw) }

// mayStart reports whether the server is the user's own, or is trusted as it is now defined.
func (s Server) mayStart(sys paths.System) bool {
	pins, _ := textfile.Read(trustFile(sys, s.Root)) // without it, none is trusted
	return !s.OfProject || slices.Contains(strings.Fields(string(pins)), s.pin())
}

// Trust lets [Scan] start the project's own servers until their definitions change, and returns them.
func Trust(sys paths.System, root string) ([]Server, error) {
	servers, _ := Configured(sys, root) // a file that cannot be read gains no trust, and a scan reports it
	servers = slices.DeleteFunc(servers, func(s Server) bool { return !s.OfProject })
	if len(servers) == 0 {
		return nil, Distrust(sys, root)
	}
	var pins []byte
	for _, s := range servers {
		pins = append(pins, s.pin()+"\n"...)
	}
	return servers, textfile.WithRemedy(textfile.Replace(trustFile(sys, root), pins))
}

// Distrust takes back [Trust].
func Distrust(sys paths.System, root string) error {
	return textfile.Remove(trustFile(sys, root))
}
