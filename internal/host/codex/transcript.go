package codex

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
)

// recent is how much of a transcript's end is read for every shell call.
const recent = 256 << 10

// transcript is the file in which Codex keeps a conversation. It also holds what
// Codex leaves out of its events.
type transcript struct {
	path     string
	turn     string // the id of the turn that the agent is working on
	subagent bool
}

// rows returns the payloads of [host.Rows].
func (t transcript) rows(last int64, marks ...string) (payloads []gjson.Result, err error) {
	for row, err := range host.Rows(t.path, last, marks...) {
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, row.Get("payload"))
	}
	return payloads, nil
}

// latest returns the last payload with the mark that is wanted, or nothing. It
// looks ever further back, so that a session's age costs nothing.
func (t transcript) latest(mark string, wanted func(gjson.Result) bool) gjson.Result {
	for _, last := range [...]int64{recent, 8 * recent, 64 * recent, host.Whole} {
		payloads, _ := t.rows(last, mark)
		for _, payload := range slices.Backward(payloads) {
			if wanted(payload) {
				return payload
			}
		}
	}
	return gjson.Result{}
}

// origin returns how the session began, or nothing.
func (t transcript) origin() gjson.Result {
	for row, err := range host.Rows(t.path, host.Whole, `"type":"session_meta"`) {
		if err == nil {
			return row.Get("payload")
		}
	}
	return gjson.Result{}
}

// sandbox returns the kind of Codex's own sandbox in this turn, or "" if that is not known.
func (t transcript) sandbox() string {
	current := func(turn gjson.Result) bool { return turn.Get("turn_id").Str == t.turn }
	return t.latest(`"type":"turn_context"`, current).Get("sandbox_policy.type").Str
}

// usualShell returns the name of the account's login shell, as Codex found it. It pays no heed to SHELL.
func (t transcript) usualShell() string {
	const shell = "state.environments.environments.local.shell"
	return t.latest(`"type":"world_state"`, func(state gjson.Result) bool { return state.Get(shell).Exists() }).Get(shell).Str
}

// exitStatus returns that of a shell call which has ended, or 0 if it is not known.
func (t transcript) exitStatus(id string) int {
	return int(t.latest(`"type":"CommandExecution","id":"`+id+`"`, gjson.Result.Exists).Get("item.exit_code").Int())
}

// complete amends a shell call by the parameters that the hook is not given: only
// with a terminal can the agent type into the command, and it may name the shell.
// A script's calls have no rows of their own, so the latest scripts' words count.
// It reports whether the call is sure not to ask for a way out of Codex's sandbox.
func (t transcript) complete(call *effect.Call) (stays bool) {
	rows, _ := t.rows(recent, `"type":"function_call"`, `"type":"custom_tool_call`)
	var words []string
	var shell string
	for _, row := range slices.Backward(rows) {
		if row.Get("call_id").Str == call.ID {
			arguments := gjson.Parse(row.Get("arguments").Str)
			words, shell = parameterWords(arguments), arguments.Get("shell").Str
			break
		}
		if len(words) > 0 && row.Get("type").Str == "custom_tool_call_output" {
			break
		}
		if row.Get("name").Str == "exec" && strings.HasPrefix(call.ID, "exec-") {
			words = append(words, wordsOf(row.Get("input").Str)...)
		}
	}
	if len(words) > 0 && !slices.Contains(words, "shell") {
		shell = t.usualShell()
	}
	call.Shell = host.FindShell(path.Base(shell)) // Codex looks for a shell of that name itself
	call.OpenInput = len(words) == 0
	for i, word := range words {
		switch next := words[i+1 : min(i+maxShellPath, len(words))]; {
		case word == "tty" && (len(next) == 0 || next[0] != "false"):
			call.OpenInput = true
		case word == "shell" && (slices.Contains(next, "pwsh") || slices.Contains(next, "powershell")):
			call.Op = effect.OpPowerShell
		}
	}
	return len(words) > 0 && !slices.Contains(words, "escalated")
}

// maxShellPath is how many words the path of a shell may have.
const maxShellPath = 12

// parameterWords leaves out the command, which may hold any word.
func parameterWords(arguments gjson.Result) (words []string) {
	for key, value := range arguments.ForEach {
		words = append(words, key.Str)
		if key.Str == "tty" || key.Str == "shell" || key.Str == "sandbox_permissions" {
			words = append(words, wordsOf(value.String())...)
		}
	}
	return words
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

// UserMessages implements [effect.Conversation].
func (t transcript) UserMessages() ([]string, error) {
	rows, err := t.rows(host.Whole, `"type":"session_meta"`, `"type":"turn_context"`, `"type":"UserMessage"`, `"type":"thread_rolled_back"`)
	if err != nil {
		return nil, err
	}
	if t.subagent || len(rows) > 0 && rows[0].Get("source.subagent").Exists() {
		return nil, host.ErrSubagent
	}
	var turns [][]string // what the user said in each
	var latest string
	current := false
	for _, row := range rows {
		turn := row.Get("turn_id").Str
		current = current || turn == t.turn
		switch {
		case row.Get("type").Str == "thread_rolled_back":
			turns, latest = turns[:max(0, len(turns)-int(row.Get("num_turns").Uint()))], ""
		case row.Get("item.type").Str == "UserMessage":
			if turn != latest || len(turns) == 0 {
				turns, latest = append(turns, nil), turn
			}
			turns[len(turns)-1] = append(turns[len(turns)-1], strings.Join(host.Texts(row.Get(`item.content.#(type=="text")#.text`)), "\n"))
		}
	}
	if !current {
		return nil, errors.New("the transcript lacks the latest turn")
	}
	return slices.Concat(turns...), nil
}
