package codex

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/state/session"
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

// Codex comes back to a call that stile has let through: before it prompts for it,
// and when it finds a patch in a shell command. A note in the session's folder
// carries the decision to that next process, so that nothing is judged twice.

// A basis is the reason for which a call was allowed.
type basis string

const (
	byPerson   basis = "person"
	onlyReads  basis = "reads"
	confined   basis = "confined"
	understood basis = "understood" // each effect is known
	unreadCode basis = "unread"     // it runs code that nobody has looked at
)

func basisOf(decision effect.Decision) basis {
	switch {
	case decision.By == effect.ByPerson, decision.By == effect.ByMemory && len(decision.Grants) == 0: // a grant says nothing of the code beside it
		return byPerson
	case decision.OnlyReads():
		return onlyReads
	case decision.Confined:
		return confined
	case !slices.ContainsFunc(decision.Verdicts, runsUnread):
		return understood
	}
	return unreadCode
}

func runsUnread(e effect.Verdict) bool {
	switch e.Rule {
	case effect.RunKnown, effect.GitLocal, effect.UserRule:
		return false
	default:
		return e.Grant.IsZero() && (e.Kind == effect.Run || e.Kind == effect.Unknown || e.Rule == effect.PackageAdd)
	}
}

// A clearance is what is noted of a call that may run.
type clearance struct {
	basis   basis
	effects []string
}

func clearanceOf(decision effect.Decision) clearance {
	c := clearance{basis: basisOf(decision)}
	for i := range decision.Verdicts {
		c.effects = append(c.effects, string(decision.Verdicts[i].Kind)+" "+decision.Verdicts[i].Location())
	}
	return c
}

// covers reports whether a patch does only what its shell command was cleared
// for. Codex does not expand a here-document, so it may read other names in it.
func (c clearance) covers(patch effect.Decision) bool {
	uncleared := func(e string) bool { return !slices.Contains(c.effects, e) }
	return len(patch.Verdicts) > 0 && !slices.ContainsFunc(clearanceOf(patch).effects, uncleared)
}

// notes are the clearances that a session keeps for Codex's later events.
type notes struct {
	sys     paths.System
	session string
}

func (e event) notes() notes { return notes{e.System, e.Call.Session} }

func (n notes) file(key string) string { return session.NoteFile(n.sys, n.session, "codex1", key) }

func (n notes) put(key string, c clearance) error {
	if n.session == "" || key == "" {
		return nil
	}
	return os.WriteFile(n.file(key), []byte(strings.Join(append([]string{string(c.basis)}, c.effects...), "\x00")), 0o600)
}

// take returns a note and removes it.
func (n notes) take(key string) (clearance, bool) {
	text, ok := textfile.Take(n.file(key))
	if !ok {
		return clearance{}, false
	}
	fields := strings.Split(text, "\x00")
	return clearance{basis(fields[0]), fields[1:]}, true
}

// record notes a decision wherever Codex may come back to it.
func (n notes) record(e event, call effect.Call, decision effect.Decision) error {
	if !decision.Action.Runs() {
		return nil
	}
	cleared, command := clearanceOf(decision), e.Arg("command").Str
	if decision.Confined {
		return n.expectPrompt(e, decision.Command, cleared)
	}
	if strings.Contains(call.Command, "apply_patch") || strings.Contains(call.Command, "applypatch") {
		return errors.Join(n.put(call.ID, cleared), n.expectPrompt(e, command, cleared))
	}
	return n.expectPrompt(e, command, cleared)
}

func (n notes) expectPrompt(e event, command string, c clearance) error {
	if !e.mayPrompt() {
		return nil
	}
	return n.put(e.promptKey(command), clearance{basis: c.basis})
}

// promptKey stands in for the id that a request for permission lacks.
func (e event) promptKey(command string) string {
	if e.Call.Tool != shellTool && e.Call.Tool != patchTool {
		command = gjson.GetBytes(e.Call.Input, `@pretty:{"sortKeys":true}|@ugly`).Raw
	}
	return strings.Join([]string{e.history.turn, e.Call.Tool, e.Call.Dir, strings.TrimSpace(command)}, "\x00")
}
