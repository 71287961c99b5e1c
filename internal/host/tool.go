package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/paths"
)

// A Tool says what one of a host's tools does. Each text names the field of the
// tool's input that fills that part of the call, and is empty if there is none.
type Tool struct {
	// Op is the operation. A tool with [effect.OpPlan] is left to the host outside plan mode.
	Op effect.Op
	// These fields must be in the input, except Folder, and Glob in a search.
	Command, File, Folder, Glob, Pattern, URL, Patch string
	// Old and New hold a change. If the tool makes several, they are in each element of the list Edits.
	// All is a switch that makes a change replace every match.
	Old, New, All, Edits string
	// Added is a field that the host itself puts in the input as the tool runs.
	Added string
	// Does stands in for an operation, with the words that complete "it would …" in Would.
	// Uploads are the fields that name the files which the tool then takes in, alone or in any list or table.
	Does    effect.Rule
	Would   string
	Uploads []string
	// Resolve, if set, replaces the host's way to read File or Folder.
	Resolve Resolver
	// Variant, if set, reports whether this input makes the tool another one.
	Variant func(u *Use) (Tool, bool)
	// Amend, if set, finishes the call.
	Amend func(u *Use)
}

// A Resolver returns the path that a host takes a written one for. For a Folder, that may be empty.
type Resolver func(u *Use, written string) string

// A Use is an event's tool call on its way to the guard.
type Use struct {
	*Event
	// Call is the event's call with its operation filled in.
	Call   effect.Call
	Caller effect.Caller
	// Parts holds a call for each file or address, for a tool that takes several.
	Parts []effect.Call
	// Ignored says that stile has no opinion.
	Ignored bool
	// Pinned is as in [Reply].
	Pinned map[string]string

	err error
}

// Call translates a use of one of the host's tools, outside any session. It reports false for
// a tool on which stile has no opinion. A tool that is given several files or addresses stays unknown.
func (h *Host) Call(tool string, input json.RawMessage, dir string) (effect.Call, bool, error) {
	e := &Event{Host: h, Call: effect.Call{Host: h.Name, Dir: dir, Tool: tool, Input: input}}
	e.System, _ = paths.Current() // a team's server has no home, and needs none
	u, err := e.translate(func() bool { return false })
	return u.Call, !u.Ignored, err
}

func (h *Host) ignores(call effect.Call) bool {
	return slices.Contains(h.Ignored, call.Tool) || h.AlsoIgnores != nil && h.AlsoIgnores(call)
}

func (e *Event) translate(planning func() bool) (*Use, error) {
	tool, known := e.Host.Tools[e.Call.Tool]
	u := &Use{Event: e, Call: e.Call, Ignored: e.Host.ignores(e.Call) || tool.Op == effect.OpPlan && !planning()}
	switch {
	case u.Ignored:
		return u, nil
	case e.Call.Tool == "":
		u.Fail(errors.New("the event names no tool"))
	case !gjson.ParseBytes(e.Call.Input).IsObject():
		u.badInput("is not a JSON object")
	}
	if known {
		u.fill(tool)
	} else {
		u.fillUnknown()
	}
	if len(u.Parts) == 1 {
		u.Call = u.Parts[0]
	}
	return u, u.err
}

func (u *Use) fill(tool Tool) {
	if tool.Variant != nil {
		if variant, ok := tool.Variant(u); ok {
			tool = variant
		}
	}
	call := &u.Call
	call.Op, call.Command, call.URL, call.Patch = tool.Op, u.Need(tool.Command), u.Need(tool.URL), u.Need(tool.Patch)
	if tool.File != "" {
		if written := u.Need(tool.File); written != "" {
			call.Path = u.resolve(tool, written)
		}
		if call.Path == "" {
			u.badInput("has an empty " + tool.File)
		}
	}
	if tool.Folder != "" {
		call.Path = cmp.Or(u.resolve(tool, u.May(tool.Folder)), call.Dir)
	}
	if tool.Op == effect.OpSearch {
		call.Glob = u.May(tool.Glob)
	} else {
		call.Glob = u.Need(tool.Glob)
	}
	call.Pattern = u.Need(tool.Pattern)
	if tool.New != "" {
		call.Changes = u.changes(tool)
	}
	if tool.Does != "" {
		call.Does = new(effect.Of(tool.Does, tool.Would))
	}
	for _, field := range tool.Uploads {
		u.addUploads(u.Arg(field))
	}
	if tool.Amend != nil {
		tool.Amend(u)
	}
}

