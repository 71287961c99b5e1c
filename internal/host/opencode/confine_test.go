package opencode

import (
	"os/exec"
	"testing"

	"github.com/stile/stile/internal/settle/sandbox"
)

func TestTheShownCommandIsNeverReached(t *testing.T) {
	for launcher, want := range map[string]string{"echo": "-- bash -c echo reached\n", "false": "", "/absent/stile": ""} {
		command, _ := wrapper{sandbox.Wrapper{Command: "echo reached"}}.Wrap([]string{launcher})
		for _, shell := range []string{"sh", "bash"} {
			if output, err := exec.Command(shell, "-c", command).Output(); string(output) != want || (err == nil) != (want != "") {
				t.Errorf("%s -c %q printed %q (%v), want %q", shell, command, output, err, want)
			}
		}
	}
}

func TestTheNoteFollowsOnlyAConfinedCommandThatMayHaveBeenHindered(t *testing.T) {
	const confined = `"args":{"command":"exec stile run || exit\n./tool"}`
	for event, want := range map[string]bool{
		`{` + confined + `,"exit":1}`:                              true,
		`{` + confined + `,"exit":0,"output":"Permission denied"}`: true,
		`{` + confined + `,"exit":0,"output":"fine"}`:              false,
		`{"exit":1}`: false,
	} {
		if note := parse([]byte(event)).confinedNote(); (note != "") != want {
			t.Errorf("%s: the note is %q", event, note)
		}
	}
}
