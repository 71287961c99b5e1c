package catalog

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// handlers complete the plans of programs that have a language of their own.
// An entry names one in its handler line.
var handlers = map[string]func(*match, *Plan){
	"basename":       planPathPart,
	"compressor":     planCompressor,
	"date":           planDate,
	"dd":             planDD,
	"dirname":        planPathPart,
	"docker-inspect": planDockerInspect,
	"environment":    planEnvironment,
	"fd":             planFd,
	"find":           planFind,
	"git":            planGit,
	"grep":           planGrep,
	"jj":             planJJ,
	"make":           planMake,
	"mktemp":         planMktemp,
	"msbuild":        planMSBuild,
	"perl":           planPerl,
	"plain":          planPlain,
	"projection":     planProjection,
	"pytest":         planPytest,
	"query":          planQuery,
	"sed":            planSed,
	"setup":          planSetup,
	"server-list":    planServerList,
	"sort":           planSort,
	"tar":            planTar,
	"which":          planWhich,
	"xargs":          planXargs,
	"yq":             planYq,
}

func planDD(m *match, p *Plan) {
	for _, word := range m.words {
		key, value, _ := strings.Cut(word.Text, "=")
		switch key {
		case "if":
			p.Files = append(p.Files, File{Name: word.With(value), Kind: effect.Read})
		case "of":
			p.Files = append(p.Files, File{Name: word.With(value), Kind: effect.Write, Replaces: true})
		case "bs", "ibs", "obs", "cbs", "count", "skip", "seek", "conv", "iflag", "oflag", "status":
		default:
			m.addUnknown("with the unknown operand " + word.String())
		}
	}
}

// planMktemp takes the template itself as the output: it is a new name, in the right folder.
func planMktemp(m *match, p *Plan) {
	name, inTemp := effect.Literal("tmp.XXXXXXXXXX"), len(m.words) == 0 || m.has("-t", "--tmpdir")
	if len(m.words) > 0 {
		name = m.words[0]
	}
	name = name.Append(effect.Join(m.values("--suffix"), ""))
	if dir := effect.Join(m.values("-p", "--tmpdir"), effect.Hole); dir.Text != "" {
		name = dir.Append(effect.Literal("/")).Append(name)
	} else if inTemp {
		dir = effect.Literal(m.system.Temp)
		for _, v := range m.Env {
			if v.Name == "TMPDIR" {
				dir = v.Value
			}
		}
		name = dir.Append(effect.Literal("/")).Append(name)
	}
	p.Files = append(p.Files, File{Name: name, Kind: effect.Write, Intact: true})
	p.Prints = &name
}

// planDate keeps the literal text of a format in the output, since it may spell a path.
func planDate(m *match, p *Plan) {
	for _, word := range m.words {
		format, ok := strings.CutPrefix(word.Text, "+")
		if !ok && !m.has("-j") {
			p.add(effect.SystemChange, "set the clock")
		}
		if !ok || !word.Known() {
			continue
		}
		pieces := strings.Split(format, "%")
		for i := 1; i < len(pieces); i++ {
			piece := strings.TrimLeft(pieces[i], "-_^#:0123456789")
			pieces[i] = piece[min(1, len(piece)):]
		}
		p.Prints = new(effect.Opaque(effect.FromPlain).With(strings.Join(pieces, effect.Hole)))
	}
}

func planPathPart(m *match, p *Plan) {
	if len(m.words) == 0 || len(m.given) > 0 || !m.words[0].OnlyNamesOrNumbers() {
		return
	}
	name := m.words[0]
	switch {
	case m.handler == "basename" && name.Listing != nil:
		// Any entry of the directory, dot files included if the listing has them.
		name.Listing = &effect.Listing{Roots: []string{m.Dir}, Tree: name.Listing.Tree}
		name.Text = effect.Hole
	case m.handler == "basename":
		base := path.Base(name.Text)
		if len(m.words) > 1 {
			base = strings.TrimSuffix(base, m.words[1].Text)
		}
		name = name.With(base)
	case name.Listing != nil:
		return
	default:
		// Not path.Dir, which would clean away a ".." that follows a symlink.
		dir, _ := path.Split(strings.TrimRight(name.Text, "/"))
		switch {
		case strings.Trim(dir, "/") != "":
			name = name.With(strings.TrimRight(dir, "/"))
		case strings.HasPrefix(name.Text, "/"):
			name = effect.Literal("/")
		default:
			name = effect.Literal(".")
		}
	}
	p.Prints = &name
}

// planDockerInspect makes the command a plain read if its templates name only fields that hold no secret.
func planDockerInspect(m *match, p *Plan) {
	templates := m.values("-f", "--format")
	if len(templates) > 0 && !slices.ContainsFunc(templates, mayShowEnvironment) {
		p.Findings[0] = effect.Of(effect.RemoteRead, "")
	}
}

