package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/sys/paths"
)

// HookFile is a JSON file with a list of hooks for each event, in the form that
// Claude Code, Codex and Gemini CLI share.
type HookFile struct {
	System paths.System
	Path   string
	Host   string // as the command line calls it
	Events []Event
	// Timeout is in the host's own unit.
	Timeout int
	// Label is what the host shows in place of the hook's command, where that can be said.
	Label string
	// Comments says that the host reads a file with comments in it.
	Comments bool
}

// Event is one that stile's hook answers.
type Event struct {
	Name string
	// OnFailure is what the host does if the hook fails, where that can be said.
	OnFailure string
	// Suffix follows stile's command.
	Suffix string
}

type hook struct {
	Name      string `json:"name,omitempty"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func (f HookFile) arguments() string { return " hook " + f.Host }

func (f HookFile) hook(program string, event Event) hook {
	return hook{f.Label, "command", program + f.arguments() + event.Suffix, f.Timeout, event.OnFailure}
}

// Install plans the edit after which each event runs binary, once.
func (f HookFile) Install(binary string) (Setup, error) {
	program, err := syntax.Quote(binary, syntax.LangPOSIX)
	if err != nil {
		return Setup{}, fmt.Errorf("the path %q cannot be put in a command: %w", binary, err)
	}
	return f.edit(func(s Settings, event Event) (Settings, error) {
		if f.runsOnly(s, program, event) {
			return s, nil
		}
		return withHook(f.without(s, event), event.Name, f.hook(program, event))
	})
}

// Uninstall plans the edit that takes stile's hooks out.
func (f HookFile) Uninstall() (Setup, error) {
	return f.edit(func(s Settings, event Event) (Settings, error) { return f.without(s, event), nil })
}

// Installed returns the command that s runs for the first of f's events, or why
// s does not run stile for each of the events named.
func (f HookFile) Installed(s Settings, names ...string) (command string, err error) {
	found := f.stileHooks(s, f.Events[0].Name)
	if len(found) == 0 {
		return "", fmt.Errorf("%s has no stile hook: run `stile install %s`", f.Path, f.Host)
	}
	command = found[0].hook.Get("command").Str
	program, _, _ := strings.Cut(command, f.arguments())
	for _, event := range f.Events {
		if slices.Contains(names, event.Name) && !f.runsOnly(s, program, event) {
			return "", fmt.Errorf("%s lacks stile's %s hook, or has changed it: run `stile install %s`", f.Path, event.Name, f.Host)
		}
	}
	return command, nil
}

func (f HookFile) edit(change func(Settings, Event) (Settings, error)) (Setup, error) {
	before, err := readSettings(f.Path, f.Comments)
	if err != nil {
		return Setup{}, err
	}
	if hooks := before.Get("hooks"); hooks.Exists() && !hooks.IsObject() {
		return Setup{}, fmt.Errorf("%s: hooks is not an object", f.Path)
	}
	after := before
	for _, event := range f.Events {
		if groups := after.Get("hooks." + event.Name); groups.Exists() && !groups.IsArray() {
			return Setup{}, fmt.Errorf("%s: hooks.%s is not a list", f.Path, event.Name)
		}
		if after, err = change(after, event); err != nil {
			return Setup{}, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return Setup{Edits: []Edit{{f.Path, string(before), string(after)}}}, nil
}

// A stileHook is one of stile's own hooks in a settings file.
type stileHook struct {
	path        string // to the hook, or to its group if it is alone there
	group, hook gjson.Result
}

func (f HookFile) stileHooks(s Settings, event string) []stileHook {
	var found []stileHook
	for i, group := range elements(s.Get("hooks." + event)) {
		hooks := elements(group.Get("hooks"))
		for j, hook := range hooks {
			if !f.runsStile(hook.Get("command").Str) {
				continue
			}
			at := fmt.Sprintf("hooks.%s.%d", event, i)
			if len(hooks) > 1 {
				at += fmt.Sprintf(".hooks.%d", j)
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

// runsStile tells stile's command from those of other guards, which end the same way.
func (f HookFile) runsStile(command string) bool {
	program, rest, ok := strings.Cut(command, f.arguments())
	program = strings.Trim(program, `'"`)
	return ok && (rest == "" || rest[0] == ' ') && (program == f.System.Binary || strings.HasPrefix(path.Base(program), "stile"))
}

// runsOnly reports whether the event runs stile once, for every tool, and just as it was installed.
func (f HookFile) runsOnly(s Settings, program string, event Event) bool {
	found := f.stileHooks(s, event.Name)
	var got hook
	return len(found) == 1 && found[0].group.Get("matcher").Str == "" &&
		json.Unmarshal([]byte(found[0].hook.Raw), &got) == nil && got == f.hook(program, event) && !weakened(found[0].hook)
}

// weakened reports whether a hook has a key that narrows or steers it, or that stops the host from waiting for it.
func weakened(hook gjson.Result) bool {
	return hook.Get("if").Exists() || hook.Get("env").Exists() || hook.Get("async").Bool() || hook.Get("asyncRewake").Bool() || hook.Get("once").Bool()
}

func withHook(s Settings, event string, h hook) (Settings, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // people read the command's > and &
	if err := encoder.Encode(map[string][]hook{"hooks": {h}}); err != nil {
		return s, err
	}
	entry := bytes.TrimSpace(encoded.Bytes())
	switch {
	case s.Get("hooks." + event).Exists():
		return s.add("hooks."+event, "", entry)
	case s.Get("hooks").Exists():
		return s.add("hooks", event, fmt.Appendf(nil, "[%s]", entry))
	}
	return s.add("", "hooks", fmt.Appendf(nil, "{%q:[%s]}", event, entry))
}

// without also removes each list and object that held nothing else.
func (f HookFile) without(s Settings, event Event) Settings {
	for found := f.stileHooks(s, event.Name); len(found) > 0; found = f.stileHooks(s, event.Name) {
		at := found[0].path
		if list := "hooks." + event.Name; at == list+".0" && s.holdsOnly(list, at) {
			if at = list; s.holdsOnly("hooks", list) {
				at = "hooks"
			}
		}
		s = s.remove(at)
	}
	return s
}
