package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/procs"
)

// answerTool is Claude Code's own name for the tool that --json-schema describes.
const answerTool = "StructuredOutput"

// Models lends Claude Code's models to a command that the user has typed in dir.
func Models(sys paths.System, dir string) effect.Models {
	return lend(sys, "", dir, func() invocation { return invocation{env: os.Environ()} })
}

// lend answers each chat by a headless Claude Code, and does no work until then.
func lend(sys paths.System, session, dir string, origin func() invocation) effect.Models {
	return effect.Models{Chat: func(ctx context.Context, request effect.ChatRequest) ([]string, error) {
		clean, err := origin().sanitized(writableAreaOf(sys, session, dir))
		if err != nil {
			return nil, err
		}
		return clean.chat(ctx, sys.State+"/judge/claude", request)
	}}
}

// chat runs in folder, which must be one that no agent can write.
func (in invocation) chat(ctx context.Context, folder string, request effect.ChatRequest) ([]string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// --bare would do much the same, but it ignores a subscription's login. An
	// administrator's hooks still run, and stile's has no opinion on the answer tool.
	cmd := exec.CommandContext(ctx, in.program, "--print", "--safe-mode", "--setting-sources=user", "--tools=",
		"--strict-mcp-config", "--disable-slash-commands", "--permission-mode=dontAsk", "--no-session-persistence",
		`--settings={"crossSessionInbound":"refuse"}`, // the agent can send messages to other sessions
		"--max-turns=1", "--output-format=stream-json", "--verbose", "--json-schema="+string(request.ToolSchema),
		fmt.Sprintf("--system-prompt=%s\n\nHere, the tool %s is named %s.", request.System, request.ToolName, answerTool))
	if request.Model != "" {
		cmd.Args = append(cmd.Args, "--model="+request.Model)
	}
	cmd.Args[0], cmd.Dir = name, paths.Native(folder)
	cmd.Env = slices.Concat(in.env, []string{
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

// An invocation is how Claude Code was started, or is to be. What is not known of it is empty.
type invocation struct {
	program string
	env     []string
}

// hookInvocation returns how the Claude Code that runs this hook was started. The hook's own
// environment will not do, since a project's settings write it. Only Linux tells.
func hookInvocation() invocation {
	pid, parent := claudePID(), os.Getppid()
	if pid != parent && pid != procs.Parent(parent) { // a shell may stand between
		return invocation{}
	}
	env := procs.Environment(pid)
	if env == nil {
		return invocation{}
	}
	// That link is the running program itself, whatever has since been put at its path.
	return invocation{"/proc/" + strconv.Itoa(pid) + "/exe", env}
}

// sanitized returns the invocation without any variable or program that a project or an agent may have chosen.
func (in invocation) sanitized(r writableArea) (invocation, error) {
	if slices.ContainsFunc(in.env, r.inheritedFromProject()) {
		in.env = nil
	}
	clean := invocation{in.program, []string{"USER=" + r.sys.User, "HOME=" + paths.Native(r.sys.Home)}} // a later entry wins
	var folders []string
	for _, entry := range in.env {
		if name, value, _ := strings.Cut(entry, "="); name == "PATH" {
			folders = filepath.SplitList(value)
		} else if !slices.ContainsFunc(strings.FieldsFunc(value, separatesPaths), r.covers) {
			clean.env = append(clean.env, entry)
		}
	}
	folders = append(folders, r.sys.Home+"/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !r.sys.IsAbs(folder) || r.covers(folder) })
	clean.env = append(clean.env, "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
	if clean.program != "" {
		return clean, nil
	}
	for _, folder := range folders {
		if program, err := exec.LookPath(folder + "/" + name); err == nil && !r.covers(program) {
			return invocation{program, clean.env}, nil
		}
	}
	return invocation{}, errors.New("no claude is installed where an agent cannot change it: link it as ~/.local/bin/claude")
}

func separatesPaths(r rune) bool { return strings.ContainsRune(`:= "'`, r) }

// A writableArea is where an agent may write.
type writableArea struct {
	sys      paths.System
	folders  []string // besides temp
	projects []string // where settings may be
}

func writableAreaOf(sys paths.System, id, dir string) writableArea {
	s, _ := session.Peek(sys, id, dir) // which has a workspace even so
	return writableArea{sys, host.Writable(s), append([]string{dir, os.Getenv("CLAUDE_PROJECT_DIR")}, s.Workspace.Roots...)}
}

func (r writableArea) covers(p string) bool {
	return r.sys.IsAbs(p) && slices.ContainsFunc([]string{r.sys.Abs("/", p), r.sys.Real(p)}, func(p string) bool {
		return r.sys.Innermost(p, r.folders) != "" || r.sys.InSharedTemp(p)
	})
}

// inheritedFromProject returns a test for a variable which shows that an environment is
// not the user's own, but has passed through a Claude Code in a project.
func (r writableArea) inheritedFromProject() func(entry string) bool {
	signs := []string{"CLAUDECODE=1"}
	for _, project := range r.projects {
		for _, file := range projectSettings(project) {
			if !r.sys.IsAbs(project) || r.sys.Equal(file, userSettings(r.sys)) {
				continue
			}
			s, _ := host.ReadSettings(file) // Claude Code skips a broken one too
			for name, value := range s.Get("env").ForEach {
				signs = append(signs, name.Str+"="+value.String())
			}
		}
	}
	return func(entry string) bool { return slices.Contains(signs, entry) }
}
