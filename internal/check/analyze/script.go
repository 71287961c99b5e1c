package analyze

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// setupFiles, under home, are the user's own way to prepare a shell.
var setupFiles = []string{
	".profile", ".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".zshenv", ".cargo/env", ".local/bin/env",
	".nvm/nvm.sh", ".asdf/asdf.sh", ".sdkman/bin/sdkman-init.sh", ".rvm/scripts/rvm", ".deno/env",
	"miniconda3/etc/profile.d/conda.sh", "anaconda3/etc/profile.d/conda.sh", "miniforge3/etc/profile.d/conda.sh",
}

// script follows text in a shell of its own, and returns its output.
func (a *analysis) script(cmd shell.Command, in effect.Shell, text effect.Value) effect.Value {
	var printed []effect.Value
	a.load(cmd, text, func(text effect.Value) {
		printed = append(printed, a.readScript(shell.Script{Command: cmd, Shell: in, Text: text, OwnProcess: true})...)
	})
	if len(printed) == 1 && text.File == "" {
		return printed[0]
	}
	return shell.OpaqueOutput(printed...)
}

// Load implements [shell.Backend].
func (a *analysis) Load(cmd shell.Command, text effect.Value, run func(effect.Value)) {
	defer a.restore(a.callChain)
	a.enter(cmd.Words[0].Text, cmd.Words)
	switch {
	case text.From&^effect.FromSecret == effect.FromSetup && strings.TrimSpace(text.Text) == effect.Hole:
	case !a.isSetupScript(text.File):
		a.load(cmd, text, run)
	case path.Base(text.File) == "activate":
		// It is searched for hazards. What it puts on PATH is taken for what its name says, but confined.
		a.reportChangeable(cmd.Site)
		a.keep(slices.DeleteFunc(a.collect(func() { a.script(cmd, effect.Shell{"bash"}, text) }), isUnknown))
	}
}

func (a *analysis) load(cmd shell.Command, text effect.Value, run func(effect.Value)) {
	defer a.restore(a.callChain)
	if text.File == "" {
		a.enterArguments()
		run(text)
		return
	}
	a.reportTooLong(cmd.Site, text.File)
	texts := a.textsOf(cmd.Site, text.File, effect.UnknownCode)
	a.enterBody(cmd.Site)
	for _, text := range texts {
		run(text)
	}
}

// reportTooLong reports a script that is too long to read, or may have no end.
func (a *analysis) reportTooLong(at shell.Site, file string) bool {
	switch info := a.disk.stat(file); {
	case info == nil || info.IsDir():
		return false
	case !info.Mode().IsRegular():
		a.report(at, effect.UnknownLimit, "run "+path.Base(file)+", a pipe or device that may give more than the limit of 4 MB for a script")
	case info.Size() > shell.MaxText:
		a.report(at, effect.UnknownLimit, "run "+path.Base(file)+", which is past the limit of 4 MB for a script")
	default:
		return false
	}
	return true
}

// isSetupScript reports whether a sourced file only makes a toolchain available.
func (a *analysis) isSetupScript(file string) bool {
	if file == "" || a.disk.rewritten(a.disk.real(file)) {
		return false
	}
	file = a.System.Abs("/", file)
	if inHome, _ := a.System.Rel(file, a.System.Home); effect.WildcardAny(inHome, setupFiles...) || file == "/etc/profile" {
		return true
	}
	if !effect.WildcardAny(file, "*/bin/activate", "*/Scripts/activate") {
		return false
	}
	texts, _ := a.disk.contents(file)
	return len(texts) == 0 || strings.Contains(texts[0].Text, "VIRTUAL_ENV")
}

// textsOf returns the texts that a file about to be run may hold. If it may hold others, that is
// reported under the rule unknown.
func (a *analysis) textsOf(at shell.Site, file string, unknown effect.Rule) (texts []effect.Value) {
	found, complete := a.resolve(file, true)
	for _, p := range found {
		more, exact := a.source(at, p.real)
		texts, complete = append(texts, more...), complete && exact
	}
	name := path.Base(file)
	readable := slices.DeleteFunc(slices.Clone(texts), func(text effect.Value) bool {
		return strings.Contains(text.Text, effect.Hole) && strings.Trim(text.Text, "\n"+effect.Hole) == ""
	})
	switch {
	case slices.ContainsFunc(texts, effect.Value.FetchedOrDecoded):
		a.report(at, effect.RunHidden, "run "+name+", which the call downloads or decodes")
	case len(texts) == 0:
		a.report(at, unknown, "run "+name+", which is not there to be read")
	case !complete || len(readable) < len(texts):
		a.report(at, unknown, "run "+name+", which stile cannot read")
	}
	return readable
}

// source is [disk.contents] for a script or task file. The read is reported, so that an approval of
// the call holds only while the file stays the same.
func (a *analysis) source(at shell.Site, file string) (texts []effect.Value, exact bool) {
	a.disk.ran[file] = true
	texts, exact = a.disk.contents(file)
	if len(texts) > 0 {
		a.Report(at, effect.Effect{Kind: effect.Read, Rule: effect.ScriptRead, Path: file})
	}
	return texts, exact
}

// execute follows a program that is given by its path, and returns its output.
func (a *analysis) execute(cmd shell.Command) effect.Value {
	file := a.Read(cmd.Site, cmd.Words[0])
	if file.File == "" {
		a.report(cmd.Site, effect.UnknownCode, "run a program that cannot be found")
		return shell.OpaqueOutput()
	}
	var interpreters []string
	for _, text := range append(a.textsOf(cmd.Site, file.File, effect.UnknownCode), a.disk.head(file.File)...) {
		first, _, _ := strings.Cut(text.Text, "\n")
		interpreter, ok := strings.CutPrefix(first, "#!")
		interpreter = strings.TrimSpace(interpreter)
		if !ok || interpreter == "" || strings.Contains(interpreter, effect.Hole) {
			interpreter = "sh"
		}
		interpreters = append(interpreters, interpreter)
	}
	printed := slices.Clone(cmd.Words)
	for _, interpreter := range slices.Compact(interpreters) {
		inner := cmd
		inner.Words = nil
		for word := range strings.FieldsSeq(interpreter[:min(len(interpreter), maxPath)]) {
			inner.Words = append(inner.Words, effect.Literal(word))
		}
		inner.Words = append(inner.Words, cmd.Words...)
		printed = append(printed, a.interpret(inner))
	}
	return shell.OpaqueOutput(printed...)
}

// interpret runs the interpreter that a script names, as a part of that script.
func (a *analysis) interpret(cmd shell.Command) effect.Value {
	if path.Base(cmd.Words[0].Text) == "env" && !strings.HasPrefix(cmd.Words[1].Text, "-") && a.isProgramFolder("", path.Dir(cmd.Words[0].Text)) {
		cmd.Words = cmd.Words[1:]
	}
	return a.Run(cmd).Output
}
