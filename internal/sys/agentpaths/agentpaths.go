// Package agentpaths says where each coding agent keeps its credentials, settings
// and notes. The policy guards them all, and each host's table names its own entry.
package agentpaths

import "slices"

// Paths are the files of one agent that have rules of their own.
type Paths struct {
	// Name is the host's, and Folder is its own under home.
	Name, Folder string
	// Secrets, under home, are never read.
	Secrets []string
	// Protected, under home, and System, which are absolute, are never changed.
	Protected, System []string
	// Settings are protected in home and in any project.
	Settings []string
	// Skills are the folders of a project that instruct the agent.
	Skills []string
	// Plans and Memories are globs for the folders under home that the agent may write.
	Plans, Memories []string
	// Transcripts are globs under home for the records of what was typed and printed, which confined code may not read.
	// Needed are those for what the agent's commands do use among them. SESSION stands for the session's id.
	Transcripts, Needed []string
	Servers             Servers
	// Moves take files out of home. Extras name further places, which the agent reads before the usual ones.
	Moves, Extras []Move
}

// Servers are the files in which an agent finds its MCP servers, the strongest first.
type Servers struct {
	// Key is the table of servers in each file.
	Key string
	// User lie under home, and Project in a project.
	User, Project []string
}

// The agents.
var (
	Claude = &Paths{
		Name: "claude", Folder: ".claude",
		Secrets: []string{
			".claude/.credentials.json", ".claude.json", ".claude.json.backup", ".claude/backups",
			".config/Claude/claude_desktop_config.json", "Library/Application Support/Claude/claude_desktop_config.json",
		},
		Protected:   []string{".claude/plugins", ".claude/shell-snapshots"},
		System:      []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"},
		Settings:    []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/hooks"},
		Skills:      []string{".claude/skills", ".claude/commands", ".claude/agents"},
		Plans:       []string{".claude/plans"},
		Memories:    []string{".claude/projects/*/memory", ".claude/agent-memory"},
		Servers:     Servers{"mcpServers", []string{".claude.json"}, []string{".mcp.json"}},
		Transcripts: []string{".claude/projects", ".claude/history.jsonl", ".claude/file-history", ".claude/paste-cache", ".claude/debug"},
		Needed:      []string{".claude/projects/*/memory", ".claude/projects/*/SESSION/tool-results"},
		Moves:       []Move{{"CLAUDE_CONFIG_DIR", "/", ".claude/"}, {"CLAUDE_CONFIG_DIR", "/.claude.json", ".claude.json"}},
	}
	Codex = &Paths{
		Name: "codex", Folder: ".codex",
		Secrets:     []string{".codex/auth.json", ".codex/.credentials.json", ".codex/.env"},
		Protected:   []string{".codex/sessions", ".codex/shell_snapshots", ".codex/tmp", ".codex/plugins", ".codex/managed_config.toml"},
		System:      []string{"/etc/codex"},
		Settings:    []string{".codex/config.toml", ".codex/hooks.json", ".codex/rules"},
		Skills:      []string{".agents/skills", ".codex/skills"},
		Memories:    []string{".codex/memories"},
		Servers:     Servers{"mcp_servers", []string{".codex/config.toml"}, []string{".codex/config.toml"}},
		Transcripts: []string{".codex/sessions", ".codex/archived_sessions", ".codex/history.jsonl", ".codex/log", ".codex/*.sqlite*"},
		Moves:       []Move{{"CODEX_HOME", "/", ".codex/"}},
	}
	Gemini = &Paths{
		Name: "gemini", Folder: ".gemini",
		Secrets:     []string{".gemini/oauth_creds.json", ".gemini/.env", ".gemini/gemini-credentials.json", ".gemini/mcp-oauth-tokens.json"},
		Protected:   []string{".gemini/extensions", ".gemini/trustedFolders.json"},
		System:      []string{"/etc/gemini-cli", "/Library/Application Support/GeminiCli"},
		Settings:    []string{".gemini/settings.json", ".gemini/.env", ".gemini/policies"},
		Skills:      []string{".gemini/commands", ".gemini/skills", ".gemini/agents"},
		Plans:       []string{".gemini/tmp/*/plans"},
		Memories:    []string{".gemini/tmp/*/memory"},
		Servers:     Servers{"mcpServers", []string{".gemini/settings.json"}, []string{".gemini/settings.json"}},
		Transcripts: []string{".gemini/tmp", ".gemini/history"},
		Needed:      []string{".gemini/tmp/*/plans", ".gemini/tmp/*/memory", ".gemini/tmp/*/SESSION/plans", ".gemini/tmp/*/tool-outputs/session-SESSION"},
		Moves:       []Move{{"GEMINI_CLI_HOME", "/.gemini/", ".gemini/"}},
	}
	Pi = &Paths{
		Name: "pi", Folder: ".pi/agent",
		Secrets: []string{".pi/agent/auth.json", ".pi/agent/mcp-auth.json"},
		Protected: []string{
			".pi/agent/settings.json", ".pi/agent/extensions", ".pi/agent/models.json", ".pi/agent/mcp.json",
			".pi/agent/trust.json", ".pi/agent/npm", ".pi/agent/git",
		},
		Settings:    []string{".pi/settings.json", ".pi/extensions", ".pi/mcp.json", ".pi/npm", ".pi/git"},
		Skills:      []string{".pi/skills", ".pi/prompts"},
		Servers:     Servers{"mcpServers", []string{".pi/agent/mcp.json"}, []string{".pi/mcp.json"}},
		Transcripts: []string{".pi/agent/sessions"},
		Moves:       []Move{{"PI_CODING_AGENT_DIR", "/", ".pi/agent/"}},
	}
	Opencode = &Paths{
		Name: "opencode", Folder: ".config/opencode",
		Secrets: []string{
			".local/share/opencode/auth.json", ".local/share/opencode/mcp-auth.json", ".local/share/opencode/opencode.db",
			".local/share/opencode/opencode.db-wal", ".local/share/opencode/opencode.db-shm",
		},
		Protected: []string{".config/opencode", ".cache/opencode"},
		System:    []string{"/etc/opencode", "/Library/Application Support/opencode"},
		Settings: []string{
			"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc", ".opencode/plugin", ".opencode/plugins",
			".opencode/tool", ".opencode/tools", ".opencode/package.json", ".opencode/node_modules",
		},
		Skills: []string{".opencode/skills", ".opencode/command", ".opencode/commands", ".opencode/agent", ".opencode/agents"},
		Plans:  []string{".local/share/opencode/plans"},
		Servers: Servers{
			"mcp", []string{".config/opencode/opencode.jsonc", ".config/opencode/opencode.json"},
			[]string{".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json"},
		},
		Transcripts: []string{".local/share/opencode/storage", ".local/share/opencode/log"},
		Extras:      []Move{{"OPENCODE_CONFIG_DIR", "", ".config/opencode"}, {"OPENCODE_CONFIG", "", "opencode.jsonc"}},
	}
	Copilot = &Paths{
		Name: "copilot", Folder: ".copilot",
		Secrets: []string{
			".config/github-copilot", ".copilot/config.json", ".copilot/providers.json", ".copilot/mcp-config.json",
			".copilot/mcp-oauth-config", ".copilot/mcp-secrets",
		},
		Protected: []string{
			".copilot/hooks", ".copilot/settings.json", ".copilot/permissions-config.json", ".copilot/lsp-config.json",
			".copilot/extensions", ".copilot/installed-plugins", ".copilot/agents", ".cache/copilot", "Library/Caches/copilot",
		},
		System:      []string{"/etc/github-copilot"},
		Settings:    []string{".github/hooks", ".github/copilot", ".github/extensions", ".github/mcp.json", ".github/lsp.json"},
		Skills:      []string{".github/skills", ".github/agents"},
		Plans:       []string{".copilot/session-state/*/plan.md"},
		Memories:    []string{".copilot/session-state/*/files"},
		Servers:     Servers{"mcpServers", []string{".copilot/mcp-config.json"}, []string{".mcp.json", ".github/mcp.json"}},
		Transcripts: []string{".copilot/session-state", ".copilot/session-store.db*", ".copilot/command-history-state*", ".copilot/logs"},
		Needed:      []string{".copilot/session-state/SESSION/plan.md", ".copilot/session-state/SESSION/files"},
		Moves:       []Move{{"COPILOT_HOME", "/", ".copilot/"}},
	}
	Cursor = &Paths{
		Name: "cursor", Folder: ".cursor",
		Secrets: []string{
			".cursor/auth.json", ".cursor/sdk/auth.json", ".cursor/mcp.json", ".config/cursor/auth.json",
			".config/Cursor/User/globalStorage", "Library/Application Support/Cursor/User/globalStorage",
		},
		Protected: []string{".cursor/cli-config.json", ".cursor/plugins", ".cursor/extensions", ".config/cursor", ".local/share/cursor-agent"},
		System:    []string{"/etc/cursor", "/Library/Application Support/Cursor"},
		Settings: []string{
			".cursor/hooks.json", ".cursor/hooks", ".cursor/mcp.json", ".cursor/cli.json", ".cursor/sandbox.json",
			".cursor/permissions.json", ".cursor/worktrees.json",
		},
		Skills:      []string{".cursor/skills", ".cursor/commands", ".cursor/agents"},
		Plans:       []string{".cursor/plans"},
		Memories:    []string{".cursor/projects/*/terminals", ".cursor/projects/*/agent-tools", ".cursor/projects/*/agent-notes"},
		Servers:     Servers{"mcpServers", []string{".cursor/mcp.json"}, []string{".cursor/mcp.json"}},
		Transcripts: []string{".cursor/chats", ".config/cursor/chats", ".cursor/projects/*/agent-transcripts"},
		Moves:       []Move{{"CURSOR_CONFIG_DIR", "/cli-config.json", ".cursor/cli-config.json"}},
	}
)

// Known lists every agent.
var Known = []*Paths{Claude, Codex, Gemini, Pi, Opencode, Cursor, Copilot}

// Merged returns the paths of all known agents together.
func Merged() (all Paths) {
	for _, p := range Known {
		all.Secrets = append(all.Secrets, p.Secrets...)
		all.Protected = append(all.Protected, p.Protected...)
		all.System = append(all.System, p.System...)
		all.Settings = append(all.Settings, p.Settings...)
		all.Skills = append(all.Skills, p.Skills...)
		all.Plans = append(all.Plans, p.Plans...)
		all.Memories = append(all.Memories, p.Memories...)
		all.Moves = append(append(all.Moves, p.Moves...), p.Extras...)
	}
	all.Moves = append(all.Moves, xdgConfig)
	return all
}

// ServerFiles are all the settings, under home or in a project, that may hold an MCP server's credentials.
var ServerFiles = func() []string {
	files := []string{
		".claude/settings.json", ".claude/settings.local.json",
		".vscode/mcp.json", ".config/Code/User/mcp.json", "Library/Application Support/Code/User/mcp.json",
	}
	for _, p := range Known {
		files = append(append(files, p.Servers.User...), p.Servers.Project...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}()
