package share

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// textWidth is what man leaves of 80 columns.
const textWidth = 71

const manEnd = `.SH FILES
.TP
.I ~/.config/stile/config.toml
Your configuration, if you have one. It follows XDG_CONFIG_HOME.
.TP
.I .stile.toml
A project's configuration, which can only tighten until you trust it.
.TP
.I ~/.local/state/stile
The audit, sessions and undo points. It follows XDG_STATE_HOME.
.SH SEE ALSO
The manual starts at
.IR /usr/share/doc/stile/README.md .
`

// A page is roff, with the man macros.
type page struct{ strings.Builder }

// manPage describes every command on one page, which is easier to search than many.
func manPage(root *cobra.Command, date time.Time) string {
	root.InitDefaultCompletionCmd()
	var p page
	p.line(".TH STILE 1 %s stile", date.Format(time.DateOnly))
	p.line(".nh\n.ad l") // a flag or a path must not be hyphenated
	p.line(".SH NAME\nstile \\- %s", escape(root.Short))
	p.line(".SH SYNOPSIS\n.B stile\n.I COMMAND\n[flags]")
	p.line(".SH DESCRIPTION")
	p.describe(root)
	for _, group := range root.Groups() {
		p.line(".SH %s", escape(strings.ToUpper(strings.TrimSuffix(group.Title, ":"))))
		p.commands(root, group.ID)
	}
	p.line(".SH OTHER COMMANDS")
	p.commands(root, "")
	p.line(".SH VERSION\n%s", escape(root.Version))
	return p.String() + manEnd
}

func (p *page) line(format string, values ...any) { fmt.Fprintf(p, format+"\n", values...) }

func (p *page) commands(parent *cobra.Command, group string) {
	for _, cmd := range parent.Commands() {
		if cmd.GroupID != group || !cmd.IsAvailableCommand() {
			continue
		}
		p.line(".SS %s", escape(parent.CommandPath()+" "+cmd.Use))
		if cmd.Name() == "completion" { // cobra's own, which has pages of advice for each shell
			p.line("Prints the completion script for bash, zsh, fish or powershell.")
			continue
		}
		p.describe(cmd)
		p.commands(cmd, "")
	}
}

func (p *page) describe(cmd *cobra.Command) {
	p.line("%s.", escape(cmd.Short))
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		p.paragraph(paragraph)
	}
	p.paragraph(strings.TrimSuffix(cmd.LocalFlags().FlagUsagesWrapped(textWidth), "\n"))
	p.paragraph(cmd.Example)
}

// paragraph lets prose flow, and keeps the lines of a table or an example, which are indented.
func (p *page) paragraph(text string) {
	switch {
	case strings.HasPrefix(text, " ") || strings.Contains(text, "\n "):
		p.line(".PP\n.EX\n%s\n.EE", escape(text))
	case text != "":
		p.line(".PP\n%s", escape(text))
	}
}

// escape makes roff print text as it is, so that a command can be copied from the page.
func escape(text string) string {
	var out strings.Builder
	previous := '\n'
	for _, r := range text {
		switch {
		case r == '.' && previous == '\n':
			out.WriteString(`\&.`)
		case r == '-':
			out.WriteString(`\-`)
		case r > '~':
			fmt.Fprintf(&out, `\[u%04X]`, r)
		case strings.ContainsRune("\\'\"`~^", r):
			out.WriteString(map[rune]string{'\\': `\e`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}[r])
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return out.String()
}
