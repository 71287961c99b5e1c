package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// answerTool is Claude Code's own name for the tool that --json-schema describes.
const answerTool = "StructuredOutput"

// Lends implements [host.Lender].
func (Host) Lends(judge config.Judge) bool { return !judge.Quick() }

// Models lends Claude Code's models to a command that the user has typed in dir.
func (Host) Models(sys paths.System, dir string) effect.Models {
	return lend(sys, "", dir, func() launch { return launch{env: os.Environ()} })
}

// lend answers each chat by a headless Claude Code, and does no work until then.
func lend(sys paths.System, session, dir string, origin func() launch) effect.Models {
	return effect.Models{Chat: func(ctx context.Context, request effect.ChatRequest) ([]string, error) {
		clean, err := origin().beyond(reachOf(sys, session, dir))
		if err != nil {
			return nil, err
		}
		return clean.chat(ctx, sys.State+"/judge/claude", request)
	}}
}

// chat runs in folder, which must be one that no agent can write.
func (l launch) chat(ctx context.Context, folder string, request effect.ChatRequest) ([]string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// --bare would do much the same, but it ignores a subscription's login. An
	// administrator's hooks still run, and stile's has no opinion on the answer tool.
	cmd := exec.CommandContext(ctx, l.program, "--print", "--safe-mode", "--setting-sources=user", "--tools=",
		"--strict-mcp-config", "--disable-slash-commands", "--permission-mode=dontAsk", "--no-session-persistence",
		`--settings={"crossSessionInbound":"refuse"}`, // the agent can send messages to other sessions
		"--max-turns=1", "--output-format=stream-json", "--verbose", "--json-schema="+string(request.ToolSchema),
		fmt.Sprintf("--system-prompt=%s\n\nHere, the tool %s is named %s.", request.System, request.ToolName, answerTool))
	if request.Model != "" {
		cmd.Args = append(cmd.Args, "--model="+request.Model)
	}
	cmd.Args[0], cmd.Dir = name, paths.Native(folder)
	cmd.Env = slices.Concat(l.env, []string{
		"TMPDIR=" + cmd.Dir, "CLAUDE_CODE_TMPDIR=" + cmd.Dir,
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in the judged call would send that file to the model
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1",
	})
	var events, complaints bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(request.User), &events, &complaints
	// It may be renewing the user's login, so it gets a moment to finish.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Second
	exit := cmd.Run()
	arguments, err := readAnswer(events.String())
	if errors.Is(err, errUnfinished) && exit != nil {
		return nil, fmt.Errorf("%w: %s", err, cmp.Or(strings.TrimSpace(complaints.String()), exit.Error()))
	}
	return arguments, err
}

var errUnfinished = errors.New("claude ended without an answer")

// readAnswer goes by the events, since the exit status is 1 for prose as it is for a fault.
func readAnswer(events string) (arguments []string, err error) {
	var fault string
	for line := range strings.Lines(events) {
		event := gjson.Parse(line)
		switch event.Get("type").Str {
		case "assistant":
			fault = event.Get("error").Str
			for _, input := range event.Get(`message.content.#(type=="tool_use")#.input`).Array() {
				arguments = append(arguments, input.Raw)
			}
		case "result":
			said := cmp.Or(event.Get("result").Str, event.Get("errors.0").Str, event.Get("subtype").Str)
			switch {
			case fault == "authentication_failed":
				return nil, fmt.Errorf("%w: %s", effect.ErrNoLogin, said)
			case fault == "model_not_found":
				return nil, fmt.Errorf("%w: %s", effect.ErrNoModel, said)
			case fault != "", event.Get("is_error").Bool() && event.Get("subtype").Str != "error_max_turns":
				return nil, errors.New(said)
			}
			return arguments, nil
		}
	}
	return nil, errUnfinished
}
