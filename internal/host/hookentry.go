package host

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/paths"
)

// A hookEntry is a hook as the file spells it.
type hookEntry struct {
	Name       string   `json:"name,omitempty"`
	Type       string   `json:"type"`
	Command    string   `json:"command,omitempty"`
	Exec       string   `json:"exec,omitempty"`
	Args       []string `json:"args,omitempty"`
	Timeout    int      `json:"timeout,omitempty"`
	TimeoutSec int      `json:"timeoutSec,omitempty"`
	OnFailure  string   `json:"onFailure,omitempty"`
	FailClosed bool     `json:"failClosed,omitempty"`
}

// longestTimeout still fits a 32-bit count of milliseconds. It is for a host that runs a call whose hook
// times out: the hook keeps a deadline of its own, and a frozen one must hold its call.
const longestTimeout = 24 * 24 * time.Hour

// HookArguments returns the arguments with which a program, stile or stile-hook, answers a host.
func HookArguments(program, host string) []string {
	if strings.HasSuffix(strings.TrimSuffix(program, "'"), paths.HookSuffix) {
		return []string{host}
	}
	return []string{"hook", host}
}

func (f hookFile) entry(program string, event Hook) hookEntry {
	args := HookArguments(program, f.host.Name)
	if f.Exec {
		return hookEntry{Type: "command", Exec: program, Args: args, TimeoutSec: int(longestTimeout / time.Second)}
	}
	entry := hookEntry{Name: f.Label, Type: "command", Command: program + " " + strings.Join(args, " ") + event.Suffix, Timeout: int(Timeout / f.TimeoutUnit)}
	if f.Args && strings.HasSuffix(program, paths.HookSuffix) { // which needs no quotes, and can do without its argument
		entry.Command, entry.Args = program, args
	}
	if f.Flat {
		entry.FailClosed = event.OnFailure != ""
	} else {
		entry.OnFailure = event.OnFailure
	}
	return entry
}

// commandOf returns a hook's program, as the file spells it, and its arguments.
func commandOf(hook gjson.Result) string {
	words := []string{cmp.Or(hook.Get("exec").Str, hook.Get("command").Str)}
	for _, arg := range elements(hook.Get("args")) {
		words = append(words, arg.Str)
	}
	return strings.Join(words, " ")
}

// programIn returns stile's program as a command spells it, or "". Other guards' commands end the same way.
func (f hookFile) programIn(command string) string {
	for _, end := range []string{" hook", paths.HookSuffix, paths.HookSuffix + "'", paths.HookSuffix + `"`} {
		start, rest, ok := strings.Cut(command, end+" "+f.host.Name)
		file := strings.Trim(start, `'"`)
		if ok && (rest == "" || rest[0] == ' ') && (file == f.binary || strings.HasPrefix(path.Base(file), "stile")) {
			return strings.TrimSuffix(start+end, " hook")
		}
	}
	return ""
}

// weakened reports whether a hook has a key that narrows or steers it, or that stops the host from waiting for it.
func weakened(hook gjson.Result) bool {
	return hook.Get("if").Exists() || hook.Get("env").Exists() || hook.Get("bash").Exists() ||
		hook.Get("async").Bool() || hook.Get("asyncRewake").Bool() || hook.Get("once").Bool()
}
