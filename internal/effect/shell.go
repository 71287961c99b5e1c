package effect

import (
	"path"
	"slices"
	"strings"
)

// Shell is the program and options that a command is handed to with -c. It is empty if that is not known.
type Shell []string

// Dialect is one way to read shell text.
type Dialect uint8

// The dialects. Bash stands for the POSIX shells too.
const (
	Bash Dialect = iota
	Zsh
)

// Dialects returns how the shell reads text: in every way, unless its name says which.
func (s Shell) Dialects() []Dialect {
	name := path.Base(strings.ReplaceAll(strings.ToLower(s.OrBash()[0]), `\`, "/"))
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".exe"), "-") // as in zsh-5.9
	switch {
	case name == "zsh":
		return []Dialect{Zsh}
	case len(s) > 0 && slices.Contains([]string{"bash", "sh", "dash", "ash"}, name):
		return []Dialect{Bash}
	}
	return []Dialect{Bash, Zsh}
}

// OrBash returns the shell in which to run a confined command, which is one that it was read in.
func (s Shell) OrBash() Shell {
	if len(s) == 0 {
		return Shell{"bash"}
	}
	return s
}
