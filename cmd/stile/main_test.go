package main

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata and docs/rules.md")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"stile": main, "tracker": tracker}) }

// Each transcript starts in ~/project. The commands that it checks are only text.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "event": event, "decides": decides, "point": point, "call": call, "keep": keep, "judges": judges, "hosted": hosted, "uses": uses},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Cd = env.WorkDir + "/home/project"
			return os.MkdirAll(env.Cd, 0o755)
		},
	})
}

// exits STATUS PROGRAM ARGS… runs a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, status := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err, status = nil, exit.ExitCode()
	}
	ts.Check(err)
	if fmt.Sprint(status) != args[0] {
		ts.Fatalf("the exit status is %d", status)
	}
}

// event SESSION COMMAND writes the event for a shell call to $WORK/event.json.
func event(ts *testscript.TestScript, _ bool, args []string) {
	const form = `{"hook_event_name":"PreToolUse","session_id":%q,"cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`
	ts.Check(os.WriteFile(ts.Getenv("WORK")+"/event.json", fmt.Appendf(nil, form, args[0], ts.MkAbs("."), args[1]), 0o600))
}

// decides VERDICT SESSION COMMAND checks what the hook says to a shell call.
func decides(ts *testscript.TestScript, _ bool, args []string) {
	event(ts, false, args[1:])
	reply := hookReply(ts, ts.ReadFile(ts.Getenv("WORK")+"/event.json"))
	fmt.Fprint(ts.Stdout(), reply)
	if !strings.Contains(reply, `"permissionDecision":"`+args[0]+`"`) {
		ts.Fatalf("the reply is %s", reply)
	}
}

// keep NAME PATTERN sets a variable to the pattern's first group in the last output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output does not match %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// call SESSION COMMAND [EVENT] shows the hook a shell call, and then the event that reports its end.
func call(ts *testscript.TestScript, _ bool, args []string) {
	const form = `{"hook_event_name":%q,"session_id":%q,"tool_use_id":%q,"cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`
	id := rand.Text()
	for _, name := range append([]string{"PreToolUse"}, args[2:]...) {
		hookReply(ts, fmt.Sprintf(form, name, args[0], id, ts.MkAbs("."), args[1]))
	}
}

func hookReply(ts *testscript.TestScript, event string) string {
	hook := exec.Command("stile", "hook", "claude")
	hook.Env = []string{"HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH"), "TMPDIR=" + ts.Getenv("TMPDIR")}
	hook.Stdin = strings.NewReader(event)
	reply, err := hook.Output()
	ts.Check(err)
	return string(reply)
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(rootCommand())
}
