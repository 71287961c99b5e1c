package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// cd follows cd and pushd. The move may fail even where the folder exists now.
func (ev *evaluation) cd(name string, args []effect.Value) outcomes {
	flags, operands := leadingOptions(args, "")
	physical := flags.has('P') || ev.options.physical
	var target effect.Value
	followed := "LPe"
	if ev.zsh {
		followed = "LPqs"
	}
	if ev.zsh && name == "cd" { // frameworks have it push too
		ev.stack = make([]string, len(ev.stack))
	}
	switch {
	case ev.zsh && len(args) == 2 && len(operands) == 2 && ev.dir != "" && effect.Join(args, "").Known():
		target = effect.Literal(strings.Replace(ev.dir, args[0].Text, args[1].Text, 1))
	case !flags.only(followed) || flags.has('L') && physical || len(operands) > 1,
		name == "pushd" && (len(flags) > 0 || len(operands) == 0),
		(name == "pushd" || ev.zsh) && len(operands) == 1 && strings.HasPrefix(operands[0].Text, "+"):
		target = OpaqueOutput() // an error, or a rotation
		ev.stack = make([]string, len(ev.stack))
	case len(operands) == 0:
		target = ev.variable("HOME").scalar()
	case operands[0].Text == "-":
		target = ev.variable("OLDPWD").scalar()
	default:
		target = operands[0]
	}
	ev.backend.List(ev.site(), target)
	failed := ev.route
	failed.when = appendRecent(ev.when, ev.sourceText+" fails")
	e := fails(failed)
	for _, dir := range ev.destinations(target, physical) {
		moved := ev.movedTo(dir)
		moved.when = appendRecent(ev.when, ev.sourceText+" succeeds")
		if name == "pushd" {
			ev.budget.Spend(CostLookup * len(ev.stack))
			moved.stack = append(slices.Clip(ev.stack), ev.dir)
		}
		if name == "pushd" || len(operands) > 0 && operands[0].Text == "-" {
			printing := *ev
			printing.printTo(1, OpaqueOutput())
			moved.out = printing.out
		}
		e.failed[0].unlikely = e.failed[0].unlikely || ev.isFolder(dir)
		e.ok = append(e.ok, moved)
	}
	return e
}

func (ev *evaluation) isFolder(dir string) bool {
	if dir == "" {
		return false
	}
	_, exists := ev.backend.ResolveDir(dir)
	return exists
}

// destinations returns every directory that cd may end in, with "" for unknown.
func (ev *evaluation) destinations(target effect.Value, physical bool) []string {
	first, _, _ := strings.Cut(target.Text, "/")
	search := ev.variable("CDPATH").scalar()
	if ev.sys.IsAbs(target.Text) || first == "." || first == ".." {
		search = effect.Value{}
	}
	if !target.Known() || !search.Known() || ev.dir == "" && !ev.sys.IsAbs(target.Text) {
		return []string{""}
	}
	var dirs []string
	for base := range strings.SplitSeq(search.Text+":", ":") {
		if !ev.budget.Spend(CostItem*(1+len(dirs)) + len(ev.dir) + len(target.Text)) {
			break
		}
		written := ev.sys.Join(ev.sys.Join(ev.dir, base), target.Text)
		logical := ev.sys.Abs("", written)
		if !physical && !strings.Contains(written, "..") {
			dirs = union(dirs, []string{logical})
			continue
		}
		// Where ".." read as text leads nowhere, bash lets the kernel read it.
		resolved, _ := ev.backend.ResolveDir(written)
		if viaText, _ := ev.backend.ResolveDir(logical); physical || resolved != viaText {
			dirs = union(dirs, []string{resolved})
		}
		if !physical {
			dirs = union(dirs, []string{logical})
		}
	}
	return dirs
}

func (ev *evaluation) movedTo(dir string) route {
	r := ev.route
	place := variable{value: effect.Literal(dir), guessed: true}
	if dir == "" {
		place.value = OpaqueOutput()
	}
	r.dir = dir
	r.vars = r.vars.with("OLDPWD", variable{value: r.vars.get("PWD").scalar(), guessed: true}).with("PWD", place)
	return r
}

func (ev *evaluation) popd(args []effect.Value) outcomes {
	ev.printTo(1, OpaqueOutput())
	if len(args) > 0 || len(ev.stack) == 0 {
		ev.stack = make([]string, len(ev.stack))
		if len(args) == 0 && !ev.zsh {
			return fails(ev.route)
		}
		return mayFail(ev.movedTo(""))
	}
	moved := ev.movedTo(ev.stack[len(ev.stack)-1])
	moved.stack = ev.stack[:len(ev.stack)-1]
	if !ev.isFolder(moved.dir) {
		return succeeds(moved).plus(fails(ev.route))
	}
	return rarelyFails(moved)
}

func (ev *evaluation) pwd(args []effect.Value) outcomes {
	dir := ev.dir
	if flags, _ := leadingOptions(args, ""); dir != "" && (flags.has('P') || flags.has('r') || ev.options.physical) {
		dir, _ = ev.backend.ResolveDir(dir)
	}
	if dir == "" {
		return ev.prints(OpaqueOutput())
	}
	return ev.prints(effect.Literal(dir + "\n"))
}
