package sandbox

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/check/policy"
)

// The commands here are only text.
func TestTheNoteGoesByTheLaunchersOwnFlags(t *testing.T) {
	const (
		binary = "/opt/it's mine/stile"
		own    = "mytool --read-only --jail --open --network --keep=a -- x; " + `'/opt/it'\''s mine/stile' run --session=s --jail -- x`
	)
	commands, err := Outline(own)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		spec          Spec
		want, wantNot string
	}{
		{Spec{}, "no network, no secrets, and writes only in the workspace (not .git) and temp. If", "read-only"},
		{Spec{Network: true}, "confined: no secrets", "no network"},
		{Spec{Kept: []string{"/big -- --jail "}}, "too large for an undo point", "jail"},
		{Spec{Hold: policy.HoldKept, Kept: []string{"/big"}}, "with one limit", "no network"},
		{Spec{Hold: policy.HoldJail}, "in its jail", "no network"},
		{Spec{Hold: policy.HoldReadOnly}, "its mode allows no changes", Unconfined},
	} {
		c.spec.System.Binary = binary
		run, _ := Wrapper{Command: own}.Wrap(c.spec.Launcher("s"))
		for _, command := range []string{run, commands.Unreached() + "{ dir=$(" + run + "); } && cd .", "exec " + run + " || exit\n" + own + " '"} {
			flags := LauncherFlags(binary, command)
			if note := Note(flags); flags == nil || !strings.Contains(note, c.want) || strings.Contains(note, c.wantNot) {
				t.Errorf("%s: the flags are %q, and the note %q", command, flags, note)
			}
		}
	}
	if flags := LauncherFlags(binary, own); flags != nil {
		t.Errorf("a command that was not wrapped has the flags %q", flags)
	}
}
