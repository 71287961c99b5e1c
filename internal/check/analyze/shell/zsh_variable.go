package shell

import (
	"strings"

	"github.com/stile/stile/internal/effect"
)

// holder returns the variable that keeps a name's value. In zsh some have two names.
func (vars variables) holder(name string) string {
	if !vars.zsh {
		return name
	}
	switch name {
	case "path", "cdpath", "manpath":
		return strings.ToUpper(name)
	case "argv":
		return positional
	case "prompt", "PROMPT":
		return "PS1"
	case "PROMPT2", "PROMPT3", "PROMPT4":
		return "PS" + name[len("PROMPT"):]
	}
	return name
}

// zshSpecial returns a variable that zsh keeps itself.
func (vars variables) zshSpecial(name string) (variable, bool) {
	if holder := vars.holder(name); holder != name {
		v := vars.get(holder)
		if strings.HasSuffix(name, "path") {
			v.indexed = true
			for folder := range strings.SplitSeq(v.value.Text, ":") {
				v.list = append(v.list, v.value.With(folder))
				v.list[len(v.list)-1].Splits = strings.Contains(folder, effect.Hole)
			}
		}
		return v, true
	}
	switch name {
	case "status", "ARGC", "HISTCMD", "ZSH_SUBSHELL", "TTYIDLE":
		return variable{value: anyNumber(), attributes: attributes{readOnly: true}}, true
	case "pipestatus":
		return variable{value: anyNumber(), attributes: attributes{indexed: true}}, true
	case "COLUMNS", "LINES", "SHLVL", "GID", "EGID", "ERRNO", "HISTSIZE", "SAVEHIST", "KEYTIMEOUT", "LISTMAX", "MAILCHECK",
		"TRY_BLOCK_ERROR", "TRY_BLOCK_INTERRUPT", "ZLE_RPROMPT_INDENT":
		return variable{value: anyNumber(), attributes: attributes{integer: true}}, true
	}
	return variable{}, false
}

// asSearchPath turns an array such as path into the text of PATH.
func (v variable) asSearchPath() *variable {
	if v.list != nil {
		v.value = effect.Join(v.list, ":")
	}
	v.value.Splits, v.list, v.indexed, v.assigned = false, nil, false, v.assigned || v.unset
	return &v
}

// checkZshSpecial reports a change to a variable through which zsh runs other code, or finds other folders.
func (ev *evaluation) checkZshSpecial(a assignment) {
	switch strings.TrimPrefix(a.name, "dis_") {
	case "functions", "aliases", "galiases", "saliases", "NULLCMD", "READNULLCMD":
		for _, text := range append(a.list, a.value) {
			ev.followAside(text)
		}
	case "commands", "options", "nameddirs", "dirstack", "mapfile", "fpath", "FPATH", "module_path", "MODULE_PATH",
		"ARGV0", "STTY", "TMPPREFIX", "OLDPWD", "histchars", "HISTCHARS", "KEYBOARD_HACK":
	default:
		if hook, ok := strings.CutSuffix(a.name, "_functions"); !ok || !isZshHook(hook) {
			return
		}
		for _, function := range append(a.list, a.value) {
			ev.followAside(function)
		}
	}
	ev.reportUnknown("set " + a.name + ", which changes how the shell works")
}

// isZshHook reports whether zsh calls a function of this name by itself.
func isZshHook(name string) bool {
	switch name {
	case "chpwd", "precmd", "preexec", "periodic", "zshexit", "zshaddhistory", "zsh_directory_name",
		"more", "less", "pager": // for a redirection with no command
		return true
	}
	return strings.HasPrefix(name, "TRAP")
}

// zshAssignment returns what an assignment comes to in zsh, and the variable that it starts from.
func zshAssignment(a assignment, old variable) (assignment, variable) {
	switch isArray := old.list != nil || old.indexed; {
	case a.name == "PWD" || a.name == "USERNAME": // zsh goes by values of its own
		a.unsure = true
	case a.partly || a.list != nil || !isArray:
	case a.appends && old.list == nil: // it is an array on some routes only
		a.partly = true
	case a.appends:
		a.list = []effect.Value{a.value}
	default:
		old.list, old.indexed = nil, false
	}
	return a, old
}

// declareInZsh is the part of declareOne that is zsh's own. It returns the assignment that is left to make.
func (ev *evaluation) declareInZsh(builtin, flags string, a assignment) assignment {
	ev.checkZshSpecial(assignment{name: a.name})
	global := builtin == "export" || strings.Contains(flags, "g") || builtin != "local" && strings.Contains(flags, "x")
	fresh := len(ev.calls) > 0 && !global && !ev.isLocal(a.name)
	if fresh {
		ev.makeLocal(a.name)
	}
	switch old := ev.vars.get(a.name); {
	case !a.bare:
	case fresh || old.unset: // it starts out empty
		a.bare = false
		if strings.Contains(flags, "a") {
			a.list = []effect.Value{}
		}
	case flags == "" && builtin != "export" && builtin != "readonly":
		ev.printVariable(a.name)
	case strings.ContainsAny(flags, "aAilu") && old.assigned: // its value is converted
		a.bare, a.value = false, OpaqueOutput(old.elements()...)
	}
	return a
}
