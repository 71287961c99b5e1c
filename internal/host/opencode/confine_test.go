package opencode

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func TestTheShownCommandIsNeverReached(t *testing.T) {
	for launcher, want := range map[string]string{"echo": "-- bash -c echo reached\n", "false": "", "/absent/stile": ""} {
		command, _ := wrapper{launch.Wrapper{Command: "echo reached"}}.Wrap([]string{launcher})
		for _, shell := range []string{"sh", "bash"} {
			if output, err := exec.Command(shell, "-c", command).Output(); string(output) != want || (err == nil) != (want != "") {
				t.Errorf("%s -c %q printed %q (%v), want %q", shell, command, output, err, want)
			}
		}
	}
}

func TestTheNoteFollowsOnlyAConfinedCommandThatMayHaveBeenHindered(t *testing.T) {
	sys := fixture.Home(t)
	confined := `"args":{"command":"exec ` + sys.Binary + ` run --session=s -- ./tool || exit\n./tool"}`
	for event, want := range map[string]bool{
		`{` + confined + `,"exit":1}`:                              false,
		`{` + confined + `,"exit":0,"output":"Permission denied"}`: true,
		`{` + confined + `,"exit":0,"output":"fine"}`:              false,
		`{"exit":1}`: false,
	} {
		if note := hosttest.Serve(t.Context(), t, Host, strings.NewReader(`{"event":"result","tool":"bash",`+event[1:])).Get("forAgent").Str; (note != "") != want {
			t.Errorf("%s: the note is %q", event, note)
		}
	}
}
