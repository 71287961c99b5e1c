package gemini

import (
	"os"
	"strings"
	"testing"
)

func TestADialogIsAssumedOnlyWhereItIsSure(t *testing.T) {
	t.Setenv("CI", "")
	t.Setenv("GITHUB_ACTIONS", "")
	const terminal = "/dev/pts/3"
	for _, c := range []struct {
		command, environ, output string
		want                     bool
	}{
		{"node /bin/gemini --yolo", "", terminal, true},
		{"node /bin/gemini --prompt-interactive go", "", terminal, true},
		{"node /bin/gemini -p go", "", terminal, false},
		{"node /bin/gemini -yp go", "", terminal, false},
		{"node /bin/gemini --prompt=go", "", terminal, false},
		{"node /bin/gemini", "CI=true", terminal, false},
		{"node /bin/gemini", "", "pipe:[1]", false},
		{"node /bin/other", "", terminal, false},
	} {
		process := t.TempDir()
		must(t, os.Mkdir(process+"/fd", 0o755))
		must(t, os.Symlink(terminal, process+"/fd/0"))
		must(t, os.Symlink(c.output, process+"/fd/1"))
		must(t, os.WriteFile(process+"/cmdline", []byte(strings.ReplaceAll(c.command, " ", "\x00")), 0o600))
		must(t, os.WriteFile(process+"/environ", []byte(c.environ), 0o600))
		if interactive(process) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
