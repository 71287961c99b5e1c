package sandbox

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// The commands here are only text.
func TestTheNoteGoesByTheLaunchersOwnFlags(t *testing.T) {
	const (
		binary = "/opt/it's mine/stile"
		own    = "mytool --read-only --jail --open --network --keep=a -- x; " + `'/opt/it'\''s mine/stile' run --session=s --jail -- x`
	)
	commands, err := launch.Outline(own)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		spec         Spec
		output, want string
	}{
		{Spec{}, "a: Read-only file system", "# grant: KIND VALUE"},
		{Spec{Kept: []string{"/big -- --read-only "}}, "ECONNREFUSED", effect.Unconfined},
		{Spec{Hold: policy.HoldReadOnly}, "Permission denied", "its mode allows no changes"},
		{Spec{}, "Error: EACCES: permission denied, open 'certs/dev.key'", "`# grant: secret certs/dev.key`"},
		{Spec{}, "cat: /home/dev/.ssh/a.key: Permission denied", "# grant: KIND VALUE"},
		{Spec{}, "1 test failed", ""},
		{Spec{}, "ECONNREFUSED\n" + launch.ReportMark + "refused a connection", ""},
	} {
		c.spec.System.Binary = binary
		run, _ := launch.Wrapper{Command: own}.Wrap(c.spec.Launcher())
		for _, command := range []string{run, commands.Unreached() + "{ dir=$(" + run + "); } && cd .", "exec " + run + " || exit\n" + own + " '"} {
			flags := launch.LauncherFlags(binary, command)
			if note := launch.Note(flags, c.output); flags == nil || !strings.Contains(note, c.want) || c.want == "" && note != "" {
				t.Errorf("%s: the flags are %q, and the note %q", command, flags, note)
			}
		}
	}
	if flags := launch.LauncherFlags(binary, own); flags != nil {
		t.Errorf("a command that was not wrapped has the flags %q", flags)
	}
}
