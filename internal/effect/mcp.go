package effect

import "strings"

// MCP returns the server and the server's own name for the tool, if the call is to an MCP tool.
func (c Call) MCP() (server, tool string, ok bool) {
	named, ok := strings.CutPrefix(c.Tool, "mcp__")
	at := strings.LastIndex(named, "__")
	if !ok || at < 0 || c.Op != "" {
		return "", "", false
	}
	return named[:at], named[at+len("__"):], true
}

// MCPName respells the name of a server or a tool in the one form that every host's spelling of it leads to.
func MCPName(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '*' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, strings.ToLower(name))
}

// Page is a site that one of a browser's tabs may be showing.
type Page struct {
	// Tab is the server's id for the tab, or empty for the current one.
	Tab string `json:"tab,omitempty"`
	// Site is an origin or a file's address. It is empty for any other page.
	Site string `json:"site,omitempty"`
}
