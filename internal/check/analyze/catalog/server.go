package catalog

import (
	"cmp"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// ToolCall is an MCP tool about to be called.
type ToolCall struct {
	effect.Call
	Workspace effect.Workspace
	// Pages are what the server's browser was last known to show.
	Pages []effect.Page
}

// Undescribed is the detail of the finding for a tool that no server's entry describes.
const Undescribed = "use an MCP tool that stile does not know"

// ExplainTool says what a call to an MCP tool would do.
func (c *Catalog) ExplainTool(call ToolCall) *Plan {
	m, err := c.matchTool(call)
	if err != nil {
		return &Plan{Findings: []effect.Effect{effect.Of(effect.UnknownTool, "use a tool whose catalog entry is faulty ("+err.Error()+")")}}
	}
	scope, grantable := m.toolScope()
	grantsSites := slices.ContainsFunc(m.grants, func(line grantLine) bool { return line.family == effect.Site })
	doubts := m.unknowns
	m.grants, m.unknowns, m.traits = nil, nil, m.traits|traitClient
	for i := range m.given {
		m.respell(&m.given[i])
	}
	p := m.plan()
	p.Scope = scope
	p.Findings[0].OfTool = grantable && !m.is(traitOnPage) && m.does.Rule.Info().Action == effect.Review
	if m.is(traitOnPage) {
		m.planPage(p, call.Pages, grantsSites)
	}
	for _, what := range doubts {
		p.add(effect.UnknownTool, "be called "+what)
	}
	return p
}

// matchTool finds the entry for a call: by the server's name, else by the tool's signature, else the one for all other tools.
func (c *Catalog) matchTool(call ToolCall) (*match, error) {
	serverName, toolName, _ := call.MCP()
	words := strings.Split(effect.MCPName(serverName), "_")
	var alike, other *match
	for server := range c.servers() {
		m, err := c.readTool(server, toolName, call.Call)
		named := server.args != everyProgram && (server.namesMCP(serverName) || slices.ContainsFunc(words, server.namesMCP))
		switch {
		case err != nil && named:
			return nil, err
		case err != nil, m == nil:
		case named:
			return m, m.finishTool(m.allowsAnyFlag())
		case server.args == everyProgram:
			other = cmp.Or(other, m)
		case m.hasSignature(call.Workspace) && (alike == nil || len(m.undeclaredFlags) < len(alike.undeclaredFlags)):
			alike = m
		}
	}
	if alike != nil {
		return alike, alike.finishTool(false)
	}
	return other, other.finishTool(true)
}

// servers yields the built-in servers, and then the user's. They are not in the index, since several may have a tool of one name.
func (c *Catalog) servers() iter.Seq[section] {
	return func(yield func(section) bool) {
		names, _ := fs.Glob(builtIn, "programs/mcp-*.txt") // fails only for a bad pattern
		var files []*file
		for _, name := range names {
			files = append(files, builtInFile(path.Base(name)))
		}
		for _, f := range append(files, c.userFiles()...) {
			for s := range f.top().children() {
				if s.keyword == "server" && !yield(s) {
					return
				}
			}
		}
	}
}

// namesMCP is [section.names] for a name that hosts respell.
func (s section) namesMCP(name string) bool {
	name = effect.MCPName(name)
	return slices.ContainsFunc(strings.Fields(s.args), func(pattern string) bool { return effect.Wildcard(effect.MCPName(pattern), name) })
}

// readTool gives each of the call's arguments its role. The match is nil if the server has no such tool.
func (c *Catalog) readTool(server section, tool string, call effect.Call) (*match, error) {
	m := &match{Command: Command{Name: call.Tool, Dir: call.Dir}, system: c.system}
	if err := m.enter(server); err != nil {
		return nil, err
	}
	tools := m.blocks[0].commands
	i := slices.IndexFunc(tools, func(s section) bool { return s.namesMCP(tool) })
	if i < 0 {
		return nil, nil
	}
	if err := m.enter(tools[i]); err != nil {
		return nil, err
	}
	for name, value := range gjson.ParseBytes(call.Input).ForEach {
		m.readArgument(name.Str, value)
	}
	if len(m.given) > maxToolValues {
		m.also = append(m.also, effect.Of(effect.UnknownLimit, "be called with more than the limit of 20,000 values"))
	}
	return m, nil
}

// maxToolValues is how many values of a tool's input are read.
const maxToolValues = 20_000

func (m *match) readArgument(name string, value gjson.Result) {
	set, declared := m.lookup(name)
	if !declared && value.Type != gjson.Null {
		m.undeclaredFlags = append(m.undeclaredFlags, effect.Literal(name))
	}
	for _, item := range value.Array() { // which is empty for null, and the value alone if it is no list
		if len(m.given) > maxToolValues {
			return
		}
		a := argument{name: name, role: set.role, value: effect.Literal(item.String())}
		switch {
		case item.Type == gjson.JSON && m.is(traitNested) && (set.role.inert() || set.role.isPath()):
			for key, inner := range item.ForEach {
				m.readArgument(cmp.Or(key.Str, name), inner)
			}
			continue
		case item.Type == gjson.JSON && !set.role.inert():
			a.value = effect.Opaque(effect.FromOutput)
		case declared || !m.is(traitNested) || strings.ContainsFunc(item.Str, unicode.IsSpace):
		case effect.WildcardAny(item.Str, "/*", "~/*"):
			a.role = roleRead
		case strings.HasPrefix(item.Str, "file:/"):
			a.role = rolePage
		}
		m.given = append(m.given, a)
	}
}

// hasSignature reports whether the call has all the arguments of one of the tool's signatures.
// Only a path in the workspace shows that the server works on this machine, so any other is recorded as unknown.
func (m *match) hasSignature(workspace effect.Workspace) bool {
	signatures := m.blocks[1].signatures
	if signatures == nil {
		signatures = m.blocks[0].signatures
	}
	i := slices.IndexFunc(signatures, func(names []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !m.has(name) })
	})
	if i >= 0 && slices.ContainsFunc(m.given, func(a argument) bool {
		file := m.toolPath(a.value.Text)
		return a.role.isPath() && slices.Contains(signatures[i], a.name) && (!m.system.IsAbs(file) || !workspace.Contains(m.system, m.system.Real(file)))
	}) {
		m.addUnknown("with a path that may not be this machine's")
	}
	return i >= 0
}

