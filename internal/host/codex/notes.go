package codex

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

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
