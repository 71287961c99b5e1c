package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/paths"
)

// HookFile is a JSON file with a list of hooks for each event.
type HookFile struct {
	Path func(sys paths.System) string
	// TimeoutUnit is the unit in which the host reads a hook's timeout.
	TimeoutUnit time.Duration
	// Label is what the host shows in place of the hook's command, where that can be said.
	Label string
	// Comments says that the host reads a file with comments in it.
	Comments bool
	// Flat says that the file has a version, and that its hooks are not in groups.
	Flat bool
	// Matcher says that the first hook's group has the matcher *. Cursor reads Claude Code's hooks only if one has a matcher.
	Matcher bool
	// Exec says that a hook is a program and its arguments, and that a timeout would let the call run.
	Exec bool
	// Args says that a hook with a list of arguments starts with no shell. Cursor and older versions ignore the list.
	Args bool
	// Check, if set, returns what in the file keeps the host from running any of its hooks.
	Check func(file string, s Settings) error
}

// A hookFile is a host's [HookFile] on one machine.
type hookFile struct {
	HookFile
	host         *Host
	path, binary string
}

func (h *Host) hookFile(sys paths.System) hookFile {
	return hookFile{h.HookFile, h, h.HookFile.Path(sys), sys.Binary}
}

func (f hookFile) matcher(event string) string {
	if f.Matcher && event == f.host.Hooks[0].Name {
		return "*"
	}
	return ""
}

// install plans the edit after which each event runs binary, once.
func (f hookFile) install(binary string) (Setup, error) {
	program, err := syntax.Quote(binary, syntax.LangPOSIX)
	if err != nil {
		return Setup{}, fmt.Errorf("the path %q cannot be put in a command: %w", binary, err)
	}
	if f.Exec {
		program = binary
	}
	return f.edit(func(s Settings, event Hook) (_ Settings, err error) {
		if f.Flat && !s.Get("version").Exists() {
			if s, err = s.add("", "version", JSON(1)); err != nil {
				return s, err
			}
		}
		if f.runsOnly(s, program, event) && f.stileHooks(s, event.Name)[0].group.Get("matcher").Str == f.matcher(event.Name) {
			return s, nil
		}
		return f.withHook(f.without(s, event), event.Name, f.entry(program, event))
	})
}

// uninstall plans the edit that takes stile's hooks out.
func (f hookFile) uninstall() (Setup, error) {
	setup, err := f.edit(func(s Settings, event Hook) (Settings, error) { return f.without(s, event), nil })
	if err == nil && setup.Edits[0].Changes() && f.Flat && Settings(setup.Edits[0].After).Get("@keys").Raw == `["version"]` {
		setup.Edits[0].After = "" // the host would complain of a file without hooks
	}
	return setup, err
}

// Installed returns the host's hook file and the command that it runs before a
// call, or why it does not run stile for each of the wanted hooks.
func (h *Host) Installed(sys paths.System, wanted func(Hook) bool) (s Settings, command string, err error) {
	f := h.hookFile(sys)
	s, err = readSettings(f.path, f.Comments)
	if err == nil && f.Check != nil {
		err = f.Check(f.path, s)
	}
	if err != nil {
		return s, "", err
	}
	found := f.stileHooks(s, h.Hooks[0].Name)
	if len(found) == 0 {
		return s, "", fmt.Errorf("%s has no stile hook: run `stile install %s`", f.path, h.Name)
	}
	if f.Flat && s.Get("version").Raw != "1" {
		return s, "", fmt.Errorf("%s must set version to 1", f.path)
	}
	command = commandOf(found[0].hook)
	program := f.programIn(command)
	if f.Exec {
		command = launch.Quote(append([]string{program}, HookArguments(program, h.Name)...))
	}
	for _, event := range h.Hooks {
		if wanted(event) && !f.runsOnly(s, program, event) {
			return s, "", fmt.Errorf("%s lacks stile's %s hook, or has changed it: run `stile install %s`", f.path, event.Name, h.Name)
		}
	}
	return s, command, nil
}