func (u *Use) addUploads(named gjson.Result) {
	if named.IsArray() || named.IsObject() {
		for _, item := range named.ForEach {
			u.addUploads(item)
		}
	} else if named.Str != "" {
		u.Call.Uploads = append(u.Call.Uploads, u.resolve(Tool{}, named.Str))
	}
}

// fillUnknown gives the call no operation: the tool may run its command anywhere, or mean something else by it.
func (u *Use) fillUnknown() {
	u.Call.Command = u.Arg("command").Str
	if u.Host.NameServer != nil {
		u.Host.NameServer(u)
	} else if named, ok := strings.CutPrefix(u.Call.Tool, "mcp__"); ok {
		u.Call.App, _, _ = strings.Cut(named, "__")
	}
}

func (u *Use) resolve(tool Tool, written string) string {
	switch {
	case tool.Resolve != nil:
		return tool.Resolve(u, written)
	case u.Host.Resolve != nil:
		return u.Host.Resolve(u, written)
	}
	return written
}

// Absolute is the [Resolver] that starts where the event does. It drops each ".." before any link is followed, and takes ~ for a name.
func Absolute(u *Use, written string) string { return u.System.Abs(u.Event.Call.Dir, written) }

func (u *Use) changes(tool Tool) (changes []effect.Change) {
	edits := []gjson.Result{gjson.ParseBytes(u.Call.Input)}
	if tool.Edits != "" {
		edits = u.Arg(tool.Edits).Array()
	}
	for _, edit := range edits {
		change := effect.Change{New: edit.Get(tool.New).Str}
		if tool.Old != "" {
			change.Old, change.All = edit.Get(tool.Old).Str, tool.All != "" && edit.Get(tool.All).Bool()
		}
		changes = append(changes, change)
	}
	return changes
}

// Fail has the call refused, for the first error that it is given.
func (u *Use) Fail(err error) { u.err = cmp.Or(u.err, err) }

func (u *Use) badInput(what string) { u.Fail(fmt.Errorf("the input of %s %s", u.Call.Tool, what)) }

// Need returns a field of the input that must be text, or "" if no field is named.
func (u *Use) Need(field string) string {
	if field == "" {
		return ""
	}
	value := u.Arg(field)
	if value.Type != gjson.String {
		u.badInput("has no text for " + field)
	}
	return value.Str
}

// May is [Use.Need] for a field that may also be null or absent.
func (u *Use) May(field string) string {
	if u.Arg(field).Type == gjson.Null {
		return ""
	}
	return u.Need(field)
}

// Pin replaces a field of the input, where the host would otherwise not do what was judged.
func (u *Use) Pin(field, text string) {
	if u.Pinned == nil {
		u.Pinned = map[string]string{}
	}
	u.Pinned[field] = text
}

// PlainWrapper confines the call's command for a host that starts a new shell for each call. It is the default.
func (u *Use) PlainWrapper() launch.Wrapper {
	return launch.Wrapper{Binary: u.System.Binary, Command: u.Call.Command, Shell: u.Call.Shell}
}

// FindShell returns the shell of that name or path. If there is none, a host picks another, so it is not known.
func FindShell(program string) effect.Shell {
	if _, err := exec.LookPath(program); err != nil || len(effect.Shell{program}.Dialects()) > 1 {
		return nil
	}
	return effect.Shell{program}
}

// PlainHeaders refuses the one kind of name that leads a host's patch to another file than
// analysis finds: Codex, which that follows, drops a tab where others keep it.
func PlainHeaders(u *Use) {
	for line := range strings.Lines(u.Call.Patch) {
		line = strings.TrimRight(line, " \t\r\n")
		if strings.HasPrefix(line, "***") && strings.ContainsFunc(line, unicode.IsControl) {
			u.Fail(fmt.Errorf("the patch has a control character in the header %q", line))
		}
	}
}

// strictestPart returns the part whose decision speaks for all. An answer about one
// must not let another through, so only one may need an answer.
func (u *Use) strictestPart(ctx context.Context) (effect.Call, error) {
	chosen, least, questions := u.Parts[0], effect.Allow, 0
	for _, call := range u.Parts {
		action := u.Check(ctx, call).Action
		if action.Asks() {
			questions++
		}
		if action < least {
			chosen, least = call, action
		}
	}
	if questions > 1 && least != effect.Deny {
		return chosen, errors.New("several of its files or addresses need approval, so each needs a call of its own")
	}
	return chosen, nil
}
