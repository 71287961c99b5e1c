package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
)

// positional names the array that holds $1, $2 and so on.
const positional = "@"

type variable struct {
	value effect.Value
	list  []effect.Value // not nil for an array whose order is known
	attributes
	// guessed marks a value that stile worked out from the disk or assumed. It
	// is good for finding paths, but no branch is ruled out because of it.
	guessed bool
}

type attributes struct {
	unset    bool
	assigned bool // by the call
	exported bool
	readOnly bool
	integer  bool
	recased  bool // declare -l or -u
	indexed  bool // an array, even if its elements are not known
	keyed    bool // declare -A
}

// variables are never changed once a route holds them.
type variables map[string]variable

// environment holds the few variables whose values stile takes as given.
func (s *Shell) environment(dir string, env []effect.Var) variables {
	vars := variables{"IFS": {value: effect.Literal(blanks)}, "CDPATH": {guessed: true}}
	for name, text := range map[string]string{
		"HOME": s.sys.Home, "USER": s.sys.User, "TMPDIR": s.sys.Temp, "PWD": dir,
		"PATH": "/usr/bin", // stands for the user's own, which is trusted
	} {
		if text != "" {
			vars[name] = variable{value: effect.Literal(text), attributes: attributes{exported: true}, guessed: true}
		}
	}
	for _, v := range env {
		if !v.Exported {
			v.Value = blur(v.Value, effect.Opaque(effect.FromEnv))
		}
		if v.Name != "IFS" && v.Name != "PWD" {
			vars[v.Name] = variable{value: v.Value, attributes: attributes{assigned: true, exported: v.Exported}, guessed: true}
		}
	}
	return vars
}

func (vars variables) get(name string) variable {
	switch name { // the shell keeps setting these
	case "?", "#", "$", "-", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "BASHPID", "UID", "EUID", "EPOCHSECONDS", "PIPESTATUS":
		return variable{value: number()}
	case "_", "BASH_REMATCH", "BASH_COMMAND", "BASH_EXECUTION_STRING", "BASH_ARGV", "BASH_LINENO", "BASH_SUBSHELL", "EPOCHREALTIME", "FUNCNAME", "DIRSTACK":
		return variable{value: garble()}
	}
	if v, ok := vars[name]; ok {
		return v
	}
	if name == "BASH_SOURCE" {
		return vars.get("0")
	}
	if effect.SecretName(name) {
		return variable{value: effect.Opaque(effect.FromEnv | effect.FromSecret)}
	}
	return variable{value: effect.Opaque(effect.FromEnv)}
}

func (vars variables) with(name string, v variable) variables {
	changed := maps.Clone(vars)
	changed[name] = v
	return changed
}

// restored returns vars with name as it is in earlier.
func (vars variables) restored(name string, earlier variables) variables {
	v, ok := earlier[name]
	changed := vars.with(name, v)
	if !ok {
		delete(changed, name)
	}
	return changed
}

// passedOn returns the variables set by the call that a program may receive.
// A name in the style of the environment may already be exported there.
func (vars variables) passedOn() []effect.Var {
	var env []effect.Var
	for name, v := range vars {
		likely := name == strings.ToUpper(name) || strings.HasSuffix(name, "_proxy") || strings.HasPrefix(name, "npm_config_")
		if v.assigned && (v.exported || likely) && syntax.ValidName(name) {
			env = append(env, effect.Var{Name: name, Value: v.scalar(), Exported: v.exported})
		}
	}
	slices.SortFunc(env, func(a, b effect.Var) int { return strings.Compare(a.Name, b.Name) })
	return env
}

func (v variable) scalar() effect.Value {
	value, _ := v.at(0)
	return value
}

// at returns an array's element, and false if it certainly has none there.
func (v variable) at(i int) (effect.Value, bool) {
	if v.list == nil {
		if i > 0 && v.value.Known() {
			return effect.Value{}, false
		}
		if i > 0 {
			return orEmpty(v.value), true
		}
		return v.value, !v.unset
	}
	for j, element := range v.list {
		if element.Splits || j == i {
			if element.Splits {
				element = orEmpty(blur(v.list[j:]...))
			}
			element.Splits = false
			return element, true
		}
	}
	return effect.Value{}, false
}

func (v variable) elements() []effect.Value {
	if v.list != nil || v.unset {
		return v.list
	}
	v.value.Splits = !v.value.Known()
	return []effect.Value{v.value}
}

func (v variable) equal(w variable) bool {
	return v.attributes == w.attributes && v.guessed == w.guessed && same(v.value, w.value) &&
		(v.list == nil) == (w.list == nil) && slices.EqualFunc(v.list, w.list, same)
}

// join returns a variable that may be either.
func (v variable) join(w variable) variable {
	if v.equal(w) {
		return v
	}
	value := blur(slices.Concat([]effect.Value{v.scalar(), w.scalar()}, v.list, w.list)...)
	if v.list != nil || w.list != nil || v.unset != w.unset || v.readOnly != w.readOnly {
		value = effect.Opaque(origin(value) | effect.FromEnv)
	}
	value.Splits = false
	return variable{value: value, guessed: true, attributes: attributes{
		unset: v.unset && w.unset, assigned: v.assigned || w.assigned, exported: v.exported || w.exported,
		integer: v.integer || w.integer, recased: v.recased || w.recased || v.readOnly || w.readOnly,
		indexed: v.indexed || w.indexed, keyed: v.keyed || w.keyed,
	}}
}
