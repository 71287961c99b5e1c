package gemini

import (
	"strings"
	"testing"
)

func TestADialogIsAssumedOnlyWhereItIsSure(t *testing.T) {
	t.Setenv("CI", "")
	t.Setenv("GITHUB_ACTIONS", "")
	for _, c := range []struct {
		command, environ string
		onTerminal, want bool
	}{
		{"node /bin/gemini --yolo", "", true, true},
		{"node /bin/gemini --prompt-interactive go", "", true, true},
		{"node /bin/gemini -p go", "", true, false},
		{"node /bin/gemini -yp go", "", true, false},
		{"node /bin/gemini --prompt=go", "", true, false},
		{"node /bin/gemini", "CI=true", true, false},
		{"node /bin/gemini", "", false, false},
		{"node /bin/other", "", true, false},
	} {
		if interactive(c.onTerminal, strings.Fields(c.command), []string{c.environ}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
