package guard

import (
	"slices"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/scanned"
	"github.com/stile/stile/internal/state/session"
)

// serverOf returns what is on record of the MCP server that a call is to, if any.
func (g Guard) serverOf(s *session.Session, call effect.Call) check.Server {
	server, tool, ok := call.MCP()
	if !ok {
		return check.Server{}
	}
	key := scanned.Key{Host: call.Host, Root: s.Workspace.Root(), Name: server}
	return check.Server{Pages: s.Pages(server), HintsReadOnly: scanned.ReadOnly(g.System, key, tool)}
}

// FollowBrowser notes where a call leaves its MCP server's browser: by its output or, before it has any, by its input.
func (g Guard) FollowBrowser(call effect.Call, output string) error {
	server, _, ok := call.MCP()
	if !ok {
		return nil
	}
	s, err := session.Peek(g.System, call.Session, call.Dir)
	if err != nil {
		return err
	}
	before := s.Pages(server)
	after := catalog.New(g.System).PagesAfter(catalog.ToolCall{Call: call, Workspace: s.Workspace, Pages: before}, output)
	if slices.Equal(before, after) {
		return nil
	}
	return s.SetPages(server, after)
}
