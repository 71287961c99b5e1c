package codex

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// The kinds of Codex's own sandbox. Any other is taken to allow no changes, and to hold nothing.
const (
	readOnly       = "read-only"
	noSandbox      = "danger-full-access"
	workspaceWrite = "workspace-write"
)

// skipPrompt answers for the user about a call that stile has just let through.
// Whatever Codex's reason for asking, a yes may take the call out of its sandbox.
func skipPrompt(_ context.Context, request *host.Event) (host.Reply, error) {
	e := eventOf(request)
	command := e.Arg("command").Str
	if e.Call.Tool == shellTool && strings.HasPrefix(e.Arg("description").Str, "network-access") {
		return host.Reply{}, nil // a command that is running wants a host, which stile has not judged
	}
	cleared, ok := e.notes().take(e.promptKey(command))
	if !ok || !e.needsNoPrompt(cleared.basis) {
		return host.Reply{}, nil
	}
	// A confined command was checked against Codex's rules before it was rewritten.
	if e.Call.Tool == shellTool && cleared.basis != byPerson && cleared.basis != confined && meetsOwnRule(e.System, e.Call.Dir, command) {
		return host.Reply{}, nil
	}
	return host.Reply{Decision: &effect.Decision{Action: effect.Allow}}, nil
}

// needsNoPrompt is false, unless a person has approved, for unread code that would
// leave Codex's sandbox, and for a change in a session that Codex keeps read-only.
func (e event) needsNoPrompt(f basis) bool {
	if f == byPerson || f == onlyReads {
		return true
	}
	sandbox := e.history.sandbox()
	return e.mode != "plan" && (sandbox == noSandbox || sandbox == workspaceWrite && f != unreadCode)
}

// meetsOwnRule reports whether one of Codex's rules may forbid a command or want a prompt for it.
func meetsOwnRule(sys paths.System, dir, command string) bool {
	return anyRule(sys, dir, command, restricts)
}

// mayLetOut reports whether one of Codex's rules may allow a command, which takes it out of Codex's sandbox.
func mayLetOut(sys paths.System, dir, command string) bool {
	return anyRule(sys, dir, command, func(rule string) bool { return !restricts(rule) })
}

func restricts(rule string) bool { return quotes(rule, "prompt") || quotes(rule, "forbidden") }

func quotes(rule, word string) bool { return strings.Contains(rule, `"`+word+`"`) }

// anyRule errs towards yes, since the rules are programs: any word that a rule of the kind quotes counts.
func anyRule(sys paths.System, dir, command string, ofKind func(rule string) bool) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`;&|()<>/", r) })
	applies := func(rule string) bool {
		return ofKind(rule) && slices.ContainsFunc(words, func(word string) bool { return quotes(rule, word) })
	}
	for _, folder := range configFolders(sys, dir) {
		entries, _ := os.ReadDir(folder + "/rules") // most have none
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".rules") {
				continue
			}
			text, err := textfile.Read(folder + "/rules/" + entry.Name())
			if err != nil || slices.ContainsFunc(strings.Split(strings.ReplaceAll(string(text), "'", `"`), "prefix_rule("), applies) {
				return true
			}
		}
	}
	return false
}
