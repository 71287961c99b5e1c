package shell

import (
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// cd follows cd and pushd. The move may fail even where the folder exists now.
func (w *way) cd(name string, args []effect.Value) ends {
	flags, operands := leadingOptions(args, "")
	physical := flags.has('P') || w.options.physical
	var target effect.Value
	switch {
	case !flags.only("LPe") || flags.has('L') && physical || len(operands) > 1 || name == "pushd" && (len(flags) > 0 || len(operands) == 0 || strings.HasPrefix(operands[0].Text, "+")):
		target = OpaqueOutput() // an error in bash, a rotation, or a substitution in zsh
		w.stack = make([]string, len(w.stack))
	case len(operands) == 0:
		target = w.variable("HOME").scalar()
	case operands[0].Text == "-":
		target = w.variable("OLDPWD").scalar()
	default:
		target = operands[0]
	}
	w.host.List(w.site(), target)
	failed := w.route
	failed.when = latest(w.when, w.spelling+" fails")
	e := fails(failed)
	for _, dir := range w.destinations(target, physical) {
		moved := w.movedTo(dir)
		moved.when = latest(w.when, w.spelling+" succeeds")
		if name == "pushd" {
			w.budget.Spend(Glance * len(w.stack))
			moved.stack = append(slices.Clip(w.stack), w.dir)
		}
		if name == "pushd" || len(operands) > 0 && operands[0].Text == "-" {
			printing := *w
			printing.printTo(1, OpaqueOutput())
			moved.out = printing.out
		}
		e.failed[0].unlikely = e.failed[0].unlikely || w.isFolder(dir)
		e.ok = append(e.ok, moved)
	}
	return e
}

func (w *way) isFolder(dir string) bool {
	if dir == "" {
		return false
	}
	_, exists := w.host.Folder(dir)
	return exists
}

// destinations returns every directory that cd may end in, with "" for unknown.
func (w *way) destinations(target effect.Value, physical bool) []string {
	first, _, _ := strings.Cut(target.Text, "/")
	search := w.variable("CDPATH").scalar()
	if w.sys.IsAbs(target.Text) || first == "." || first == ".." {
		search = effect.Value{}
	}
	if !target.Known() || !search.Known() || w.dir == "" && !w.sys.IsAbs(target.Text) {
		return []string{""}
	}
	var dirs []string
	for base := range strings.SplitSeq(search.Text+":", ":") {
		if !w.budget.Spend(Item*(1+len(dirs)) + len(w.dir) + len(target.Text)) {
			break
		}
		written := w.sys.Join(w.sys.Join(w.dir, base), target.Text)
		logical := w.sys.Abs("", written)
		if !physical && !strings.Contains(written, "..") {
			dirs = union(dirs, []string{logical})
			continue
		}
		// Where ".." read as text leads nowhere, bash lets the kernel read it.
		resolved, _ := w.host.Folder(written)
		if viaText, _ := w.host.Folder(logical); physical || resolved != viaText {
			dirs = union(dirs, []string{resolved})
		}
		if !physical {
			dirs = union(dirs, []string{logical})
		}
	}
	return dirs
}

func (w *way) movedTo(dir string) route {
	r := w.route
	place := variable{value: effect.Literal(dir), guessed: true}
	if dir == "" {
		place.value = OpaqueOutput()
	}
	r.dir = dir
	r.vars = r.vars.with("OLDPWD", variable{value: r.vars.get("PWD").scalar(), guessed: true}).with("PWD", place)
	return r
}

func (w *way) popd(args []effect.Value) ends {
	w.printTo(1, OpaqueOutput())
	if len(args) > 0 || len(w.stack) == 0 {
		w.stack = make([]string, len(w.stack))
		if len(args) == 0 {
			return fails(w.route)
		}
		return mayFail(w.movedTo(""))
	}
	moved := w.movedTo(w.stack[len(w.stack)-1])
	moved.stack = w.stack[:len(w.stack)-1]
	if !w.isFolder(moved.dir) {
		return succeeds(moved).plus(fails(w.route))
	}
	return rarelyFails(moved)
}

func (w *way) pwd(args []effect.Value) ends {
	dir := w.dir
	if flags, _ := leadingOptions(args, ""); dir != "" && (flags.has('P') || w.options.physical) {
		dir, _ = w.host.Folder(dir)
	}
	if dir == "" {
		return w.prints(OpaqueOutput())
	}
	return w.prints(effect.Literal(dir + "\n"))
}
