package gemini

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
)

// amendShell puts the command in a subshell where Gemini's own handling would make it do something else.
func amendShell(u *host.Use) {
	text := host.TrimSpace(u.Call.Command)
	if startsWithShell(text) || maySetJobsFile(text) {
		u.Pin("command", "(\n"+text+"\n)")
	}
	u.Call.Dir, u.Call.Command, u.Call.Shell = shellFolder(u, u.May("dir_path")), text, effect.Shell{"bash"}
}

// startsWithShell reports whether Gemini may strip the text's first words. It
// runs `bash -c touch a` as `touch a`, where bash would leave the a out.
func startsWithShell(text string) bool {
	words := strings.Fields(strings.ReplaceAll(text, "\ufeff", " "))
	if len(words) < 2 {
		return false
	}
	program := words[0]
	if quote := program[:1]; quote == `"` || quote == "'" {
		program, _, _ = strings.Cut(text[1:], quote)
	}
	switch strings.TrimSuffix(path.Base(strings.ToLower(strings.ReplaceAll(program, `\`, "/"))), ".exe") {
	case "sh", "bash", "zsh":
		return strings.EqualFold(words[1], "-c")
	case "cmd", "powershell", "pwsh":
		return true
	}
	return false
}

// maySetJobsFile reports whether the text may set _bgpids_file, by name or
// otherwise. Gemini's shell overwrites the file so named when the command ends.
func maySetJobsFile(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false // it is never allowed unseen
	}
	if strings.Contains(strings.ReplaceAll(text, "\\\n", ""), "_bgpids_file") {
		return true
	}
	for node := range syntax.Preorder(file) {
		if setsAnyVariable(node) {
			return true
		}
	}
	return false
}

func setsAnyVariable(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.DeclClause:
		return true
	case *syntax.ParamExp:
		return node.Excl
	case *syntax.CallExpr:
		if len(node.Args) == 0 {
			return false
		}
		switch program := node.Args[0].Lit(); program {
		case "", ".", "source", "eval", "command", "builtin", "trap", "read", "readarray", "mapfile", "getopts",
			"declare", "typeset", "export", "readonly", "local":
			return true
		case "printf":
			return len(node.Args) > 2
		default:
			return strings.ContainsAny(program, `\{*?`)
		}
	}
	return false
}

// confinedShell is bash -c. Gemini refuses a command with a plain -c once any
// output has shown that flag, and -B is on anyway.
const confinedShell = " -- bash -Bc "

// wrapper rewrites a shell call.
type wrapper launch.Wrapper

func (w wrapper) Program() string { return w.Binary }

// Wrap would hide the command from Gemini's own rules, so it shows it to them too.
func (w wrapper) Wrap(launcher []string) (string, bool) {
	commands, err := launch.Outline(w.Command)
	command := commands.Unreached() + launch.Quote(launcher) + confinedShell + launch.Quote([]string{w.Command})
	return command, err == nil && len(command) <= launch.MaxWrapped && !strings.Contains(command, "\x00")
}
