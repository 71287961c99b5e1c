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
	name := ""
	if len(s) > 0 {
		name = path.Base(strings.ReplaceAll(strings.ToLower(s[0]), `\`, "/"))
	}
	switch name, _, _ = strings.Cut(strings.TrimSuffix(name, ".exe"), "-"); name { // as in zsh-5.9
	case "zsh":
		return []Dialect{Zsh}
	case "bash", "sh", "dash", "ash":
		return []Dialect{Bash}
	}
	return []Dialect{Bash, Zsh}
}

// IsZsh reports whether the shell is known to be zsh.
func (s Shell) IsZsh() bool { return s.Dialects()[0] == Zsh }

// Confined returns the shell for a confined command, which is one that it was read in.
func (s Shell) Confined() Shell {
	switch {
	case len(s) == 0:
		return Shell{"bash"}
	case s.IsZsh(): // a second reading of .zshenv could put other programs before the sandbox's own
		return append(slices.Clip(s), "-f")
	}
	return s
}
