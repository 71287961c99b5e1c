package codex

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Two kinds of Codex's own sandbox. Any other is taken to be read-only.
const (
	noSandbox      = "danger-full-access"
	workspaceWrite = "workspace-write"
)

// skipPrompt answers for the user about a call that stile has just let through.
// Whatever Codex's reason for asking, a yes may take the call out of its sandbox.
func (e event) skipPrompt(sys paths.System) []byte {
	command := commandOf(e.call.Input)
	if e.call.Tool == shellTool && strings.HasPrefix(gjson.GetBytes(e.call.Input, "description").Str, "network-access") {
		return nil // a command that is running wants a host, which stile has not judged
	}
	cleared, ok := notesOf(sys, e.call.Session).take(e.promptKey(command))
	if !ok || !e.needsNoPrompt(cleared.footing) {
		return nil
	}
	// A confined command was held against those rules before it was rewritten.
	if e.call.Tool == shellTool && cleared.footing != byPerson && cleared.footing != confined && meetsOwnRule(sys, e.call.Dir, command) {
		return nil
	}
	return e.reply(host.Object(nil).Add("decision", host.Object(nil).Text("behavior", "allow")), nil)
}

// needsNoPrompt leaves unread code in Codex's sandbox, and a session that is to
// change nothing as it is, until a person says otherwise.
func (e event) needsNoPrompt(f footing) bool {
	if f == byPerson || f == onlyReads {
		return true
	}
	sandbox := e.history.sandbox()
	return e.mode != "plan" && (sandbox == noSandbox || sandbox == workspaceWrite && f != unread)
}

// meetsOwnRule reports whether one of Codex's rules may forbid a command or want a prompt for it.
// The rules are programs, so it errs towards yes: any word that such a rule quotes counts.
func meetsOwnRule(sys paths.System, dir, command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`;&|()<>/", r) })
	for _, folder := range configFolders(sys, dir) {
		entries, _ := os.ReadDir(folder + "/rules") // most have none
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".rules") {
				continue
			}
			text, err := textfile.Read(folder + "/rules/" + entry.Name())
			if err != nil || restricts(string(text), words) {
				return true
			}
		}
	}
	return false
}

func restricts(rules string, words []string) bool {
	for rule := range strings.SplitSeq(strings.ReplaceAll(rules, "'", `"`), "prefix_rule(") {
		quotes := func(word string) bool { return strings.Contains(rule, `"`+word+`"`) }
		if (quotes("prompt") || quotes("forbidden")) && slices.ContainsFunc(words, quotes) {
			return true
		}
	}
	return false
}