func (m *match) finishTool(anyArgument bool) error {
	if len(m.undeclaredFlags) > 0 && !anyArgument {
		m.addUnknown("with the unknown argument " + m.undeclaredFlags[0].String())
	}
	m.undeclaredFlags = nil
	return m.applyConditions()
}

func (r role) isPath() bool {
	_, inFile, _ := r.language()
	return inFile || slices.Contains([]role{roleList, roleCount, roleRead, roleTouch, roleWrite, roleReplace, roleDelete, roleUnpack, roleSource, roleTarget}, r)
}

// respell turns a tool's argument into the word that would mean the same to a program.
func (m *match) respell(a *argument) {
	switch {
	case a.role.isPath() && a.value.Text != "":
		a.name, a.value = "", a.value.With(m.toolPath(a.value.Text)) // traits apply to operands
	case a.role == roleSent: // a leading @ names no file here
		a.role = roleText
	}
}

// toolPath reads a path as servers do, which drop each ".." before they follow any link.
func (m *match) toolPath(written string) string {
	if written == "~" || strings.HasPrefix(written, "~/") {
		written = m.system.Expand(written)
	}
	if m.system.IsAbs(written) {
		return m.system.Abs("/", written)
	}
	return "./" + path.Clean(written)
}

// toolScope returns the repository whose grant covers the call. It reports false if no grant may, not even that of the tool.
func (m *match) toolScope() (Scope, bool) {
	if len(m.grants) == 0 {
		return Scope{}, true
	}
	owner, name := effect.Join(m.values("owner"), "/").Text, effect.Join(m.values("repo"), "/").Text
	place := repositoryOfNode(effect.Join(m.values("threadID"), "/").Text)
	if owner != "" && name != "" && !strings.ContainsAny(owner+name, "/:#"+effect.Hole) {
		place = git.RepositoryName(owner + "/" + name)
	}
	family := m.grants[0].family
	commandsBot := slices.ContainsFunc(m.given, func(a argument) bool { return a.role == roleSent && holdsSlashCommand(a.value.Text) })
	if place == "" || commandsBot || family != effect.PullRequests && family != effect.CI {
		return Scope{}, false
	}
	return Scope{Family: family, Place: place}, true
}

// Strings returns the strings in a tool's input or output, at any depth.
func Strings(value gjson.Result) (texts []string) {
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if value.Type == gjson.JSON {
		for _, inner := range value.ForEach {
			texts = append(texts, Strings(inner)...)
		}
	}
	return texts
}
