package agentpaths

// ServerFiles are the settings, under home or in a project, in which agents define MCP servers. Any may hold a server's credentials.
var ServerFiles = []string{
	".claude.json", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".gemini/settings.json",
	".pi/mcp.json", ".pi/agent/mcp.json", ".cursor/mcp.json", ".copilot/mcp-config.json", ".github/mcp.json", ".vscode/mcp.json",
	"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
	".config/opencode/opencode.json", ".config/opencode/opencode.jsonc",
	".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json",
}