func mayShowEnvironment(template effect.Value) bool {
	_, actions, isTemplate := strings.Cut(template.Text, "{{")
	if !isTemplate || !template.Known() || strings.Contains(actions, "$") || strings.Contains(actions, "Env") {
		return true
	}
	words := strings.FieldsFunc(actions, func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		// A lone dot is the whole object.
		return strings.HasSuffix(word, ".") || strings.HasSuffix(word, ".Config") ||
			strings.HasSuffix(word, ".ContainerConfig") || strings.Contains(word, "Spec")
	})
}

// planSed joins the -e scripts, since a block may open in one and close in another. One that only deletes text prints a part.
func planSed(m *match, p *Plan) {
	if len(m.Args) == 1 && effect.WildcardAny(m.Args[0].Text, "s/*//", "s/*//g") && strings.Count(m.Args[0].Text, "/") == 3 && !strings.Contains(m.Args[0].Text, `\/`) {
		p.Output = Part
	}
	if scripts := m.values("-e", "--expression"); len(scripts) > 1 {
		p.Texts = slices.DeleteFunc(p.Texts, func(t Text) bool { return !t.InFile })
		p.Texts = append(p.Texts, Text{Language: Sed, Value: effect.Join(scripts, "\n")})
	}
}

// planSort tells sorting a file onto itself, which is an edit, from replacing another.
func planSort(m *match, p *Plan) {
	inputs := map[effect.Value]bool{}
	for _, word := range m.words {
		inputs[word] = true
	}
	for i, f := range p.Files {
		if f.Kind == effect.Write && !f.Intact {
			p.Files[i].Replaces = !inputs[f.Name]
		}
	}
}

// planYq also takes the filter for a file, as yq does if one has that name.
func planYq(m *match, p *Plan) {
	if len(m.words) == 0 {
		return
	}
	first := m.words[0]
	_, err := os.Lstat(paths.Native(m.system.Abs(m.Dir, first.Text)))
	mayExist := err == nil || m.Dir == "" || !first.Known()
	if strings.Contains(first.Text, "/") || mayExist && !strings.ContainsAny(first.Text, " |=[(") && first.Text != "." {
		m.useFile(p, argument{role: roleRead, value: first})
	}
}

// planGrep recognises a search that picks out numbers, and a filter on the extensions of file names, such as \.(js|ts)$.
func planGrep(m *match, p *Plan) {
	if p.Output == Part && len(m.words) == 1 && len(p.Files) == 0 && !m.has("-e", "--regexp", "-F", "--fixed-strings") &&
		slices.Contains([]string{"[0-9]*", "[0-9]+", `[0-9]\+`, "[0-9][0-9]*", `\d+`}, strings.TrimPrefix(m.words[0].Text, "#")) {
		p.Output = Plain
	}
	onlyMatching := !slices.ContainsFunc(m.Args, func(arg effect.Value) bool { return isFlag(arg) && strings.Trim(arg.Text, "-Ei") != "" })
	if !onlyMatching || len(m.words) != 1 {
		return
	}
	list, dotted := strings.CutPrefix(m.words[0].Text, `\.`)
	list, anchored := strings.CutSuffix(list, "$")
	extensions := []string{list}
	if strings.HasPrefix(list, "(") && strings.HasSuffix(list, ")") {
		extensions = strings.Split(list[1:len(list)-1], "|")
	}
	if dotted && anchored && strings.Trim(strings.Join(extensions, ""), "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		for _, extension := range extensions {
			p.Selects = append(p.Selects, "*."+extension)
		}
	}
}

// planPlace prints the usual place of one of a toolchain's folders. The real one may differ, but is as much outside
// the workspace. A program that is missing prints nothing.
func (m *match) planPlace(p *Plan) {
	if m.prints == "" || len(m.words)+len(m.given) != 1 || slices.ContainsFunc(m.Env, func(v effect.Var) bool { return v.Exported }) {
		return
	}
	if _, err := exec.LookPath(m.Name); err == nil {
		p.Prints = new(effect.Literal(m.system.Expand(m.prints)))
	}
}

// planWhich looks the program up, because the output is empty if it is missing.
func planWhich(m *match, p *Plan) {
	changed := slices.ContainsFunc(m.Env, func(v effect.Var) bool { return v.Name == "PATH" })
	if len(m.Args) != 1 || len(m.words) != 1 || strings.ContainsAny(m.words[0].Text, `/\`+effect.Hole) || changed {
		return
	}
	p.Prints = new(effect.Opaque(effect.FromEnv).Append(effect.Literal("/" + m.words[0].Text))) // the shell's PATH may be longer than stile's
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
			isFolder := format == "html" || format == "annotate"
			p.Files = append(p.Files, File{Name: report.With(m.system.Expand(name)), Kind: effect.Write, Replaces: !isFolder})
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
