package analyze

import (
	"cmp"
	"os"
	"slices"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// shellOf returns the shell to which a command hands its text. Any program but a
// shell itself may pick the user's, as tmux and su do.
func shellOf(cmd shell.Command) (words effect.Shell) {
	for _, word := range cmd.Words {
		words = append(words, word.Text)
	}
	return words
}

// readScript follows a script in each dialect of its shell, and returns what it may print.
func (a *analysis) readScript(script shell.Script) (printed []effect.Value) {
	var found []*finding
	for _, dialect := range script.Shell.Dialects() {
		script.Dialect = dialect
		found = unite(found, a.collect(func() { printed = append(printed, a.shell.Run(script)) }))
	}
	a.keep(found)
	return slices.Compact(printed)
}

// unite adds to the findings of one reading those that only another has.
func unite(first, second []*finding) []*finding {
	if len(first) == 0 {
		return second
	}
	type key struct{ source, path string }
	known := map[key][]*finding{}
	for _, f := range first {
		known[key{f.Source, f.Path}] = append(known[key{f.Source, f.Path}], f)
	}
	return append(first, slices.DeleteFunc(second, func(f *finding) bool {
		alike := known[key{f.Source, f.Path}]
		return slices.ContainsFunc(alike[:min(len(alike), maxDepth)], func(earlier *finding) bool {
			return sameEffect(&f.Effect, &earlier.Effect) && f.Named == earlier.Named && slices.Equal(f.Commands, earlier.Commands)
		})
	})...)
}

// ZshStartup implements [shell.Backend].
func (a *analysis) ZshStartup() (text string) {
	folder := cmp.Or(os.Getenv("ZDOTDIR"), a.System.Home)
	for _, file := range [...]string{a.System.Home + "/.zshenv", folder + "/.zshenv", folder + "/.zprofile", folder + "/.zshrc"} {
		texts, _ := a.disk.contents(a.disk.real(file))
		text += effect.Join(texts, "\n").Text + "\n"
	}
	return text
}
