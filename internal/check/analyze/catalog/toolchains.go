package catalog

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// planGoEnv prints the usual place of one of Go's folders. The real one may
// differ, but is as much outside the workspace.
func planGoEnv(m *match, p *Plan) {
	changed := slices.ContainsFunc(m.Env, func(v effect.Var) bool { return v.Exported && strings.HasPrefix(v.Name, "GO") })
	if len(m.words) != 1 || len(m.given) > 0 || changed {
		return
	}
	switch m.words[0].Text {
	case "GOROOT":
		p.Prints = new(effect.Literal("/usr/local/go"))
	case "GOPATH":
		p.Prints = new(effect.Literal(m.system.Home + "/go"))
	case "GOMODCACHE":
		p.Prints = new(effect.Literal(m.system.Home + "/go/pkg/mod"))
	}
}

// planWhich looks the program up, because the output is empty if it is missing.
func planWhich(m *match, p *Plan) {
	changed := slices.ContainsFunc(m.Env, func(v effect.Var) bool { return v.Name == "PATH" })
	if len(m.Args) != 1 || len(m.words) != 1 || strings.ContainsAny(m.words[0].Text, `/\`+effect.Hole) || changed {
		return
	}
	if found, err := exec.LookPath(m.words[0].Text); err == nil {
		p.Prints = new(effect.Literal(filepath.ToSlash(found)))
	}
}

// planMake takes a number after a bare -j for the count of jobs, not for a target.
func planMake(m *match, p *Plan) {
	i := slices.IndexFunc(m.Args, func(arg effect.Value) bool { return arg.Text == "-j" || arg.Text == "--jobs" })
	if p.Tasks == nil || i < 0 || i+1 == len(m.Args) {
		return
	}
	count := m.Args[i+1]
	if strings.Trim(count.Text, "0123456789") != "" && (count.Text != effect.Hole || count.From != effect.FromPlain) {
		return
	}
	if at := slices.Index(p.Tasks.Names, count); at >= 0 {
		p.Tasks.Names = slices.Delete(p.Tasks.Names, at, at+1)
	}
	if len(p.Tasks.Names) == 0 {
		p.Tasks.Names = []effect.Value{{}}
	}
}

// packagePrograms are the programs of the npm packages that are named otherwise.
var packagePrograms = map[string]string{
	"@biomejs/biome":   "biome",
	"@playwright/test": "playwright",
	"@angular/cli":     "ng",
	"@nestjs/cli":      "nest",
	"@changesets/cli":  "changeset",
	"@redocly/cli":     "redocly",
	"@tailwindcss/cli": "tailwindcss",
}

// planPytest finds the path in a report given as FORMAT:PATH.
func planPytest(m *match, p *Plan) {
	for _, report := range m.values("--cov-report") {
		format, name, ok := strings.Cut(report.Text, ":")
		if ok && !strings.HasPrefix(format, "term") {
			p.Files = append(p.Files, File{Name: report.With(m.system.Expand(name)), Kind: effect.Write, Replaces: !slices.Contains([]string{"html", "annotate"}, format)})
		} else if !report.Known() {
			m.addUnknown("with a report that cannot be worked out")
		}
	}
}

// planMSBuild lets a property pass if it is a switch, or a simple word under a
// name that suggests neither a command nor a place.
func planMSBuild(m *match, _ *Plan) {
	var (
		sending = []string{"deploy", "publishprofile", "push", "upload"}
		placing = []string{
			"event", "command", "cmd", "exec", "exe", "tool", "target", "props", "import", "path", "dir", "file", "folder",
			"root", "out", "source", "feed", "url", "task", "script", "args",
		}
	)
	for _, list := range m.values("-p", "--property") {
		for property := range strings.FieldsFuncSeq(strings.ToLower(list.Text), func(c rune) bool { return c == ';' || c == ',' }) {
			name, value, _ := strings.Cut(property, "=")
			suggests := func(words []string) bool {
				return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
			}
			simple := strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789.-+_") == "" && !strings.HasPrefix(value, ".")
			harmless := slices.Contains([]string{"true", "false"}, value) || strings.HasSuffix(name, "format") || strings.HasSuffix(name, "targetframework")
			if !list.Known() || !simple || suggests(sending) || suggests(placing) && !harmless {
				m.addUnknown("with a property that may make it run or write something else")
			}
		}
	}
}
