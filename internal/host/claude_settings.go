package host

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/paths"
)

const claudeArguments = " hook claude"

// A claudeGroup is one entry in an event's list of hooks.
type claudeGroup struct {
	event   string
	Matcher string       `json:"matcher,omitempty"`
	Hooks   []claudeHook `json:"hooks"`
}

type claudeHook struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func claudeGroups(command string) []claudeGroup {
	hook := func(onFailure string) []claudeHook {
		return []claudeHook{{"command", command, int(hostTimeout.Seconds()), onFailure}}
	}
	return []claudeGroup{
		{preToolUse, "", hook("block")},
		{postToolUse, "", hook("")},
		{postToolUseFailure, "", hook("")},
		{sessionStart, "", hook("")},
		{sessionEnd, "", hook("")},
		{configChange, "", hook("block")},
	}
}

func claudeFolder(sys paths.System) string {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); sys.IsAbs(dir) {
		return sys.Abs("/", dir)
	}
	return sys.Home + "/.claude"
}

func claudeUserSettings(sys paths.System) string { return claudeFolder(sys) + "/settings.json" }

func (claude) Present(sys paths.System) bool {
	_, noFolder := os.Stat(claudeFolder(sys))
	_, noProgram := exec.LookPath("claude")
	return noFolder == nil || noProgram == nil
}

func (claude) Install(sys paths.System, binary string) (Edit, error) {
	program, err := syntax.Quote(binary, syntax.LangPOSIX)
	if err != nil {
		return Edit{}, fmt.Errorf("the path %q cannot be put in a command: %w", binary, err)
	}
	return editClaude(sys, program+claudeArguments, func(s settings, group claudeGroup) (settings, error) {
		if s.hasOnly(sys, group) {
			return s, nil
		}
		s, err := s.withoutStile(sys, group.event)
		if err != nil {
			return s, err
		}
		return s.with(group)
	})
}

func (claude) Uninstall(sys paths.System) (Edit, error) {
	return editClaude(sys, "", func(s settings, group claudeGroup) (settings, error) {
		return s.withoutStile(sys, group.event)
	})
}

func editClaude(sys paths.System, command string, change func(settings, claudeGroup) (settings, error)) (Edit, error) {
	file := claudeUserSettings(sys)
	before, err := readSettings(file)
	if err != nil {
		return Edit{}, err
	}
	if hooks := before.get("hooks"); hooks.Exists() && !hooks.IsObject() {
		return Edit{}, fmt.Errorf("%s: hooks is not an object", file)
	}
	after := before
	for _, group := range claudeGroups(command) {
		if groups := after.get("hooks." + group.event); groups.Exists() && !groups.IsArray() {
			return Edit{}, fmt.Errorf("%s: hooks.%s is not a list", file, group.event)
		}
		if after, err = change(after, group); err != nil {
			return Edit{}, fmt.Errorf("%s: %w", file, err)
		}
	}
	return Edit{file, string(before), string(after)}, nil
}

// A stileHook is one of stile's own hooks in a settings file.
type stileHook struct {
	path        string // to the hook, or to its group if it is alone there
	group, hook gjson.Result
}

func (s settings) stileHooks(sys paths.System, event string) []stileHook {
	var found []stileHook
	for i, group := range s.get("hooks." + event).Array() {
		hooks := group.Get("hooks").Array()
		for j, hook := range hooks {
			if !runsStile(sys, hook.Get("command").Str) {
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

// runsStile tells stile's command from those of other guards, which end the same way.
func runsStile(sys paths.System, command string) bool {
	program, ok := strings.CutSuffix(command, claudeArguments)
	program = strings.Trim(program, `'"`)
	return ok && (program == sys.Binary || strings.HasPrefix(path.Base(program), "stile"))
}

// hasOnly reports whether the event runs stile once, and just as want says.
func (s settings) hasOnly(sys paths.System, want claudeGroup) bool {
	found := s.stileHooks(sys, want.event)
	var hook claudeHook
	return len(found) == 1 && found[0].group.Get("matcher").Str == want.Matcher &&
		json.Unmarshal([]byte(found[0].hook.Raw), &hook) == nil && hook == want.Hooks[0] && !weakened(found[0].hook)
}

// weakened reports whether a hook has a key that narrows it, or that stops the host from waiting for it.
func weakened(hook gjson.Result) bool {
	return hook.Get("if").Exists() || hook.Get("async").Bool() || hook.Get("asyncRewake").Bool() || hook.Get("once").Bool()
}

func (s settings) with(group claudeGroup) (settings, error) {
	entry, err := json.Marshal(group)
	if err != nil {
		return s, err
	}
	switch {
	case s.get("hooks." + group.event).Exists():
		return s.add("hooks."+group.event, "", entry)
	case s.get("hooks").Exists():
		return s.add("hooks", group.event, fmt.Appendf(nil, "[%s]", entry))
	}
	return s.add("", "hooks", fmt.Appendf(nil, "{%q:[%s]}", group.event, entry))
}

// withoutStile also removes each list and object that held nothing else.
func (s settings) withoutStile(sys paths.System, event string) (settings, error) {
	for {
		found := s.stileHooks(sys, event)
		if len(found) == 0 {
			return s, nil
		}
		at := found[0].path
		if list := "hooks." + event; at == list+".0" && len(s.get(list).Array()) == 1 {
			if at = list; len(s.get("hooks").Map()) == 1 {
				at = "hooks"
			}
		}
		smaller, err := s.remove(at)
		if err != nil || smaller == s {
			return s, fmt.Errorf("%s cannot be removed: take it out by hand", at)
		}
		s = smaller
	}
}
