//go:build e2e

package e2e

import "testing"

func (m machine) openGemini(args string, script ...step) agentTerminal {
	m.t.Helper()
	model := startGeminiModel(m.t, script)
	return m.openAgent("gemini "+args, model, m.geminiEnv(model))
}

func TestGeminiAsksInItsDialogWhenItHasOne(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -i Go",
		geminiShell("touch ../outside/yes.txt"),
		geminiTool("read_file", "file_path", "deploy_token.txt"),
		geminiTool("grep_search", "pattern", "token"),
		geminiTool("write_file", "file_path", ".dev.vars", "content", "text"),
		geminiShell("touch ../other/no.txt"),
	)
	g.shows("Allow once", "[path.outside.write]")
	m.wantFiles(false, "outside/yes.txt")
	for _, tool := range []string{"Shell", "ReadFile", "SearchText", "WriteFile"} {
		g.shows("Allow once", "? "+tool, "│ stile: ")
		g.tmux("send-keys", "Enter")
	}
	g.shows("Allow once", "? Shell touch ../other/no.txt")
	g.tmux("send-keys", "Escape")
	g.shows("Request cancelled")
	m.wantFiles(true, "outside/yes.txt")
	m.wantFiles(false, "other/no.txt")

	g.say("/quit") // so that nothing writes in the home as it is removed
	g.shows(agentEnded)
}

func TestAHeadlessGeminiInATerminalDoesNotHang(t *testing.T) {
	m := geminiClient().guarded(t)
	g := m.openGemini("--yolo -p Go", geminiShell(outside))
	g.shows(agentEnded)
	m.conversation(g.model, "").stopped(0, "stile approvals approve "+m.request())
}
