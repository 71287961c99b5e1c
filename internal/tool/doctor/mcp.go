package doctor

import (
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/tool/mcp"
)

// Servers says what is on record of each MCP server, or why its scan failed, and names the settings that could not be read.
// Failures has an error or nil for each server, or is empty if none was scanned. It starts no server.
func Servers(sys paths.System, servers []mcp.Server, failures []error, unread error) []Finding {
	r := report{}
	for i, s := range servers {
		switch text, settled := s.Standing(sys); {
		case i < len(failures) && failures[i] != nil:
			r.add(Fail, "mcp", s.Label()+": "+failures[i].Error())
		case settled:
			r.add(OK, "mcp", s.Label()+": "+text)
		default:
			r.add(Warn, "mcp", s.Label()+": "+text)
		}
	}
	if unread != nil {
		for line := range strings.SplitSeq(unread.Error(), "\n") {
			r.add(Warn, "mcp", line)
		}
	}
	return r
}
