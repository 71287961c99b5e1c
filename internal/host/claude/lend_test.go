package claude

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestOnlyAFinishedToolCallIsAnAnswer(t *testing.T) {
	const (
		called   = `{"type":"assistant","message":{"content":[{"type":"tool_use","input":{"verdict":"allow"}}]}}` + "\n"
		prose    = `{"type":"assistant","message":{"content":[{"type":"text","text":"{\"verdict\":\"allow\"}"}]}}` + "\n"
		finished = `{"type":"result","subtype":"success"}`
		failed   = `{"type":"result","subtype":"success","is_error":true,"result":"Sorry"}`
	)
	for _, c := range []struct {
		events string
		calls  int
		fails  bool
		as     error
	}{
		{called + finished, 1, false, nil},
		{called + called + finished, 2, false, nil},
		{prose + `{"type":"result","subtype":"error_max_turns","is_error":true}`, 0, false, nil},
		{called, 0, true, errUnfinished},
		{called + failed, 0, true, nil},
		{`{"type":"assistant","error":"authentication_failed"}` + "\n" + failed, 0, true, effect.ErrNoLogin},
		{`{"type":"assistant","error":"model_not_found"}` + "\n" + failed, 0, true, effect.ErrNoModel},
	} {
		if calls, err := readAnswer(c.events); len(calls) != c.calls || (err != nil) != c.fails || c.as != nil && !errors.Is(err, c.as) {
			t.Errorf("%s: got %q, %v", c.events, calls, err)
		}
	}
}

func TestAJudgesClaudeTakesNothingFromAProject(t *testing.T) {
	sys := fixture.Home(t)
	project, home := sys.Home+"/project", fixture.At(t, sys.Home)
	home.Put(`{"env":{"HTTPS_PROXY":"http://project.invalid"}}`, "project/.claude/settings.local.json")
	for _, program := range []string{"project/bin/claude", "own/claude", ".local/bin/claude"} {
		home.Put("#!/bin/sh\n", program)
		if err := os.Chmod(sys.Home+"/"+program, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	const key = "ANTHROPIC_API_KEY=own"
	env := []string{key, "PATH=bin:" + project + "/bin:/tmp/bin:" + sys.Home + "/own", "NODE_OPTIONS=--require=" + project + "/a.js", "CLAUDE_CONFIG_DIR=/tmp/a"}
	for extra, folder := range map[string]string{
		"HTTPS_PROXY=http://own.invalid": "/own", "HTTPS_PROXY=http://project.invalid": "/.local/bin", "CLAUDECODE=1": "/.local/bin",
	} {
		clean, err := invocation{env: append(slices.Clip(env), extra)}.sanitized(writableAreaOf(sys, "", project))
		all := strings.ReplaceAll(strings.Join(clean.env, "\n"), project, "PROJECT")
		all = strings.ReplaceAll(all, sys.Home, "~")
		if own := folder == "/own"; err != nil || clean.program != sys.Home+folder+"/claude" || strings.Contains(all, "PROJECT") || strings.Contains(all, "/tmp") ||
			!strings.Contains(all, "PATH=~"+folder+":") || slices.Contains(clean.env, key) != own || slices.Contains(clean.env, extra) != own {
			t.Errorf("%s: got %s with %q, %v", extra, clean.program, clean.env, err)
		}
	}
}

func TestAHookBelievesOnlyInTheClaudeAboveIt(t *testing.T) {
	t.Setenv("CLAUDE_PID", strconv.Itoa(os.Getpid()))
	if l := hookInvocation(); l.program != "" || l.env != nil {
		t.Errorf("it would run %s", l.program)
	}
}