func (f hookFile) edit(change func(Settings, Hook) (Settings, error)) (Setup, error) {
	before, err := readSettings(f.path, f.Comments)
	if err != nil {
		return Setup{}, err
	}
	if hooks := before.Get("hooks"); hooks.Exists() && !hooks.IsObject() {
		return Setup{}, fmt.Errorf("%s: hooks is not an object", f.path)
	}
	after := before
	for _, event := range f.host.Hooks {
		if groups := after.Get("hooks." + event.Name); groups.Exists() && !groups.IsArray() {
			return Setup{}, fmt.Errorf("%s: hooks.%s is not a list", f.path, event.Name)
		}
		after, err = change(after, event)
		if err != nil {
			return Setup{}, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return Setup{Edits: []Edit{{f.path, string(before), string(after)}}}, nil
}

// A stileHook is one of stile's own hooks in a settings file.
type stileHook struct {
	pointer     string // the JSON pointer to the hook, or to its group if it is alone there
	group, hook gjson.Result
}

func (f hookFile) stileHooks(s Settings, event string) []stileHook {
	var found []stileHook
	for i, group := range elements(s.Get("hooks." + event)) {
		hooks := elements(group.Get("hooks"))
		if f.Flat {
			hooks = []gjson.Result{group}
		}
		for j, hook := range hooks {
			if f.programIn(commandOf(hook)) == "" {
				continue
			}
			at := fmt.Sprintf("/hooks/%s/%d", event, i)
			if len(hooks) > 1 {
				at += fmt.Sprintf("/hooks/%d", j)
			}
			found = append(found, stileHook{at, group, hook})
		}
	}
	return found
}

// elements is empty for anything but a list, where gjson would make a list of one.
func elements(list gjson.Result) []gjson.Result {
	if !list.IsArray() {
		return nil
	}
	return list.Array()
}

// runsOnly reports whether the event runs stile once, for every tool, and just as it was installed.
func (f hookFile) runsOnly(s Settings, program string, event Hook) bool {
	found := f.stileHooks(s, event.Name)
	var got hookEntry
	return len(found) == 1 && slices.Contains([]string{"", f.matcher(event.Name)}, found[0].group.Get("matcher").Str) &&
		json.Unmarshal([]byte(found[0].hook.Raw), &got) == nil && bytes.Equal(JSON(got), JSON(f.entry(program, event))) && !weakened(found[0].hook)
}

// RunsHooks is the [HookFile.Check] for the setting that switches off all hooks in several hosts.
func RunsHooks(file string, s Settings) error {
	if s.Get("disableAllHooks").Bool() {
		return fmt.Errorf("%s sets disableAllHooks, which switches stile off", file)
	}
	return nil
}

func (f hookFile) withHook(s Settings, event string, entry hookEntry) (Settings, error) {
	added := json.RawMessage(JSON(entry))
	if !f.Flat {
		group := struct {
			Matcher string      `json:"matcher,omitempty"`
			Hooks   []hookEntry `json:"hooks"`
		}{f.matcher(event), []hookEntry{entry}}
		added = JSON(group)
	}
	switch {
	case s.Get("hooks." + event).Exists():
		return s.add("/hooks/"+event, "", added)
	case s.Get("hooks").Exists():
		return s.add("/hooks", event, JSON([]json.RawMessage{added}))
	}
	return s.add("", "hooks", JSON(map[string][]json.RawMessage{event: {added}}))
}

// without takes out stile's hooks for an event, and each list and object that held nothing else.
func (f hookFile) without(s Settings, event Hook) Settings {
	for found := f.stileHooks(s, event.Name); len(found) > 0; found = f.stileHooks(s, event.Name) {
		s = s.remove(found[0].pointer)
	}
	return s
}
