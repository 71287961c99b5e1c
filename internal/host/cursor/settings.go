package cursor

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

func hookFile(sys paths.System) string { return sys.Home + "/.cursor/hooks.json" }

// events are all that Cursor accepts.
const events = "preToolUse postToolUse postToolUseFailure beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution " +
	"beforeReadFile afterFileEdit beforeTabFileRead afterTabFileEdit beforeSubmitPrompt afterAgentResponse afterAgentThought " +
	"sessionStart sessionEnd subagentStart subagentStop preCompact stop workspaceOpen"

// loadable returns a fault for which Cursor skips the whole file, with stile's hooks in it.
func loadable(file string, s host.Settings) error {
	for event, hooks := range s.Get("hooks").ForEach {
		switch {
		case !slices.Contains(strings.Fields(events), event.Str):
			return fmt.Errorf("%s has the unknown event %q, for which Cursor skips the whole file", file, event.Str)
		case strings.Contains(hooks.Raw, "//"):
			return fmt.Errorf("%s has // in a %s hook: Cursor takes that for a comment, and skips the whole file", file, event.Str)
		case !hooks.IsArray() || slices.ContainsFunc(hooks.Array(), malformed):
			return fmt.Errorf("%s has a malformed %s hook, for which Cursor skips the whole file", file, event.Str)
		}
	}
	return nil
}

func malformed(hook gjson.Result) bool {
	kind, timeout, failClosed := hook.Get("type"), hook.Get("timeout"), hook.Get("failClosed")
	matcher, limit := hook.Get("matcher"), hook.Get("loop_limit")
	runs := kind.Str == "prompt" && hook.Get("prompt").Str != "" || (kind.Str == "command" || !kind.Exists()) && hook.Get("command").Type == gjson.String
	return !runs || timeout.Exists() && timeout.Num <= 0 || failClosed.Exists() && !failClosed.IsBool() ||
		limit.Type != gjson.Null && limit.Num < 1 || matcher.Exists() && (matcher.Type != gjson.String || matcher.Str != "*" && !isPattern(matcher.Str))
}

func isPattern(text string) bool {
	_, err := syntax.Parse(strings.NewReplacer("(?!", "(", "(?=", "(", "(?<!", "(", "(?<=", "(").Replace(text), syntax.Perl) // Go has no lookaround
	return err == nil
}

func advise(_ *host.Host, _ paths.System, planned host.Setup) (string, error) {
	edit := planned.Edits[0]
	return "its questions wait in `stile inbox`. To leave the deciding to stile, choose Run Everything in the editor, or --force on the command line.",
		loadable(edit.Path, host.Settings(edit.After))
}
