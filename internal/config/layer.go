package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const projectFile = ".stile.toml"

// A source is where a layer comes from.
type source uint8

const (
	fromUser source = iota
	fromTeam
	fromProject
	fromOutsideChoice // of a session
	fromJudgeChoices  // of a session
)

// A layer is what one source states, and nothing of the defaults.
type layer struct {
	source    source
	mayLoosen bool

	preset      string // empty if unset
	override    map[effect.Rule]effect.Action
	exempt      []string // nil if paths.tools is unset
	paths       []PathRule
	rules       []Rule
	assignments []assignment

	path, text string // of its file
	absent     bool   // there is no such file
	broken     string
	warnings   []string
	ignored    []string // why choices of a session are left out
}

// An assignment states a key whose value simply replaces that of a lower layer.
type assignment struct {
	key   string // in full, such as ask.via
	apply func(*Settings)
}

func (l layer) states(key string) bool {
	return slices.ContainsFunc(l.assignments, func(a assignment) bool { return a.key == key })
}

// fold lays the layers over the defaults, the lowest first. Single values override, and lists add.
func fold(layers ...layer) Settings {
	s := Settings{
		Risk: map[effect.Risk]effect.Action{}, Apps: map[string]App{},
		Ask:       Ask{Via: ViaAuto, Expire: 5 * time.Minute, WebhookFormat: "ntfy"},
		Sandbox:   Sandbox{Confine: ConfineAll},
		Judges:    DefaultJudges(),
		Undo:      Undo{MaxSize: 2 << 30, MaxAge: 14 * day},
		Retention: 90 * day,
	}
	preset, override, timeoutStated := "", map[effect.Rule]effect.Action{}, false
	for _, l := range layers {
		preset = cmp.Or(l.preset, preset)
		for id := range presetOverrides(l.preset) { // a preset beats the overrides of lower layers
			delete(override, id)
		}
		maps.Copy(override, l.override)
		if l.exempt != nil {
			s.OutsideExempt = l.exempt
		}
		s.Paths = append(s.Paths, l.paths...)
		s.Rules = append(s.Rules, l.rules...)
		for _, a := range l.assignments {
			a.apply(&s)
		}
		timeoutStated = timeoutStated || l.states("judge.llm.timeout")
	}
	s.Override = presetOverrides(preset)
	maps.Copy(s.Override, override)
	s.Jail = preset == "jail" && s.Action(effect.OutsideWrite) == effect.Deny
	if s.Judges.LLM.API == Host && !timeoutStated {
		s.Judges.LLM.Timeout = hostTimeout
	}
	return s
}

func presetOverrides(preset string) map[effect.Rule]effect.Action {
	switch preset {
	case "focused":
		return map[effect.Rule]effect.Action{effect.OutsideRead: effect.Ask}
	case "jail":
		return map[effect.Rule]effect.Action{effect.OutsideWrite: effect.Deny, effect.UnresolvedPath: effect.Deny}
	}
	return map[effect.Rule]effect.Action{}
}

func userReader(sys paths.System) reader {
	path := sys.Config + "/config.toml"
	return reader{layer: layer{source: fromUser, mayLoosen: true, path: path}, sys: sys, name: sys.Abbreviate(path)}
}

func projectReader(sys paths.System, ws effect.Workspace) reader {
	path := sys.Abs(ws.Root(), projectFile)
	return reader{layer: layer{source: fromProject, path: path}, sys: sys, name: sys.Abbreviate(path), roots: ws.Roots}
}

func readUser(sys paths.System) layer { return userReader(sys).readFile() }

func readProject(sys paths.System, ws effect.Workspace) layer {
	if ws.Root() == "" {
		return layer{source: fromProject, absent: true}
	}
	project := projectReader(sys, ws).readFile()
	project.mayLoosen = !project.absent && isPinned(sys, project)
	return project
}

// readFile returns the layer of the reader's file.
func (r reader) readFile() layer {
	text, err := textfile.Read(r.path)
	switch {
	case err == nil:
		return r.readText(string(text))
	case errors.Is(err, fs.ErrNotExist),
		r.source == fromProject && errors.Is(err, textfile.ErrFolder),
		r.source == fromTeam && errors.Is(err, syscall.ENOTDIR):
		r.absent = true
	default:
		r.broken = fmt.Sprintf("%s: cannot be read: %v", r.name, err)
	}
	return r.layer
}

// readText returns the layer that the reader's file would be with this text.
func (r reader) readText(text string) layer {
	r.text = text
	root, err := parse([]byte(text))
	if fault, ok := errors.AsType[*syntaxError](err); ok {
		r.broken = fmt.Sprintf("%s:%d: %s", r.name, fault.line, fault.message)
	} else if err != nil {
		r.broken = fmt.Sprintf("%s: %v", r.name, err)
	} else {
		r.readRoot(root)
	}
	return r.layer
}
