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

// A footing is what the leave to run a call rests on.
type footing string

const (
	byPerson   footing = "person"
	onlyReads  footing = "reads"
	confined   footing = "confined"
	understood footing = "understood" // each effect is known
	unread     footing = "unread"     // it runs code that nobody has looked at
)

func footingOf(decision effect.Decision) footing {
	switch {
	case decision.By == effect.ByPerson, decision.By == effect.ByMemory:
		return byPerson
	case decision.OnlyReads():
		return onlyReads
	case decision.By == effect.BySandbox:
		return confined
	case !slices.ContainsFunc(decision.Verdicts, runsUnread):
		return understood
	}
	return unread
}

func runsUnread(e effect.Verdict) bool {
	switch e.Rule {
	case effect.RunKnown, effect.GitLocal, effect.UserRule:
		return false
	default:
		return e.Kind == effect.Run || e.Kind == effect.Unknown || e.Rule == effect.PackageAdd
	}
}

// A clearance is what is noted of a call that may run.
type clearance struct {
	footing footing
	effects []string
}

func clearanceOf(decision effect.Decision) clearance {
	c := clearance{footing: footingOf(decision)}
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

// notes is the folder of a session, or empty if there is none.
type notes string

func notesOf(sys paths.System, id string) notes {
	s, _ := session.Find(sys, id) // the folder is known all the same
	return notes(s.Folder())
}

// file has the version of the notes' format in its name.
func (n notes) file(key string) string { return string(n) + "/codex1-" + textfile.Name(key) }

func (n notes) put(key string, c clearance) error {
	if n == "" || key == "" {
		return nil
	}
	return os.WriteFile(n.file(key), []byte(strings.Join(append([]string{string(c.footing)}, c.effects...), "\x00")), 0o600)
}

// take returns a note and removes it.
func (n notes) take(key string) (clearance, bool) {
	if n == "" || key == "" {
		return clearance{}, false
	}
	text, err := os.ReadFile(n.file(key))
	if err != nil || os.Remove(n.file(key)) != nil {
		return clearance{}, false
	}
	fields := strings.Split(string(text), "\x00")
	return clearance{footing(fields[0]), fields[1:]}, true
}

// record notes a decision wherever Codex may come back to it.
func (n notes) record(e event, call effect.Call, decision effect.Decision) error {
	if !decision.Action.Runs() {
		return nil
	}
	cleared, command := clearanceOf(decision), commandOf(call.Input)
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
	return n.put(e.promptKey(command), clearance{footing: c.footing})
}

// promptKey stands in for the id that a request for permission lacks.
func (e event) promptKey(command string) string {
	if e.call.Tool != shellTool && e.call.Tool != patchTool {
		command = gjson.GetBytes(e.call.Input, `@pretty:{"sortKeys":true}|@ugly`).Raw
	}
	return strings.Join([]string{e.history.turn, e.call.Tool, e.call.Dir, strings.TrimSpace(command)}, "\x00")
}
