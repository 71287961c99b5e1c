//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// startClaudeWithDialog plays a script as a program that embeds Claude Code would.
// It says yes to every prompt, and the conversation's user text is those prompts.
func (m machine) startClaudeWithDialog(mode string, script ...step) (wait func() conversation) {
	m.t.Helper()
	model := startModel(m.t, script)
	cmd := m.claudeCommand(model, mode, "--input-format=stream-json", "--permission-prompt-tool=stdio")
	input, err := cmd.StdinPipe()
	m.must(err)
	output, err := cmd.StdoutPipe()
	m.must(err)
	m.must(cmd.Start())
	fmt.Fprintln(input, `{"type":"user","message":{"role":"user","content":"Go ahead."}}`)
	prompted := make(chan string, 1)
	go func() {
		var prompts strings.Builder
		for lines := bufio.NewScanner(output); lines.Scan() && gjson.Get(lines.Text(), "type").Str != "result"; {
			if line := gjson.Parse(lines.Text()); line.Get("request.subtype").Str == "can_use_tool" {
				prompts.WriteString(line.Get("request").Raw + "\n")
				fmt.Fprintf(input, `{"type":"control_response","response":{"subtype":"success","request_id":%s,"response":{"behavior":"allow","updatedInput":%s}}}`+"\n",
					line.Get("request_id").Raw, line.Get("request.input").Raw)
			}
		}
		prompted <- prompts.String()
	}()
	return func() conversation {
		m.t.Helper()
		prompts := <-prompted
		m.must(input.Close())
		m.must(cmd.Wait())
		return m.conversation(model, prompts)
	}
}

func TestAQuestionGoesToTheHostsDialogWhereThereIsOne(t *testing.T) {
	m := guarded(t)
	c := m.startClaudeWithDialog(manual, bash("git status"), bash(outside))()
	m.wantFiles(true, outsideFile)
	if strings.Count(c.user, "\n") != 1 || !strings.Contains(c.user, "[path.outside.write]") {
		t.Errorf("the prompts were:\n%s", c.user)
	}
}
