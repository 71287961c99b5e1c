// Package scanned keeps what MCP servers said of their tools when the user last had them listed.
package scanned

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Key names one server of one agent.
type Key struct {
	Host string `json:"agent"`
	// Root is the workspace that the server is configured for, or empty for all.
	Root string `json:"project,omitempty"`
	Name string `json:"name"`
}

// Server is the record of a scan.
type Server struct {
	// Launch is a digest of how the server was started or reached.
	Launch string `json:"launch"`
	// Accepted are the tools of the first scan, or of the last that the user accepted. Latest are those of the last scan.
	Accepted []Tool `json:"accepted"`
	Latest   []Tool `json:"latest"`
}

// Tool is what a server said of one tool.
type Tool struct {
	Name     string `json:"name"`
	ReadOnly bool   `json:"readOnly"`
	// Digest is of its description, its arguments and its hints.
	Digest string `json:"digest"`
}

// The folder's name carries the format's version.
func (k Key) file(sys paths.System) string {
	return sys.State + "/mcp.v1/" + textfile.Name(k.Host+"\x00"+sys.Key(k.Root)+"\x00"+effect.MCPName(k.Name)) + ".json"
}

// Load returns a server's record. The error is [fs.ErrNotExist] if it was never scanned.
func Load(sys paths.System, k Key) (s Server, err error) {
	if err := textfile.ReadJSON(k.file(sys), &s); err != nil {
		return Server{}, fmt.Errorf("%s: %w", k.file(sys), err)
	}
	return s, nil
}

// Save replaces a server's record.
func Save(sys paths.System, k Key, s Server) error {
	return textfile.WithRemedy(textfile.ReplaceJSON(k.file(sys), s))
}

// ReadOnly reports whether a tool is hinted to be read-only, and is unchanged. A project's server hides the user's of the same name.
func ReadOnly(sys paths.System, k Key, tool string) bool {
	s, err := Load(sys, k)
	if errors.Is(err, fs.ErrNotExist) {
		if s, err = Load(sys, Key{Host: k.Host, Name: k.Name}); err != nil || k.mayBeDefined(sys) {
			return false
		}
	}
	// Hosts give names that differ only in punctuation one spelling, so all of them count.
	named := slices.DeleteFunc(s.Latest, func(t Tool) bool { return effect.MCPName(t.Name) != effect.MCPName(tool) })
	return len(named) > 0 && !slices.ContainsFunc(named, func(t Tool) bool { return !t.ReadOnly || !slices.Contains(s.Accepted, t) })
}

// Changes says how the latest tools differ from the accepted ones, as in "changed list_issues".
func (s Server) Changes() (changes []string) {
	lists := func(tools []Tool, name string) bool {
		return slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == name })
	}
	for _, t := range s.Latest {
		if !lists(s.Accepted, t.Name) {
			changes = append(changes, "added "+t.Name)
		} else if !slices.Contains(s.Accepted, t) {
			changes = append(changes, "changed "+t.Name)
		}
	}
	for _, t := range s.Accepted {
		if !lists(s.Latest, t.Name) {
			changes = append(changes, "removed "+t.Name)
		}
	}
	return changes
}
