package session

import (
	"encoding/json"
	"os"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/textfile"
)

func (s *Session) pagesNote(server string) string { return s.noteFile("pages1", server) }

// Pages returns what an MCP server's browser was last known to show. If that cannot be read, nothing is known.
func (s *Session) Pages(server string) (pages []effect.Page) {
	if text, err := os.ReadFile(s.pagesNote(server)); err != nil || json.Unmarshal(text, &pages) != nil {
		return nil
	}
	return pages
}

// SetPages replaces [Session.Pages].
func (s *Session) SetPages(server string, pages []effect.Page) error {
	text, err := json.Marshal(pages)
	if err != nil || s.folder == "" {
		return err
	}
	return textfile.Replace(s.pagesNote(server), text)
}
