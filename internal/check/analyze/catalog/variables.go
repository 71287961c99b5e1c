package catalog

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// variables returns the environment, with the NAME=value operands that a runner passes on to its commands.
func (m *match) variables() []effect.Var {
	vars := slices.Clip(m.Env)
	for _, word := range m.words {
		if v, ok := assignment(word); ok && m.is(traitAssigns) && m.runner != "" {
			vars = append(vars, v)
		}
	}
	return vars
}

// readEnv gives a role to each variable that the program, or every program, heeds.
func (m *match) readEnv(everyProgram section) error {
	common, err := parseBlock(everyProgram)
	var sets []flagSet
	for _, b := range slices.Backward(m.blocks) {
		sets = append(sets, b.env...)
	}
	sets = append(sets, common.env...)
	for _, v := range m.Env {
		i := slices.IndexFunc(sets, func(set flagSet) bool { return set.covers(v) })
		switch {
		case v.Value.Text == "" || harmlessFlags(sets, v):
		case i < 0 && m.isNamesake(v) || i >= 0 && sets[i].role == roleSetting:
			if v.Exported && m.mayRedirect(v) {
				m.given = append(m.given, argument{name: v.Name, role: roleSetting})
			}
		case i < 0:
		case sets[i].role == roleOptions:
			m.readOptions(v)
		case sets[i].role == roleFlag:
			m.readAsFlag(v)
		default:
			m.given = append(m.given, argument{name: v.Name, role: sets[i].role, value: v.Value})
		}
	}
	return err
}

// isNamesake reports whether a variable is named after the program, as SQLITE_HISTORY and REDISCLI_HISTFILE are.
func (m *match) isNamesake(v effect.Var) bool {
	program := strings.ToUpper(strings.ReplaceAll(m.Name, "-", ""))
	if stem := strings.TrimRight(program, "0123456789."); len(stem) >= 4 {
		return strings.HasPrefix(strings.ReplaceAll(v.Name, "_", ""), stem)
	}
	return strings.HasPrefix(v.Name, program+"_")
}

// mayRedirect reports whether a setting's name or value suggests a file, an address, flags or a command.
func (m *match) mayRedirect(v effect.Var) bool {
	switch {
	case v.Value.Text == m.system.Home+"/."+m.Name: // the usual place
		return false
	case effect.WildcardAny(v.Name, "*FILE", "*PATH", "*DIR", "*HOME", "*ROOT", "*CWD", "*CONFIG", "*RC", "*HISTORY", "*CMD", "*COMMAND", "*HOST", "*SERVER") &&
		!strings.HasSuffix(v.Name, "PROFILE"):
		return true
	}
	return !secret.Named(v.Name) && (carriesData(v.Value) && !v.Value.OnlyNamesOrNumbers() ||
		effect.WildcardAny(v.Value.Text, "/*", ".*", "~*", "-*", "* *", "*:/*", "*,/*", "*=/*", "*../*"))
}

// harmlessFlags reports whether a variable holds several flags, each of which would pass alone.
func harmlessFlags(sets []flagSet, v effect.Var) bool {
	words := strings.Fields(v.Value.Text)
	return len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool {
		alone := effect.Var{Name: v.Name, Value: v.Value.With(word)}
		i := slices.IndexFunc(sets, func(set flagSet) bool { return set.covers(alone) })
		return !isFlag(alone.Value) || i < 0 || sets[i].role != roleText
	})
}

func (set flagSet) covers(v effect.Var) bool {
	for _, word := range set.names {
		name, pattern, hasValue := strings.Cut(word, "=")
		// Some programs, such as npm, take their prefix in any case.
		named := effect.Wildcard(name, v.Name) || v.Exported && strings.HasSuffix(name, "_*") && effect.Wildcard(name, strings.ToUpper(v.Name))
		if named && (!hasValue || isOneWord(v.Value) && effect.Wildcard(pattern, v.Value.Text) || strings.ReplaceAll(pattern, "+", " ") == v.Value.Text) {
			return true
		}
	}
	return false
}

func isOneWord(v effect.Value) bool {
	return v.OnlyNamesOrNumbers() && !strings.ContainsAny(v.Text, " \t\n")
}

func (m *match) readOptions(v effect.Var) {
	var args []effect.Value
	for word := range strings.FieldsSeq(v.Value.Text) {
		args = append(args, effect.Literal(word))
	}
	for len(args) > 0 {
		if !v.Value.Known() || !isFlag(args[0]) {
			m.addUnknown("with " + v.Name + " set to more than flags")
			return
		}
		args = m.readFlag(args[0], args[1:])
	}
}

// readAsFlag takes PREFIX_SOME_NAME for --some-name. The program may not heed the variable,
// so it cannot move the command to another directory.
func (m *match) readAsFlag(v effect.Var) {
	_, name, _ := strings.Cut(strings.ToLower(v.Name), "_")
	name = "--" + strings.ReplaceAll(name, "_", "-")
	switch set, ok := m.lookup(name); {
	case !ok, set.role == roleDir:
		m.addUnknown("with the unknown variable " + v.Name)
	case set.role == "" && v.Value.Text == "1":
		m.recordBareFlag(name, set, nil)
	default:
		m.recordFlag(name, set, v.Value, nil)
	}
}
